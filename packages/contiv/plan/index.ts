import { sortedEntries } from "../../core/records";
import { specOrThrow } from "../../core/report";
import type { ContivNetworkArgs } from "../args";
import { checkContiv } from "../rules";
import { type ContivSpec, defaultTenant } from "../spec";

/** One object of netmaster's REST API: `/api/v1/<kind>/<key>/`. */
export interface ContivObject {
  readonly kind: "globals" | "tenants" | "networks" | "endpointGroups" | "Bgps";
  readonly key: string;
  /** `<kind>/<key>` */
  readonly id: string;
  /** Every field that is ours to set. An empty text or 0 means unset. */
  readonly body: Readonly<Record<string, string | number>>;
  /** The ids of the objects that must exist first, and be deleted later. */
  readonly after: readonly string[];
}

export interface ContivPlan {
  readonly spec: ContivSpec;
  /** The members of etcd, by name. */
  readonly controlPlane: readonly string[];
  /** The first of them that is online: it makes the certificates, and netmaster is reached through it. */
  readonly lead: string;
  /** Each comes after those that it needs. */
  readonly objects: readonly ContivObject[];
}

const object = (
  kind: ContivObject["kind"],
  key: string,
  body: ContivObject["body"],
  after: readonly string[],
): ContivObject => ({ kind, key, id: `${kind}/${key}`, body, after });

const globalId = "globals/global";

function globalObject({ fabricMode, forwardMode, globals }: ContivSpec): ContivObject {
  const { arpMode, vlanRange: vlans, vxlanRange: vxlans, privateSubnet: pvtSubnet } = globals;
  const modes = { networkInfraType: fabricMode, fwdMode: forwardMode, arpMode };
  return object("globals", "global", { name: "global", ...modes, vlans, vxlans, pvtSubnet }, []);
}

function networkObjects(spec: ContivSpec): ContivObject[] {
  const networks = sortedEntries(spec.networks).map(([, network]) => {
    const body = {
      tenantName: network.tenant,
      networkName: network.name,
      nwType: network.type,
      encap: network.encapsulation,
      pktTag: network.tag ?? 0,
      subnet: network.subnet ?? "",
      gateway: network.gateway ?? "",
      ipv6Subnet: network.subnetV6 ?? "",
      ipv6Gateway: network.gatewayV6 ?? "",
      cfgdTag: network.label ?? "",
    };
    const tenant = network.tenant === defaultTenant ? globalId : `tenants/${network.tenant}`;
    return object("networks", `${network.tenant}:${network.name}`, body, [tenant]);
  });
  // netmaster would otherwise hand out a tag that a later network asks for.
  const tagged = networks.filter(({ body }) => body.pktTag !== 0);
  const untagged = networks.filter(({ body }) => body.pktTag === 0);
  return [...tagged, ...untagged.map((network) => ({ ...network, after: [...network.after, ...idsOf(tagged)] }))];
}

const idsOf = (objects: readonly ContivObject[]): string[] => objects.map(({ id }) => id);

function groupObjects(spec: ContivSpec, networks: readonly ContivObject[]): ContivObject[] {
  return sortedEntries(spec.endpointGroups).map(([, { tenant, name, network, ipPool = "", label = "" }]) => {
    const networkName = spec.networks[network]?.name ?? network;
    const body = { tenantName: tenant, groupName: name, networkName, ipPool, cfgdTag: label };
    // In an ACI fabric a group is handed a tag too.
    const after = spec.fabricMode === "aci" ? idsOf(networks) : [`networks/${tenant}:${networkName}`];
    return object("endpointGroups", `${tenant}:${name}`, body, after);
  });
}

function objectsOf(spec: ContivSpec): ContivObject[] {
  const tenants = sortedEntries(spec.tenants).map(([tenantName, { defaultNetwork = "" }]) =>
    object("tenants", tenantName, { tenantName, defaultNetwork }, [globalId]),
  );
  const networks = networkObjects(spec);
  const neighbors = sortedEntries(spec.bgpNeighbors).map(([hostname, neighbor]) => {
    const own = { hostname, routerip: neighbor.routerAddress, as: String(neighbor.localAsNumber) };
    const peer = { neighbor: neighbor.address, "neighbor-as": String(neighbor.asNumber) };
    return object("Bgps", hostname, { ...own, ...peer }, [globalId]);
  });
  return [globalObject(spec), ...tenants, ...networks, ...groupObjects(spec, networks), ...neighbors];
}

/** The plan for a spec that has passed its checks. */
export function planFromSpec(spec: ContivSpec): ContivPlan {
  const members = sortedEntries(spec.nodes).filter(([, node]) => node.controlPlane);
  const [lead] = members.find(([, node]) => !node.host.offline) ?? [];
  if (lead === undefined) throw new Error("The spec has no control-plane node that is online.");
  return { spec, controlPlane: members.map(([name]) => name), lead, objects: objectsOf(spec) };
}

/**
 * What ContivNetwork would set up, with no engine and no cluster.
 * @throws InvalidArgsError with every problem in the args.
 */
export const planContiv = (args: ContivNetworkArgs): ContivPlan =>
  planFromSpec(specOrThrow("ContivNetwork", checkContiv(args)));
