import fc from "fast-check";
import { describe, expect, it } from "vitest";
import { formatFinding } from "../../../packages/core/report";
import { withValueAt } from "../../../packages/core/shape";
import { planMultus } from "../../../packages/multus";
import { checkAttachmentConfig } from "../../../packages/multus/rules/raw";
import { refusedConfigs, workingConfigs } from "../../support/raw-configs";
import { findingsOf, raw, withAttachments } from "./findings";

function pathsOf(config: object) {
  const { problems, warnings } = checkAttachmentConfig(JSON.stringify(config), { onOneNode: true });
  const inConfig = ({ path }: { path: string }) => path.replace(/^spec\.config\.?/, "");
  return { problems: problems.map(inConfig), warnings: warnings.map(inConfig) };
}

describe("the reference plugins' configurations", () => {
  it.each(Object.entries(workingConfigs))("accepts %s", (_, [config, warning]) => {
    expect(pathsOf(config)).toEqual({ problems: [], warnings: warning === undefined ? [] : [warning] });
  });

  it.each(Object.entries(refusedConfigs))("refuses %s", (_, [config, problem]) => {
    expect(pathsOf(config).problems).toEqual([problem]);
  });
});

describe("whereabouts", () => {
  const withIpam = (ipam: object, link: object = { type: "macvlan" }) => ({
    net: { raw: raw({ ...link, ipam: { type: "whereabouts", ...ipam } }) },
  });
  const range = "10.7.0.0/24";

  it.each<[object, RegExp]>([
    [{ range, gateway: "10.7.0.1" }, /ipam\.gateway: .* "exclude": \["10\.7\.0\.1\/32"\]/],
    [{ range: "fd00:7::/64", gateway: "fd00:7::1" }, /ipam\.gateway: .* "exclude": \["fd00:7::1\/128"\]/],
    [{ range, routes: [{ dst: "10.9.0.0/16", gw: "10.7.0.9" }] }, /routes\[0\]\.gw: .* \["10\.7\.0\.9\/32"\]/],
    [{ range, rangeStart: "10.7.0.50" }, /ipam\.rangeStart: is ignored.* "range_start"/],
    [{ range, rangeStart: "10.7.0.50", range_start: "10.7.0.9" }, /ipam\.rangeStart: is ignored.* Remove it/],
    [{ range, range_end: "10.8.0.50" }, /ipam\.range_end: "10\.8\.0\.50" is ignored/],
    [{ range, range_start: "10.7.0.50", range_end: "10.7.0.9" }, /ipam\.range_end: ends before the start/],
    [{ range: "10.7.0.5-10.7.0.9/24", range_start: "10.7.0.7" }, /ipam\.range_start: is ignored/],
    [{ ipRanges: [{ range, gateway: "10.7.0.1" }] }, /ipam\.ipRanges\[0\]\.gateway: is ignored/],
    [{ ipRanges: [{ range }], exclude: ["10.7.0.1/32"] }, /ipam\.exclude: is ignored/],
    [{ range, exclude: ["10.8.0.0/30"] }, /ipam\.exclude\[0\]: is outside/],
  ])("warns of %j", (ipam, warning) => {
    expect(findingsOf(withIpam(ipam))).toEqual({ problems: [], warnings: [expect.stringMatching(warning)] });
  });

  it.each([
    ["/23", ["ipam.node_slice_size"]],
    ["/24", []],
  ])("judges node slices of %s", (size, warnings) => {
    const ipam = { type: "whereabouts", range, node_slice_size: size };
    expect(pathsOf({ cniVersion: "0.4.0", type: "macvlan", ipam })).toEqual({ problems: [], warnings });
  });

  it("warns of the address that a bridge takes", () => {
    const { warnings } = findingsOf(withIpam({ range }, { type: "bridge", bridge: "br1", isGateway: true }));
    expect(warnings).toEqual([expect.stringMatching(/config\.isGateway: .* \["10\.7\.0\.1\/32"\]/)]);
  });

  it.each<object>([
    { range: "10.7.0.65/28" },
    { range: "10.007.0.0/24" },
    { range: "10.7.0.5-10.7.0.9/24", gateway: "10.7.0.1" },
    { range, gateway: "10.7.0.1", exclude: ["10.7.0.1"] },
    { range, gateway: "10.7.0.1", exclude: ["10.7.0.3/30"] },
    { range, gateway: "10.7.0.1", range_start: "10.7.0.2", range_end: "10.7.0.255" },
    { range, ipRanges: [{ range: "fd00:7::/64" }], network_name: "Lan_1", log_level: "debug" },
  ])("accepts %j", (ipam) => {
    expect(findingsOf(withIpam(ipam))).toEqual({ problems: [], warnings: [] });
  });

  it.each<[object, RegExp]>([
    [{ subnet: range }, /config\.ipam: has no range/],
    [{ range: "10.7.0.0" }, /ipam\.range: "10\.7\.0\.0" is not a range/],
    [{ range: "10.8.0.5-10.7.0.9/24" }, /ipam\.range: .* is not a range/],
    [{ range, exclude: ["10.7.0.1-10.7.0.9"] }, /ipam\.exclude\[0\]: .* is not a network/],
    [{ range, exclude: ["10.0.0.0/8"] }, /config\.ipam: has no address left/],
    [{ range, gateway: "10.8.0.1", routes: [{ dst: "10.9.0.0/16" }] }, /ipam\.gateway: 10\.8\.0\.1 is not on/],
  ])("refuses %j", (ipam, problem) => {
    expect(findingsOf(withIpam(ipam)).problems).toEqual([expect.stringMatching(problem)]);
  });

  it("compares the range that the plugin uses with other attachments", () => {
    const typed = { macvlan: {}, ipam: { static: { addresses: [{ address: "10.7.0.70/24" }] } } };
    const { problems } = findingsOf({ ...withIpam({ range: "10.7.0.65/28" }), typed });
    expect(problems).toEqual([expect.stringContaining("gives out 10.7.0.70")]);
  });
});

