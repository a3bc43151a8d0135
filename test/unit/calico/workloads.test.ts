import { describe, expect, test } from "vitest";
import type { CalicoNetworkArgs } from "../../../packages/calico/args";
import { felixVariable } from "../../../packages/calico/plan/felix";
import { cniConfig } from "../../../packages/calico/manifests/cni";
import { controllersDeployment } from "../../../packages/calico/manifests/controllers";
import { configData, nodeDaemonSet } from "../../../packages/calico/manifests/node";
import { typhaDeployment } from "../../../packages/calico/manifests/typha";
import { dualStack, onEtcd, onlyV6, planOf, router } from "./args";

interface Container {
  name: string;
  image: string;
  env?: { name: string; value?: string; valueFrom?: { configMapKeyRef?: { key: string } } }[];
  volumeMounts: { name: string; mountPath: string }[];
  livenessProbe?: { exec?: { command: string[] } };
  readinessProbe?: { exec?: { command: string[] } };
}

interface Pod {
  hostNetwork?: boolean;
  initContainers?: Container[];
  containers: Container[];
  volumes: { name: string }[];
}

/** The pods that the args give, with every container's variables as the kubelet would resolve them. */
function deploy(changes: Partial<CalicoNetworkArgs> = {}) {
  const plan = planOf(changes);
  const { spec } = plan;
  const wiring = {
    configMap: "config",
    apiServerHost: changes.apiServer?.host,
    etcdEndpoints: changes.etcd?.endpoints[0],
    typhaSecrets: changes.typha?.tls?.secrets,
  };
  const data = configData(spec, wiring.etcdEndpoints);
  const workloads = [
    nodeDaemonSet(spec, wiring),
    controllersDeployment(spec, wiring),
    ...(spec.typha ? [typhaDeployment(spec, spec.typha, wiring)] : []),
  ];
  const pods = workloads.map(({ template }) => (template as { spec: Pod }).spec);
  const containers = pods.flatMap((pod) => [...(pod.initContainers ?? []), ...pod.containers]);
  const container = (name: string) => containers.find((each) => each.name === name);
  const env = (name: string) =>
    Object.fromEntries(
      (container(name)?.env ?? []).map(({ name, value, valueFrom }) => {
        const key = valueFrom?.configMapKeyRef?.key;
        return [name, key === undefined ? (value ?? "from a field") : data[key]];
      }),
    );
  const [plugin] = (JSON.parse(cniConfig(spec)) as { plugins: object[] }).plugins;
  return { plan, pods, containers, container, env, plugin };
}

const bgp = { bgp: { peers: { tor: router } } };
const typha = { typha: { tls: { secrets: { server: "s", client: "c" } } } };

describe.each<Partial<CalicoNetworkArgs>>([
  {},
  { version: "3.31.7", ...bgp, ...typha, metrics: true, underlayMtu: 1500, felix: { healthPort: 9000 } },
  { ...onlyV6, ipam: { hostLocal: true } },
  { typha: { tls: { secrets: { server: "s", client: "c", caHostPath: "/etc/kubernetes/ssl/ca.crt" } } } },
  onEtcd,
])("with %j", (changes) => {
  const { plan, pods, containers, env } = deploy(changes);

  test("every mount has its volume, every volume is mounted, and every variable resolves", () => {
    for (const { initContainers = [], containers: main, volumes } of pods) {
      const mounted = [...initContainers, ...main].flatMap(({ volumeMounts }) => volumeMounts.map(({ name }) => name));
      expect(volumes.map(({ name }) => name).sort()).toEqual([...new Set(mounted)].sort());
    }
    for (const { name } of containers) expect(Object.values(env(name))).not.toContain(undefined);
  });

  test("no Felix setting is in two places, and Calico makes up no pool", () => {
    const inObject = Object.keys(plan.felixConfiguration?.spec ?? {}).map(felixVariable);
    expect(Object.keys(env("calico-node")).filter((name) => inObject.includes(name))).toEqual([]);
    expect(env("calico-node").NO_DEFAULT_POOLS).toBe("true");
  });
});

