import type { KubenetMeshArgs, KubenetRollout } from "../../../packages/kubenet";
import { type Host, Lab, mixedRelease, type Pod, reaches } from "../lab";
import { networkOf } from "../mesh";
import { linuxRoot } from "../skip";
import { failing, filesExist, Site, type Subject } from "./site";

const plugins = ["bridge", "host-local", "loopback", "portmap"];

/** A mesh with a preshared key. Hosts a and c, while both are nodes, are a zone; all other pairs have a tunnel. */
export class MeshSite extends Site {
  protected readonly component = "KubenetMesh";
  rollout?: KubenetRollout;
  private podsStarted = 0;

  static async boot(names: readonly string[]): Promise<MeshSite> {
    const lab = await Lab.create();
    const hosts = await Promise.all(
      names.map((name, position) => lab.addHost(name, { debian: mixedRelease(position) })),
    );
    await lab.cable("eno2", hosts.filter(isInZone));
    return new MeshSite(lab, hosts, { plugins: ["command", "random"] }).open();
  }

  protected args(): KubenetMeshArgs {
    const members = [...this.nodes].filter(([, host]) => isInZone(host));
    const interfaces = Object.fromEntries(members.map(([node]) => [node, "eno2"]));
    return {
      podCidr: "172.18.0.0/16",
      usePresharedKey: true,
      rollout: this.rollout,
      nodes: this.eachNode((host) => ({ host: host.address, index: this.hosts.indexOf(host) + 1 })),
      zones: members.length > 1 ? { rack: { transferCidr: "10.9.0.0/24", interfaces } } : undefined,
    };
  }

  startPod(host: Host): Promise<Pod> {
    return host.startPod(`pod${++this.podsStarted}`);
  }

  protected faultsOf(host: Host): Promise<string[]> {
    return failing(host, {
      // The lab's pods would find them in the distribution's folder too, which a runtime does not search.
      ...filesExist(...plugins.map((plugin) => `/opt/cni/bin/${plugin}`)),
      "the network would not come back after a reboot": "systemctl is-enabled kubenet.service",
      "kubenet status finds a fault": "kubenet status",
    });
  }

  /** A new pod must also start on each host, and reach all the others. */
  override async faults(): Promise<string[]> {
    const faults: string[] = [];
    const pods: Pod[] = [];
    for (const host of this.nodes.values()) {
      try {
        pods.push(await this.startPod(host));
      } catch (error) {
        faults.push(`${host.name}: no pod starts. ${(error as Error).message}`);
      }
    }
    for (const [position, from] of pods.entries()) {
      for (const to of pods.slice(position + 1)) {
        const works = await reaches(from, to.address, { size: 1420, seconds: 10 });
        if (!works) faults.push(`${from.host.name}: its pod does not reach that of ${to.host.name}`);
      }
    }
    for (const pod of pods) await pod.remove();
    return [...faults, ...(await super.faults())];
  }

  protected identityOf(host: Host): Promise<string> {
    return host.run("wg show kube-wg0 public-key");
  }

  objects(): Promise<Record<string, string>> {
    return Promise.resolve({});
  }

  override async leftoversOn(hostName: string): Promise<string[]> {
    const network = (await networkOf(this.host(hostName))).filter((line) => /kube|172\.18\.|10\.9\./i.test(line));
    return [...(await super.leftoversOn(hostName)), ...network];
  }

  async obstruct(host: Host): Promise<() => Promise<unknown>> {
    const rule = "OUTPUT -p udp -j DROP";
    await host.run(`iptables -A ${rule}`);
    return () => host.run(`iptables -D ${rule}`);
  }
}

const isInZone = (host: Host) => host.name !== "b";

export const mesh: Subject<MeshSite> = {
  title: "KubenetMesh",
  needs: [linuxRoot],
  sharesHosts: false,
  change: { args: { keepaliveSeconds: 17 }, shownBy: "wg show kube-wg0 persistent-keepalive | grep -q '\\s17$'" },
  failingChanges: {
    "cniBinDir cannot be written": { cniBinDir: "/proc/cni" },
    "cniConfigDir cannot be written": { cniConfigDir: "/proc/cni" },
  },
  boot: (names) => MeshSite.boot(names),
};

export const atomicMesh: Subject<MeshSite> = {
  ...mesh,
  title: "KubenetMesh with an atomic rollout",
  boot: async (names) => Object.assign(await MeshSite.boot(names), { rollout: "atomic" }),
};