describe("what Go's decoder and the runtime hand to a plugin", () => {
  const withIpam = (ipam: object, more: object = {}) => ({ type: "macvlan", ipam, ...more });
  const dhcp = (options: object) => withIpam({ type: "dhcp", request: [{ skipDefault: true }], ...options });
  const inRanges = (ipRanges: object[][]) => withIpam({ type: "host-local" }, { runtimeConfig: { ipRanges } });
  const routes = [{ dst: "10.9.0.0/16", gw: "10.2.0.1" }];
  const fixed = (more: object) => withIpam({ type: "static", addresses: [{ address: "10.1.0.5/24" }], routes }, more);
  const shaped = (versions: object) => ({ ...versions, plugins: [{ type: "macvlan" }, { type: "bandwidth" }] });

  it.each<[object, string[], string[]?]>([
    [dhcp({ request: [null, { option: null, SkipDefault: true }, { option: "routers", skipDefault: null }] }), []],
    [dhcp({ provide: [{ Option: "host-name", value: null, fromArg: null }] }), []],
    [dhcp({ provide: [{ option: "host-name", from: "K8S_POD_NAME" }] }), [], ["ipam.provide[0].from"]],
    [dhcp({ provide: [{ option: null, value: "printer" }] }), ["ipam.provide[0].option"]],
    [dhcp({ provide: [null] }), ["ipam.provide[0]"]],
    [dhcp({ provide: [{ option: 12 }] }), ["ipam.provide[0].option"]],
    [{ type: "macvlan", dns: { search: [null] } }, []],
    [{ plugins: [{ type: "macvlan" }, { type: "tuning", sysctl: { "net.core.somaxconn": null } }] }, []],
    [{ type: "host-device", runtimeConfig: { deviceID: "0000:3d:00.1" } }, []],
    [{ type: "host-device", capabilities: { deviceID: true } }, []],
    [{ type: "host-device", capabilities: { deviceID: false }, runtimeConfig: { deviceID: "" } }, [""]],
    [{ type: "sriov", runtimeConfig: { deviceID: "0000:3d:00.1" } }, [""]],
    [inRanges([[{ subnet: "10.1.0.0/24" }]]), []],
    [inRanges([[{ subnet: "10.1.0.0/31" }]]), ["runtimeConfig.ipRanges[0][0].subnet"]],
    [inRanges([[]]), ["runtimeConfig.ipRanges"]],
    [inRanges([]), ["ipam"]],
    [fixed({ runtimeConfig: { ips: ["10.2.0.5/24"] } }), [], ["ipam.addresses"]],
    [fixed({ args: { cni: { ips: ["10.2.0.5/24"] } } }), [], ["ipam.addresses"]],
    [fixed({ runtimeConfig: { ips: [] } }), ["ipam.routes[0].gw"], ["ipam.addresses"]],
    [shaped({ cniVersion: undefined, cniVersions: ["1.0.0", "9.0.0"] }), []],
    [shaped({ cniVersion: "9.0.0", cniVersions: ["1.0.0"] }), []],
    [shaped({ cniVersion: undefined, cniVersions: ["0.2.0"] }), ["cniVersion"]],
  ])("is judged in %j", (config, problems, warnings = []) => {
    expect(pathsOf({ cniVersion: "0.4.0", ...config })).toEqual({ problems, warnings });
  });
});

