// Each kind of configuration that this machine's kernel can run. ipvlan and VLANs are in test/vm.
import { afterAll, beforeAll, describe, expect, it } from "vitest";
import type { MultusAttachmentArgs } from "../../../packages/multus";
import { type Cable, type Host, Lab, type Machine, type Pod, reaches } from "../../support/lab";
import { addressesOf, goToBuild, installCurrentPlugins, linkOf, podWith } from "../../support/multus";
import { linuxRoot, skipped } from "../../support/skip";

describe.skipIf(skipped("the real CNI plugins", linuxRoot, goToBuild))("the real CNI plugins", () => {
  let lab: Lab, cable: Cable, router: Machine;
  let hosts: Record<"debian" | "current", Host>;

  const macvlan = { master: "eno2" };
  const fixed = { static: { addresses: [{ address: "10.56.0.5/24", gateway: "10.56.0.1" }] } };

  async function wire(host: Host, attachment: MultusAttachmentArgs, look: (pod: Pod) => Promise<void>) {
    const pod = await podWith(host, "net", attachment);
    await look(pod).finally(() => pod.remove());
  }

  beforeAll(async () => {
    lab = await Lab.create();
    const [debian, current] = await Promise.all([lab.addHost("debian"), lab.addHost("current")]);
    hosts = { debian, current };
    await installCurrentPlugins(current);
    cable = await lab.cable("eno2", [debian, current]);
    router = await lab.addMachine("router", { cable, address: "10.56.0.1", address6: "fd00:56::1" });
    for (const host of [debian, current]) {
      await cable.add(host, { nicName: "eno3" });
      await host.run("ip link set eno2 up");
    }
  });
  afterAll(() => lab.dispose());

  describe.each(["debian", "current"] as const)("of the %s release", (release) => {
    const reachRouter = async (pod: Pod) => {
      await router.run("ip neighbour flush all");
      expect(await reaches(pod, "10.56.0.1", { seconds: 10 })).toBe(true);
    };

    it.each([
      ["bridge", "0.3.1"],
      ["private", "0.4.0"],
      ["vepa", "1.0.0"],
      ["passthru", undefined],
    ] as const)("make a macvlan in mode %s, under CNI %s", (mode, cniVersion) =>
      wire(hosts[release], { macvlan: { ...macvlan, mode, mtu: 1400 }, ipam: fixed, cniVersion }, async (pod) => {
        expect(await linkOf(pod, "eth0")).toMatchObject({ mtu: 1400, linkinfo: { info_data: { mode } } });
        await reachRouter(pod);
      }),
    );

    it("give an address of each family from host-local's ranges, with routes", () => {
      const ranges = [
        { subnet: "10.56.0.0/24", rangeStart: "10.56.0.20", rangeEnd: "10.56.0.20", gateway: "10.56.0.1" },
        { subnet: "fd00:56::/64", rangeStart: "fd00:56::20" },
      ];
      const routes = [{ dst: "10.99.0.0/16" }, { dst: "fd00:99::/48", gw: "fd00:56::1" }];
      return wire(
        hosts[release],
        { macvlan, ipam: { hostLocal: { ranges, dataDir: "/run/own" }, routes } },
        async (pod) => {
          expect(await addressesOf(pod, "eth0")).toEqual(["10.56.0.20", "fd00:56::20"]);
          expect(await pod.run("ip route; ip -6 route")).toMatch(
            /10.99.0.0\/16 via 10.56.0.1[^]*fd00:99::\/48 via fd00:56::1/,
          );
          expect(await pod.run("ls /run/own/net")).toContain("10.56.0.20");
          expect(await reaches(pod, "fd00:56::1", { seconds: 10 })).toBe(true);
        },
      );
    });

    it("take the gateway 0.0.0.0 for the link itself", () =>
      wire(
        hosts[release],
        { macvlan, ipam: { ...fixed, routes: [{ dst: "10.99.0.0/16", gw: "0.0.0.0" }] } },
        async (pod) => {
          expect(await pod.run("ip route show 10.99.0.0/16")).toMatch(/^10.99.0.0\/16 dev eth0/);
        },
      ));

    it("make a bridge that routes and masquerades", () => {
      const bridge = { bridge: "br1", isDefaultGateway: true, ipMasq: true, hairpinMode: true, mtu: 1300 };
      return wire(hosts[release], { bridge, ipam: { hostLocal: { subnet: "10.57.0.0/24" } } }, async (pod) => {
        expect(await linkOf(pod, "eth0")).toMatchObject({ mtu: 1300 });
        expect(await reaches(pod, lab.address)).toBe(true);
      });
    });

    it.each(["device", "hwaddr"] as const)("move a NIC in by its %s, and give it back", async (selector) => {
      const host = hosts[release];
      const { address } = await linkOf(host, "eno3");
      const hostDevice = { [selector]: selector === "device" ? "eno3" : address };
      await wire(host, { hostDevice, ipam: fixed }, async (pod) => {
        expect(await linkOf(pod, "eth0")).toMatchObject({ address });
        await reachRouter(pod);
      });
      expect(await linkOf(host, "eno3")).toMatchObject({ address });
    });

    it("chain tuning and sbr", () => {
      const sysctl = { "net.ipv4.conf.eth0.arp_ignore": "2" };
      const tuning = { sysctl, mac: "02:00:00:00:56:05", mtu: 1350, promisc: true, allmulti: true };
      return wire(hosts[release], { macvlan, ipam: fixed, tuning, sbr: {} }, async (pod) => {
        const flags = expect.arrayContaining(["PROMISC", "ALLMULTI"]) as string[];
        expect(await linkOf(pod, "eth0")).toMatchObject({ address: tuning.mac, mtu: 1350, flags });
        expect(await pod.run("sysctl -n net.ipv4.conf.eth0.arp_ignore")).toBe("2\n");
        expect(await pod.run("ip route get 10.99.0.1 from 10.56.0.5")).toContain("via 10.56.0.1 dev eth0 table 100");
      });
    });

    it("take a raw configuration as it was saved on Windows", () => {
      const config = `\uFEFF{\r\n"cniVersion": "0.4.0", "type": "ptp",\r\n"ipam": {"type": "host-local", "subnet": "10.58.0.0/24"}}\r\n`;
      return wire(hosts[release], { raw: { config } }, async (pod) => {
        expect(await reaches(pod, "10.58.0.1")).toBe(true);
      });
    });
  });

  it("give a route its metric", () =>
    wire(hosts.current, { macvlan, ipam: { ...fixed, routes: [{ dst: "0.0.0.0/0", priority: 200 }] } }, async (pod) => {
      expect(await pod.run("ip route show default")).toContain("via 10.56.0.1 dev eth0 metric 200");
    }));

  it("apply the newer options of macvlan, tuning and sbr", () => {
    const tuning = { txQLen: 77, sysctl: { "net.ipv4.conf.IFNAME.arp_ignore": "2" } };
    const sbr = { gateways: ["10.56.0.2"], addSourceHints: true };
    const attachment = {
      macvlan: { ...macvlan, bcqueuelen: 2000 },
      ipam: fixed,
      tuning,
      sbr,
      cniVersion: "1.1.0",
    } as const;
    return wire(hosts.current, attachment, async (pod) => {
      expect(await linkOf(pod, "eth0")).toMatchObject({ txqlen: 77, linkinfo: { info_data: { bcqueuelen: 2000 } } });
      expect(await pod.run("sysctl -n net.ipv4.conf.eth0.arp_ignore")).toBe("2\n");
      expect(await pod.run("ip route show table 100")).toContain("default via 10.56.0.2");
      expect(await pod.run("ip route")).toMatch(/10.56.0.0\/24 .*src 10.56.0.5/);
    });
  });

  it("leave the routes where they are, if sbr is given a table", () =>
    wire(hosts.current, { macvlan, ipam: fixed, sbr: { table: 77 } }, async (pod) => {
      expect(await pod.run("ip rule")).toContain("from 10.56.0.5 lookup 77");
      expect(await pod.run("ip route show table all")).not.toContain("table 77");
    }));

  it("apply the newer options of bridge", () => {
    const bridge = { bridge: "br2", portIsolation: true, disableContainerInterface: true, promiscMode: true };
    return wire(hosts.current, { bridge }, async (pod) => {
      expect((await linkOf(pod, "eth0")).flags).not.toContain("UP");
      expect(await hosts.current.run("ip -details link show master br2")).toContain("isolated on");
    });
  });
});
