// The objects called `default`. The component sets only the fields that the args state, so each field is a part.
import { lookUp, withoutUndefined } from "../../core/records";
import { formatPath } from "../../core/report";
import { type Change, describeIssue, pathOf, valueAt } from "../../core/shape";
import { bgpConfigurationShape, type BgpConfigurationSpec } from "../rules/upstream/bgp";
import { felixFields } from "../rules/upstream/felix-fields";
import { type LeaveOut, type Part, unless, wordOf } from "./parts";
import type { Source } from "./sources";

const cidrsOf = (networks: readonly { readonly cidr: string }[]): string[] => networks.map(({ cidr }) => cidr);

type BgpArgs = { [Field in keyof BgpConfigurationSpec]?: (value: NonNullable<BgpConfigurationSpec[Field]>) => Change };

/** By field, below `bgp`. */
const bgpArgs: BgpArgs = {
  asNumber: (value) => [["asNumber"], value],
  nodeToNodeMeshEnabled: (value) => [["nodeMesh"], value],
  nodeMeshMaxRestartTime: (value) => [["nodeMeshMaxRestartTime"], value],
  listenPort: (value) => [["listenPort"], value],
  bindMode: (mode) => [["bindMode"], wordOf(mode)],
  logSeverityScreen: (level) => [["logSeverity"], level.toLowerCase()],
  serviceClusterIPs: () => [["advertise", "clusterIps"], true],
  serviceExternalIPs: (networks) => [["advertise", "externalIps"], cidrsOf(networks)],
  serviceLoadBalancerIPs: (networks) => [["advertise", "loadBalancerIps"], cidrsOf(networks)],
  serviceLoadBalancerAggregation: (mode) => [["advertise", "aggregateLoadBalancerIps"], mode === "Enabled"],
  communities: (all) => [["communities"], Object.fromEntries(all.map(({ name, value }) => [name, value]))],
  prefixAdvertisements: (value) => [["prefixAdvertisements"], value],
  ignoredInterfaces: (value) => [["ignoredInterfaces"], value],
  localWorkloadPeeringIPV4: (value) => [["localWorkloadPeeringIp"], value],
  localWorkloadPeeringIPV6: (value) => [["localWorkloadPeeringIpV6"], value],
};

function bgpParts(source: Source, leaveOut: LeaveOut): Part[] {
  return Object.entries(source.spec).flatMap(([field, value]) => {
    const convert = lookUp(bgpArgs as Record<string, (value: unknown) => Change>, field);
    if (!convert) return [];
    const rule = bgpConfigurationShape.fields[field as keyof BgpArgs];
    const [issue] = rule.safeParse(value).error?.issues ?? [];
    if (issue) {
      const path = [field, ...pathOf(issue)];
      leaveOut(
        source,
        `${formatPath(["spec", ...path])}: ${describeIssue(issue, valueAt(source.spec, path), path)}`,
        field,
      );
      return [];
    }
    const [path, arg] = convert(value);
    return [{ source, field, args: [[["bgp", ...path], arg]] }];
  });
}

/** The settings that the operator keeps in step with its Installation. */
const operatorsSettings = ["bpfEnabled", "healthPort", "nftablesMode", "vxlanPort", "vxlanVNI"];

const switches: Readonly<Record<string, string>> = { bpfEnabled: "ebpf", prometheusMetricsEnabled: "metrics" };

function felixParts(source: Source, leaveOut: LeaveOut, hasOperator: boolean): Part[] {
  return Object.entries(source.spec).flatMap(([field, value]): Part[] => {
    if (!Object.hasOwn(felixFields, field)) return [];
    if (hasOperator && operatorsSettings.includes(field)) {
      leaveOut(source, `spec.${field}: the Tigera operator manages it.`, field);
      return [];
    }
    const arg = lookUp(switches, field);
    return [{ source, field, args: [[arg ? [arg] : ["felix", field], value]] }];
  });
}

function ipamParts(source: Source): Part[] {
  const { strictAffinity = false, autoAllocateBlocks, maxBlocksPerHost } = source.spec;
  const ipam = withoutUndefined({
    strictAffinity,
    autoAllocateBlocks: unless(true, autoAllocateBlocks),
    maxBlocksPerHost: unless(0, maxBlocksPerHost),
  });
  return [{ source, args: [[["ipam"], ipam]] }];
}

/** Undefined for an object of another kind. */
export function settingsParts(source: Source, leaveOut: LeaveOut, hasOperator: boolean): Part[] | undefined {
  if (source.kind === "BGPConfiguration") return bgpParts(source, leaveOut);
  if (source.kind === "FelixConfiguration") return felixParts(source, leaveOut, hasOperator);
  return source.kind === "IPAMConfig" ? ipamParts(source) : undefined;
}