describe("a mirror of Open vSwitch", () => {
  const ovs = { type: "ovs", bridge: "br1" };
  const producer = (...mirrors: object[]) => ({ type: "ovs-mirror-producer", bridge: "br1", mirrors });
  const consumer = { type: "ovs-mirror-consumer", bridge: "br1", mirrors: [{ name: "a" }] };

  it.each<[object[], string[], string[]?]>([
    [[ovs, producer({ name: "a", Egress: true }, { name: "b", ingress: false })], ["plugins[1].mirrors[1]"]],
    [[ovs, producer({ name: "a", ingress: "true" })], ["plugins[1].mirrors[0].ingress"]],
    [[ovs, producer({ name: "a", ingress: true }, { name: "a", egress: true })], []],
    [[ovs, { ...consumer, mirrors: [{ name: "a" }, { name: "a" }] }], ["plugins[1].mirrors[1].name"]],
    [[consumer, ovs], ["plugins[0].type"]],
    [[ovs, { ...consumer, bridge: undefined }], [], ["plugins[1].bridge"]],
    [[{ ...ovs, ipam: { type: "whereabouts", range: "10.7.0.0/24" } }, consumer], [], ["plugins[0].ipam.type"]],
  ])("is judged in %j", (plugins, problems, warnings = []) => {
    expect(pathsOf({ cniVersion: "0.4.0", plugins })).toEqual({ problems, warnings });
  });
});

describe("an overlap that the plugins can live with", () => {
  const onBridge = (bridge: string) => ({
    raw: raw({ type: "bridge", bridge, ipam: { type: "host-local", subnet: "10.7.0.0/24" } }),
  });
  const inRange = (range: string) => ({ raw: raw({ type: "macvlan", ipam: { type: "whereabouts", range } }) });

  it.each([
    ["on two links", { a: onBridge("br1"), b: onBridge("br2") }],
    ["within one record of whereabouts", { a: inRange("10.7.0.0/24"), b: inRange("10.7.0.0/25") }],
  ])("is a warning %s", (_, attachments) => {
    expect(findingsOf(attachments)).toEqual({ problems: [], warnings: [expect.stringContaining("gives out 10.7.0.")] });
  });
});

