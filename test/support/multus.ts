import { cp, mkdir, readdir, readFile, symlink, writeFile } from "node:fs/promises";
import path from "node:path";
import type {
  MultusAttachmentArgs,
  MultusAttachmentsArgs,
  MultusImagesArgs,
  MultusPodNetwork,
} from "../../packages/multus";
import { planMultus } from "../../packages/multus/plan";
import { busyboxImage, type Cluster } from "./cluster";
import type { Host, Pod, Shell } from "./lab";
import { requirement } from "./skip";
import { secret, TestStack } from "./stack";
import { goProgram, type GoProgram, canGetGo } from "../../tools/toolchain";

export const goToBuild = requirement(canGetGo(), "Go, to build Multus and the CNI plugins");

const bin = "usr/src/multus-cni/bin";
const inBin = (...programs: string[]) => programs.map((program) => `${bin}/${program}`);

/** The programs lie where upstream's Dockerfiles put them. Like upstream's, the thin image has no shell. */
const layouts = {
  "multus-cni:v4.3.0": {
    from: "multus",
    files: ["thin_entrypoint", ...inBin("multus", "install_multus", "passthru")],
    busybox: false,
  },
  "multus-cni:v4.3.0-thick": {
    from: "multus",
    files: inBin("multus-daemon", "multus-shim", "install_multus", "passthru"),
    busybox: true,
  },
  "whereabouts:v0.9.2": { from: "whereabouts", files: ["whereabouts", "ip-control-loop"], busybox: true },
} satisfies Record<string, { from: GoProgram; files: string[]; busybox: boolean }>;

export const labImages: MultusImagesArgs = { registry: "localhost", busybox: busyboxImage };

/** Packs the real programs under the name that `labImages` leads to. */
export async function addImage(cluster: Cluster, image: keyof typeof layouts): Promise<void> {
  const { from, files, busybox } = layouts[image];
  const [programs, folder] = [await goProgram(from), path.join(cluster.lab.folder, "images", image)];
  // Thick Multus relies on these parts of its Debian base.
  for (const part of ["etc", "run", "var"]) await mkdir(path.join(folder, part), { recursive: true });
  await symlink("/run", path.join(folder, "var/run"));
  await writeFile(path.join(folder, "etc/passwd"), "root:x:0:0::/root:/bin/sh\n");
  for (const file of files) await cp(path.join(programs, path.basename(file)), path.join(folder, file));
  await cluster.addImage({ name: `localhost/k8snetworkplumbingwg/${image}`, folder, busybox });
}

/** Puts release 1.10 of the reference plugins in /opt/cni/bin. Debian's package is 1.1. */
export async function installCurrentPlugins(host: Host): Promise<void> {
  const folder = await goProgram("cni-plugins");
  for (const plugin of await readdir(folder)) {
    await host.writeFile(`/opt/cni/bin/${plugin}`, await readFile(path.join(folder, plugin)), "755");
  }
}

/** Has the host's plugins wire a pod by the configuration that is generated for the attachment. */
export function podWith(host: Host, name: string, attachment: MultusAttachmentArgs): Promise<Pod> {
  const attachments = { [name]: { ...attachment, nodes: { [host.name]: {} } } };
  const { config = "" } = planMultus({ install: false, attachments }).attachments[name] ?? {};
  return host.startPod(name, { config: JSON.parse(config) as object });
}

export interface Link {
  address: string;
  mtu: number;
  txqlen: number;
  flags: string[];
  linkinfo?: { info_kind?: string; info_data?: Record<string, unknown>; info_slave_data?: Record<string, unknown> };
  stats64: Record<"rx" | "tx", { bytes: number }>;
  addr_info: { local: string; scope: string }[];
}

export async function linkOf(shell: Shell, name: string): Promise<Link> {
  return (
    JSON.parse(await shell.run(["ip", "-json", "-details", "-stats", "address", "show", "dev", name])) as [Link]
  )[0];
}

export async function addressesOf(shell: Shell, link: string): Promise<string[]> {
  return (await linkOf(shell, link)).addr_info.filter(({ scope }) => scope === "global").map(({ local }) => local);
}

/** Pods for the program below to make, by name. */
export type Pods = Record<string, { networks: MultusPodNetwork[]; node?: string }>;

const program = `
  const pulumi = require("@pulumi/pulumi");
  const k8s = require("@pulumi/kubernetes");
  const { MultusAttachments } = require("pulumi-podnet");
  const config = new pulumi.Config();
  const multus = new MultusAttachments(config.require("name"), config.requireObject("args"));
  for (const [name, { networks, node }] of Object.entries(config.requireObject("pods"))) {
    new k8s.core.v1.Pod(name, {
      metadata: { name, annotations: multus.podAnnotations(networks) },
      spec: {
        nodeName: node,
        nodeSelector: multus.nodeSelector(networks.map(({ name }) => name)),
        terminationGracePeriodSeconds: 0,
        containers: [{ name: "main", image: ${JSON.stringify(busyboxImage)} }],
      },
    });
  }
  exports.attachments = multus.attachments;`;

/** A program with one MultusAttachments, and with pods that use it as an application would. */
export class MultusProgram {
  private constructor(
    readonly stack: TestStack,
    private readonly cluster: Cluster,
  ) {}

  static async create(cluster: Cluster, name?: string): Promise<MultusProgram> {
    const { kubeconfig, lab } = cluster;
    return new MultusProgram(
      await TestStack.create({ source: program, name, kubeconfig, namespace: lab.namespace }),
      cluster,
    );
  }

  /** The stack, configured. Its `nodes` are logged in to with the lab's key. */
  with(args: MultusAttachmentsArgs, pods: Pods = {}, name = "extra"): TestStack {
    const ssh = args.nodes && { privateKey: secret(this.cluster.lab.ssh.privateKey) };
    return this.stack.configure({ name, pods, args: { ...args, ssh } });
  }
}
