// The rules about the backend, peers and reflectors.
import { parseAddress, specialUse } from "../../core/addresses";
import { dnsSubdomain } from "../../core/fields";
import { duplicates, lookUp, sortedEntries } from "../../core/records";
import { formatPath, listWords, type Report } from "../../core/report";
import { suggest } from "../../core/suggest";
import type { CalicoNetworkArgs } from "../args";
import { type DeclaredPeer, declaredPeers, isReflector, reflectorLabel, reflectorPeerings } from "../plan/peers";
import { type CalicoPeerSpec, type CalicoSpec, needsBird, usesBgp } from "../spec";
import { bgpConfiguration, bgpPeer } from "../plan/objects";
import { checkBgpConfiguration, defaultAsNumber } from "./upstream/bgp";
import { checkBgpPeer } from "./upstream/peer";
import { machineAddressRule } from "./network";
import { checkRoutes } from "./routes";

const isKubernetesName = (text: unknown): boolean => dnsSubdomain.safeParse(text).success;

/** Finds what is wrong with a router's address. */
export function routerAddressRule(spec: CalicoSpec): (text: string | undefined) => string | undefined {
  const machineFault = machineAddressRule(spec);
  return (text) => {
    const address = parseAddress(text);
    if (!address) return undefined;
    const special = specialUse(address);
    // A speaker on the node itself can have a loopback address.
    if (special && !/link-local|loopback/.test(special)) return `is in ${special}. Give the router's own address.`;
    const pods = address.family === 4 ? "podCidr" : "podCidrV6";
    if (spec[pods] !== undefined) return machineFault(text);
    return `is IPv${address.family}, which nodes peer over only if ${pods} is set. Give the router's other address.`;
  };
}

function checkBackend(args: CalicoNetworkArgs, spec: CalicoSpec, report: Report): void {
  if (spec.backend === "bird") return;
  const felixRoutesAll = spec.felix.programClusterRoutes === "Enabled";
  const pools = sortedEntries(spec.pools).filter(([, pool]) =>
    spec.backend === "vxlan" ? needsBird(pool) && !felixRoutesAll : pool.encapsulation !== "none",
  );
  const needs = [
    ...pools.map(([name, pool]) => `the pool ${name} (${pool.encapsulation})`),
    ...(usesBgp(args) ? ["peers, reflectors and advertised services"] : []),
  ];
  if (needs.length === 0) return;
  report.problem(
    ["backend"],
    `"${spec.backend}" makes no routes for ${listWords(needs)}. Leave backend out, and it fits.`,
  );
}

function checkPeerOptions(peer: CalicoPeerSpec, { release, install, bgp }: CalicoSpec, report: Report): void {
  if (peer.port !== undefined && !peer.hasAddress) report.problem(["port"], "goes with address. Leave it out.");
  if (peer.keepaliveTime !== undefined && release === "3.31") {
    report.problem(["keepaliveTime"], "needs Calico 3.32. Raise version, or leave this out.");
  }
  const nodeAddress = bgp.localWorkloadPeeringIp ?? bgp.localWorkloadPeeringIpV6;
  if (peer.localWorkloadSelector && install && nodeAddress === undefined) {
    const cure = "Set bgp.localWorkloadPeeringIp or bgp.localWorkloadPeeringIpV6.";
    report.warn(["localWorkloadSelector"], `leaves pods no address at which to peer with their node. ${cure}`);
  }
}

function checkPeers(spec: CalicoSpec, report: Report): void {
  const addressFault = routerAddressRule(spec);
  const filters = Object.keys(spec.bgp.filters);
  for (const { path, node, peer } of declaredPeers(spec)) {
    const here = report
      .at(...path)
      .withNames({ peerIP: "address" })
      .withoutEchoes();
    const pending = peer.hasAddress && { peerIP: "pending" };
    const selectors = ["peerSelector", "localWorkloadSelector"] as const;
    if (selectors.every((key) => here.isSound(key) || peer[key] !== undefined)) {
      // Without the node: the shape already keeps a nodeSelector off a node's own peers.
      checkBgpPeer({ ...pending, ...bgpPeer(peer, undefined) }, here);
    }

    const isOwn =
      node !== undefined && peer.address !== undefined && lookUp(spec.nodes, node)?.address === peer.address;
    const fault = isOwn ? "is the node's own address. Give the router's." : addressFault(peer.address);
    if (fault) here.problem(["peerIP"], `${peer.address ?? ""} ${fault}`);
    checkPeerOptions(peer, spec, here);
    const isMadeOfSoundParts = report.isSound(...path, "address") && path.every(isKubernetesName);
    if (isMadeOfSoundParts && !isKubernetesName(peer.objectName)) {
      here.problem(["objectName"], `would be ${peer.objectName}, which is too long or no Kubernetes name. Set one.`);
    }
    for (const [position, name] of (peer.filters ?? []).entries()) {
      if (Object.hasOwn(spec.bgp.filters, name) || !report.isSound("bgp", "filters", name)) continue;
      const message = `${JSON.stringify(name)} is not in bgp.filters.`;
      // On a cluster that ran Calico before, a filter may have been made by hand.
      if (spec.install && !spec.adopt) here.problem(["filters", position], `${message} ${suggest(name, filters)}`);
      else report.warn([...path, "filters", position], `${message} Calico ignores it unless the cluster has it.`);
    }
  }
}

