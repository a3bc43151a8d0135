import { expect, test } from "vitest";
import type { ContivNetworkArgs } from "../../../packages/contiv/args";
import { netpluginDaemonSet, ovsDaemonSet } from "../../../packages/contiv/manifests/agents";
import { etcdDaemonSet, etcdProxyDaemonSet } from "../../../packages/contiv/manifests/etcd";
import { planContiv } from "../../../packages/contiv/plan";
import { base, master } from "./args";

const skipsEveryWait = { metadata: { annotations: { "pulumi.com/skipAwait": "true" } } };
const allows = (maxUnavailable: number) => ({ spec: { updateStrategy: { rollingUpdate: { maxUnavailable } } } });

function daemonSetsWith(nodes: ContivNetworkArgs["nodes"]) {
  const { spec } = planContiv({ ...base, nodes: { ...base.nodes, ...nodes } });
  return { etcd: etcdDaemonSet(spec, ""), proxy: etcdProxyDaemonSet(spec, "", ""), ovs: ovsDaemonSet(spec) };
}

test("a live worker changes no DaemonSet", () => {
  expect(daemonSetsWith({ w2: { host: "192.0.2.22" } })).toEqual(daemonSetsWith({}));
});

test("an offline worker holds up no rollout, and etcd still rolls one member at a time", () => {
  const { etcd, proxy, ovs } = daemonSetsWith({ w2: { host: "192.0.2.22", offline: true } });
  expect([proxy, ovs]).toMatchObject(Array(2).fill({ ...skipsEveryWait, ...allows(2) }));
  expect(etcd).toEqual(daemonSetsWith({}).etcd);
});

test("an offline control-plane node counts only where it has pods, and restarts none", () => {
  const { etcd, proxy } = daemonSetsWith({ m2: { ...master("192.0.2.11"), offline: true } });
  expect(etcd).toMatchObject({ ...skipsEveryWait, ...allows(2) });
  expect(etcd.spec.template).toEqual(daemonSetsWith({}).etcd.spec.template);
  expect(proxy).toEqual(daemonSetsWith({}).proxy);
});

test("netplugin's pod writes to the folders of the args, and stating the usual ones restarts none", () => {
  const netplugin = (args: Partial<ContivNetworkArgs>) => netpluginDaemonSet(planContiv({ ...base, ...args }).spec, "");
  const volumes = Object.entries({ bin: "/opt/bin", "cni-bin": "/usr/lib/cni", "cni-config": "/srv/net.d" }).map(
    ([name, path]) => ({ name, hostPath: { path, type: "DirectoryOrCreate" } }),
  );
  expect(
    netplugin({ netctl: { binDir: "/opt/bin" }, cniBinDir: "/usr/lib/cni/", cniConfigDir: "/srv/net.d" }),
  ).toMatchObject({
    spec: { template: { spec: { volumes: expect.arrayContaining(volumes) as unknown } } },
  });
  expect(netplugin({ cniBinDir: "/opt/cni/bin/", cniConfigDir: "/etc/cni/net.d", netctl: {} })).toEqual(netplugin({}));
});