test.each<[Partial<CalicoNetworkArgs>, string[]]>([
  [{}, ["felix"]],
  [bgp, ["felix", "bird"]],
  [{ ...onlyV6, bgp: { nodeMesh: true } }, ["felix", "bird6"]],
])("with %j the probes ask %j", (changes, daemons) => {
  const { livenessProbe, readinessProbe } = deploy(changes).container("calico-node") ?? {};
  expect(livenessProbe?.exec?.command.slice(1)).toEqual(daemons.map((daemon) => `-${daemon}-live`));
  expect(readinessProbe?.exec?.command.slice(1)).toEqual(daemons.map((daemon) => `-${daemon}-ready`));
});

test("the API server's endpoint reaches what runs on the host's network, without eBPF too", () => {
  const { env } = deploy({ ...typha, apiServer: { host: "127.0.0.1" } });
  for (const name of ["upgrade-ipam", "install-cni", "calico-node", "calico-typha"]) {
    expect(env(name)).toMatchObject({ KUBERNETES_SERVICE_HOST: "127.0.0.1", KUBERNETES_SERVICE_PORT: "6443" });
  }
  expect(env("calico-kube-controllers")).not.toHaveProperty("KUBERNETES_SERVICE_HOST");
});

test.each<[CalicoNetworkArgs["addressDetection"], string]>([
  [undefined, "kubernetes-internal-ip"],
  [{ canReach: "192.0.2.1" }, "can-reach=192.0.2.1"],
  [{ cidrs: ["192.0.2.0/24", "198.51.100.0/24"] }, "cidr=192.0.2.0/24,198.51.100.0/24"],
  [{ skipInterface: "docker.*" }, "skip-interface=docker.*"],
  [{ interface: "^eth0$(x)?" }, "interface=^eth0$$(x)?"],
])("%j detects the address by %s", (addressDetection, method) => {
  expect(deploy({ addressDetection }).env("calico-node").IP_AUTODETECTION_METHOD).toBe(method);
});

test("each family that has a range gets addresses, and no other", () => {
  const [v4, both, v6] = [deploy(), deploy(dualStack), deploy(onlyV6)];
  expect(v4.env("calico-node")).not.toHaveProperty("IP6");
  expect(both.env("calico-node")).toMatchObject({ IP: "autodetect", IP6: "autodetect" });
  expect(v6.env("calico-node")).toMatchObject({ IP: "none", IP6: "autodetect", CALICO_ROUTER_ID: "hash" });
  expect(both.plugin).toMatchObject({ ipam: { assign_ipv4: "true", assign_ipv6: "true" } });
  expect(v6.plugin).toMatchObject({ ipam: { assign_ipv4: "false", assign_ipv6: "true" } });
});

test("a registry moves every image but one that is given whole", () => {
  const { containers } = deploy({ ...typha, images: { registry: "example.com/mirror", cni: "example.org/cni:1" } });
  expect([...new Set(containers.map(({ image }) => image))].sort()).toEqual([
    "example.com/mirror/calico/kube-controllers:v3.32.1",
    "example.com/mirror/calico/node:v3.32.1",
    "example.com/mirror/calico/typha:v3.32.1",
    "example.org/cni:1",
  ]);
});

test("Typha and calico-node each demand the other's name", () => {
  const { env } = deploy({ typha: { tls: { ...typha.typha.tls, serverName: "front", clientName: "back" } } });
  expect(env("calico-node")).toMatchObject({ FELIX_TYPHAK8SSERVICENAME: "calico-typha", FELIX_TYPHACN: "front" });
  expect(env("calico-typha")).toMatchObject({ TYPHA_CLIENTCN: "back" });
});

test("with etcd, the plugin reads the host's files, and the controllers need no pod network", () => {
  const { plugin, pods, env } = deploy(onEtcd);
  expect(plugin).toMatchObject({ datastore_type: "etcdv3", etcd_key_file: "/etc/calico/certs/key.pem" });
  expect(pods.map(({ hostNetwork }) => hostNetwork)).toEqual([true, true]);
  expect(env("calico-kube-controllers").ENABLED_CONTROLLERS).toContain("policy,namespace");
});