function checkPeerClashes(spec: CalicoSpec, report: Report): void {
  const peers = declaredPeers(spec);
  const places = (others: DeclaredPeer[]) => listWords(others.map(({ path }) => formatPath(path)));
  for (const [first, ...others] of duplicates(peers, ({ peer }) => peer.objectName)) {
    report.problem(
      first.path,
      `would be the BGPPeer ${first.peer.objectName}, as would ${places(others)}. Set objectName.`,
    );
  }
  const reserved = reflectorPeerings(spec).map(({ name }) => name);
  for (const { path, peer } of peers.filter(({ peer }) => reserved.includes(peer.objectName))) {
    report.problem(path, `would be the BGPPeer ${peer.objectName}, which the reflectors use. Set objectName.`);
  }

  const sessionOf = ({ node, peer }: DeclaredPeer) => {
    const address = parseAddress(peer.address);
    return address && JSON.stringify([node, peer.nodeSelector, String(address.first), peer.port ?? 179]);
  };
  for (const [first, ...others] of duplicates(peers, sessionOf)) {
    report.warn(
      [...first.path, "address"],
      `is also the router of ${places(others)}, for the same nodes, and Calico uses only one of them. Keep one.`,
    );
  }
}

function checkTopology(spec: CalicoSpec, report: Report): void {
  const { nodeMesh, hasNodeMeshPassword, asNumber = defaultAsNumber, peers, peerWithAllReflectors } = spec.bgp;
  const password = hasNodeMeshPassword ? { secretKeyRef: { name: "", key: "" } } : undefined;
  const inBgp = report.at("bgp").withNames({ nodeToNodeMeshEnabled: "nodeMesh" }).withoutEchoes();
  checkBgpConfiguration({ ...bgpConfiguration(spec), nodeMeshPassword: password }, inBgp);

  const nodes = sortedEntries(spec.nodes);
  for (const [name] of nodes.filter(([, node]) => Object.hasOwn(node.labels, reflectorLabel))) {
    report.problem(["nodes", name, "labels", reflectorLabel], "comes with routeReflectorClusterId. Set that instead.");
  }
  const reflectors = nodes.filter(([, node]) => isReflector(node));
  const reflectorNumbers = new Set(reflectors.map(([, node]) => node.asNumber ?? asNumber));
  const strangers = nodes.filter(([, node]) => !reflectorNumbers.has(node.asNumber ?? asNumber)).map(([name]) => name);
  if (reflectors.length > 0 && strangers.length > 0) {
    const cure = "Routes are reflected only within one AS, so give a reflector and its clients the same number.";
    report.warn(["nodes"], `no reflector has the AS number of ${listWords(strangers)}. ${cure}`);
  }

  const hasSharedPeering = Object.keys(peers).length > 0 || (reflectors.length > 0 && peerWithAllReflectors);
  if (nodeMesh !== false || hasSharedPeering || spec.backend !== "bird" || !Object.values(spec.pools).some(needsBird))
    return;
  const alone = nodes.filter(([, node]) => Object.keys(node.peers).length === 0 && !isReflector(node));
  if (alone.length > 0 || nodes.length === 0) {
    const who = nodes.length === 0 ? "the nodes" : listWords(alone.map(([name]) => name));
    report.warn(["bgp", "nodeMesh"], `is off, and nothing here peers with ${who}. Add peers, or set it to true.`);
  }
}

export function checkBgp(args: CalicoNetworkArgs, spec: CalicoSpec, report: Report): void {
  checkBackend(args, spec, report);
  checkPeers(spec, report);
  checkPeerClashes(spec, report);
  checkRoutes(spec, report);
  checkTopology(spec, report);
}

/** Upstream's CRDs declare an AS number as int32, which Kubernetes enforces from 1.36. */
export function warnOfLargeAsNumbers(spec: CalicoSpec, report: Report): void {
  if (spec.etcd || spec.crds.source === "compact") return;
  const cure = "Use CRDs whose asNumber is not int32, such as the compact ones.";
  const cluster = { path: ["bgp"], peer: { asNumber: spec.bgp.asNumber, localAsNumber: undefined } };
  for (const { path, peer } of [cluster, ...declaredPeers(spec)]) {
    for (const key of (["asNumber", "localAsNumber"] as const).filter((key) => (peer[key] ?? 0) >= 2 ** 31)) {
      report.warn([...path, key], `is above 2147483647, which upstream's CRDs refuse from Kubernetes 1.36. ${cure}`);
    }
  }
}
