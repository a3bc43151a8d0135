// The probe pods on real kubelets, where Calico's programs cannot be had. The image holds only the programs that upstream's
// has for them, and the network between the nodes is a VXLAN tunnel made by hand.
import { afterAll, beforeAll, describe, expect, it } from "vitest";
import { ranges, Site } from "../../engine/calico/support";
import { needsCluster } from "../../support/cluster";
import type { Host } from "../../support/lab";
import { skipped } from "../../support/skip";
import type { TestStack } from "../../support/stack";
import { addStandInImages, machineFolders, registry } from "./images";

const cniFile = "/etc/cni/net.d/10-calico.conflist";

async function wire(host: Host, own: number, other: Host): Promise<void> {
  const subnets = [`10.233.${64 + own}.0/24`, `fd00:10:0:${own}::/64`];
  const ipam = {
    type: "host-local",
    ranges: subnets.map((subnet) => [{ subnet }]),
    routes: [{ dst: "0.0.0.0/0" }, { dst: "::/0" }],
  };
  const plugins = [{ type: "ptp", mtu: 1430, ipam }];
  await host.writeFile(cniFile, JSON.stringify({ name: "pods", cniVersion: "0.3.1", plugins }));
  await host.run(`set -e
    sysctl -qw net.ipv4.ip_forward=1 net.ipv6.conf.all.forwarding=1
    ip link add tunnel up mtu 1430 type vxlan id 1 remote ${other.address} dstport 4789
    ip address add 198.18.0.${own}/24 dev tunnel
    ip address add fd00:ff::${own}/64 dev tunnel nodad
    ip route add ${ranges.podCidr} via 198.18.0.${3 - own}
    ip route add fd00:10::/56 via fd00:ff::${3 - own}`);
}

describe.skipIf(skipped("Calico's probe pods", ...needsCluster))("Calico's probe pods", () => {
  let site: Site;
  let stack: TestStack;
  let a: Host, b: Host;
  const calico = { version: "3.32.1", ...ranges, podCidrV6: "fd00:10::/56", underlayMtu: 1500, images: { registry } };

  beforeAll(async () => {
    site = await Site.create();
    [a, b, stack] = await Promise.all([site.lab.addHost("a"), site.lab.addHost("b"), site.addStack()]);
    await Promise.all([addStandInImages(site.cluster), wire(a, 1, b), wire(b, 2, a)]);
    for (const host of [a, b]) {
      await host.run(machineFolders);
      await site.cluster.join(host, { cniPlugins: ["loopback", "ptp", "host-local"] });
    }
  });
  afterAll(() => site.dispose());

  it("pass full-size packets in both families", async () => {
    expect(await stack.configure({ calico }).up()).not.toMatch(/SKIPPED|verify:/);
  });

  it("tell packets that are too large from packets that a firewall refuses", async () => {
    await b.run(`set -e
      iptables -I FORWARD -i tunnel -m length --length 1430 -j DROP
      ip6tables -I FORWARD -i tunnel -p udp -j REJECT`);
    const output = await stack.configure({ calico: { ...calico, rolloutTimeoutSeconds: 10 } }).upFailure();
    expect(output).toContain("has 2 problems");
    expect(output).toMatch(/small packets pass from 10\.233\.65\.\d+ on a to 10\.233\.66\.\d+ on b, but .* 1430 bytes/);
    expect(output).toMatch(/no packet passes from fd00:10:0:1::\w+ on a to fd00:10:0:2::\w+ on b\. Let UDP 4789/);
  });
});
