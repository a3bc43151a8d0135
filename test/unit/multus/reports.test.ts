// Public bug reports, replayed. Those that need a running Multus are in test/lab/multus.
import { describe, expect, it } from "vitest";
import { formatFinding } from "../../../packages/core/report";
import { checkAttachmentConfig } from "../../../packages/multus/rules/raw";
import { cluster, findings, findingsOf, local, raw } from "./findings";

describe("multus 1150: pods on two nodes got one address", () => {
  const range = { rangeStart: "10.56.217.171", rangeEnd: "10.56.217.181" };
  const ipam = local("10.56.217.0/24", range);
  const bothCures = expect.stringMatching(/(?=.*whereabouts)(?=.*hostLocal range of its own)/) as string;

  it.each<object>([
    { macvlan: { master: "ens3" } },
    { macvlan: { master: "ens3" }, nodes: { w1: {}, w2: {} } },
    { macvlan: { master: "ens3" }, nodes: { w1: {}, w2: { hostLocal: { rangeStart: "10.56.217.181" } } } },
    { ipvlan: { master: "ens3" } },
    { vlan: { master: "ens3", vlanId: 5 } },
    { hostDevice: { device: "ens3" } },
    { sriov: { resourceName: "example.com/fast" } },
  ])("refuses %j", (link) => {
    expect(findingsOf({ net: { ...link, ipam } }).problems).toEqual([bothCures]);
  });

  it("refuses it in raw JSON, and in an object written by hand", () => {
    const net = raw({ type: "macvlan", master: "ens3", ipam: { type: "host-local", ...ipam.hostLocal } });
    const cures: unknown = expect.stringMatching(/config\.ipam\.type: .*"whereabouts".*one node/);
    expect(findingsOf({ net: { raw: net } }).problems).toEqual([cures]);
    expect(checkAttachmentConfig(net.config).problems.map(formatFinding)).toEqual([cures]);
  });
});

describe("multus 1507: a pod had two default routes", () => {
  const macvlan = { master: "kvm0" };

  it.each<object>([
    { macvlan, ipam: { ...cluster("192.168.0.0/24"), routes: [{ dst: "0.0.0.0/0" }] } },
    { macvlan, ipam: { ...cluster("fd00::/64"), routes: [{ dst: "::/0" }] } },
    { macvlan, ipam: { dhcp: {} } },
    { bridge: { bridge: "br1", isDefaultGateway: true }, ipam: local() },
    { flannel: { subnetFile: "/run/flannel2/subnet.env", isDefaultGateway: true } },
    { raw: raw({ type: "ovs", ipam: { type: "static", routes: [{ dst: "0.0.0.0/0" }] } }) },
  ])("warns of %j", (net) => {
    expect(findingsOf({ net })).toEqual({ problems: [], warnings: [expect.stringMatching(/default-?route.*sbr/i)] });
  });
});

describe("multus 1339: device busy", () => {
  it.each([{ master: "ens20" }, { master: "ens20", vlanId: 7 }, {}])("refuses macvlan and ipvlan on %j", (link) => {
    const { problems } = findingsOf({ old: { ipvlan: link, ipam: cluster() }, next: { macvlan: link } });
    expect(problems).toEqual([expect.stringContaining("macvlan or ipvlan, never both")]);
  });
});

describe("multus 1449: thick Multus leaked Calico's addresses", () => {
  it("warns of the releases that have the fault, and only when thick", () => {
    const warned = (args: object) => findings(args).warnings.length > 0;
    const versions = ["4.2.0", "4.2.1", "4.2.4", "v4.3.0", "4.3.1"];
    expect(versions.filter((version) => warned({ version, flavor: "thick" }))).toEqual(["4.2.1", "4.2.4", "v4.3.0"]);
    expect(versions.filter((version) => warned({ version }))).toEqual([]);
  });
});

describe("multus 1552: a pod's default route stayed on eth0", () => {
  const attachments = { net: { macvlan: {}, ipam: cluster(undefined, { gateway: "10.56.0.1" }) } };
  const testPod = { networks: [{ name: "net", defaultRoute: ["10.56.0.1"] }] };
  const found = [expect.stringMatching(/defaultRoute: is ignored.*4\.2\.1.*0\.0\.0\.0\/1/)];

  it.each([
    [{ version: "4.1.4" }, [], []],
    [{ version: "4.2.1" }, [], []],
    [{ version: "4.2.2" }, found, []],
    [{ version: "v4.3.0" }, found, []],
    [{ version: "4.4.0" }, [], found],
    [{ install: false }, [], found],
  ])("refuses it where it is ignored, and warns where it may be: %j", (release, problems, warnings) => {
    expect(findings({ ...release, attachments, testPod })).toEqual({ problems, warnings });
  });
});