describe("plugins from elsewhere", () => {
  const links = [{ name: "net1" }, { name: "net2" }];

  it.each<[object, string[]]>([
    [{ type: "bond", mode: "802.3ad", miimon: "100", links }, []],
    [{ type: "bond", mode: "802.3ad", miimon: 100, links }, ["miimon"]],
    [{ type: "bond", mode: "802.3ad", miimon: "100", links: links.slice(1) }, ["links"]],
    [{ type: "ovs", trunk: [{ minID: 9, maxID: 5 }] }, ["trunk[0].minID"]],
    [{ type: "sriov", deviceID: "0000:3d:00.1", vlan: 5, vlanProto: "802.1Q" }, []],
    [{ type: "sriov", deviceID: "0000:3d:00.1", vlanQoS: 0 }, ["vlanQoS"]],
    [{ type: "calico", own: 1, ipam: { type: "host-local", subnet: "usePodCidr" } }, []],
    [{ type: "flannel", subnetFile: "/run/second.env", ipam: { type: "host-local" } }, []],
    [{ type: "../../bin/sh" }, ["type"]],
  ])("judges %j", (config, problems) => {
    expect(pathsOf({ cniVersion: "0.4.0", ...config })).toEqual({ problems, warnings: [] });
  });

  it("points out a slip in a known type", () => {
    const { warnings } = findingsOf({ net: { raw: raw({ type: "macvlna" }) } });
    expect(warnings).toEqual([expect.stringContaining('Did you mean "macvlan"?')]);
  });
});

describe("the text", () => {
  const problemsOf = (config: string) => checkAttachmentConfig(config).problems.map(formatFinding);
  const nested = (depth: number) => `{"type": "own", "x": ${"[".repeat(depth)}${"]".repeat(depth)}}`;

  it("may be saved on Windows", () => {
    expect(problemsOf('\uFEFF{\r\n"cniVersion": "1.0.0",\r\n"type": "ovs"\r\n}\r\n')).toEqual([]);
  });

  it.each([
    ["is not valid JSON at position", '{"type": "ovs",}'],
    ["is not valid JSON at position 27", '{"type": "a,]", "links": [1, ]}'],
    ["names no plugin", '{"plugins": []}'],
    ["names no plugin", "null"],
    ["limit of 64 KiB", JSON.stringify({ type: "own", x: "é".repeat(33_000) })],
    ["limit of 32 levels", nested(20_000)],
  ])("is refused where it %s", (problem, config) => {
    expect(findingsOf({ net: { raw: { config } } }).problems).toEqual([expect.stringContaining(problem)]);
  });

  it("makes no VLAN link for a key that macvlan ignores", () => {
    const net = { raw: raw({ type: "macvlan", master: "eno2", vlanId: 30 }) };
    const { needs } = planMultus(withAttachments({ net }));
    expect(needs.map(({ kind, subject }) => `${kind} ${subject}`)).toEqual(["master eno2", "plugin macvlan"]);
  });

  it("asks the nodes' dhcp only for the options that it sets", () => {
    const net = { raw: raw({ type: "macvlan", ipam: { type: "dhcp", request: [{ option: null }], provide: null } }) };
    const { needs } = planMultus(withAttachments({ net }));
    expect(needs.filter(({ kind }) => kind === "option").map(({ detail }) => detail)).toEqual(["request"]);
  });

  it("gives a finding or a plan for any value in any place, and a table of needs that stays a table", () => {
    const placesIn = (value: unknown): string[][] =>
      Object.entries(typeof value === "object" ? (value ?? {}) : {}).flatMap(([key, inner]) => [
        [key],
        ...placesIn(inner).map((rest) => [key, ...rest]),
      ]);
    const configs = Object.values({ ...workingConfigs, ...refusedConfigs }).map(([config]) => config);
    const places = configs.flatMap((config) => placesIn(config).map((path) => ({ config, path })));
    const property = fc.property(
      fc.constantFrom(...places),
      fc.jsonValue({ maxDepth: 2 }),
      ({ config, path }, value) => {
        const net = { raw: { config: JSON.stringify(withValueAt(config, path, value)) }, nodes: { w1: {} } };
        if (findingsOf({ net }).problems.length > 0) return;
        for (const { subject } of planMultus(withAttachments({ net })).needs) expect(subject).toMatch(/^[\w./:+-]+$/);
      },
    );
    fc.assert(property, { seed: 7, numRuns: 1500 });
  });
});
