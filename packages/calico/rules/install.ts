// The rules about what is installed, and how.
import { contains, parseAddress, parseCidr } from "../../core/addresses";
import { duplicates, lookUp, sortedEntries } from "../../core/records";
import { listWords, type Path, type Report } from "../../core/report";
import { checkExactlyOne } from "../../core/rules";
import { plainText } from "../../core/shape";
import { suggest } from "../../core/suggest";
import type { CalicoNetworkArgs } from "../args";
import { identityFault } from "./certificates";
import { checkFelix } from "./felix";
import type { CalicoSpec } from "../spec";
import { checkIpamConfig } from "./upstream/ipam";

type Args = CalicoNetworkArgs;

const installOnly = [
  ...["backend", "underlayMtu", "podMtu", "addressDetection", "addressDetectionV6", "typha", "apiServer"],
  ...["cni", "nodeAgent", "images", "maxUnavailable"],
] as (keyof Args)[];

/** calico-node's variables that the component sets, or that would defeat one of its args. */
const reservedVariable =
  /^(FELIX_|ETCD_|CALICO_IPV[46]POOL_|KUBERNETES_SERVICE_|IP6?(_AUTODETECTION_METHOD)?$|(AS|NODENAME|NAMESPACE|NO_DEFAULT_POOLS|DATASTORE_TYPE|USE_POD_CIDR|CALICO_NETWORKING_BACKEND|CALICO_K8S_NODE_REF)$)/i;

function checkNodeWithHost(name: string, spec: CalicoSpec, path: Path, report: Report): void {
  if (!report.isSound(...path) || !report.isSound("nodes", name, "host") || lookUp(spec.nodes, name)?.host) return;
  const hosts = sortedEntries(spec.nodes).filter(([, node]) => node.host);
  const cure =
    hosts.length > 0
      ? suggest(
          name,
          hosts.map(([known]) => known),
        )
      : "Add it to nodes, with its host.";
  report.problem(path, `${JSON.stringify(name)} is not a node with a host. ${cure}`);
}

function checkIdentity(cert: unknown, key: unknown, name: string | undefined, path: Path, report: Report): void {
  const fault = identityFault(plainText(cert) ?? "", plainText(key) ?? "", name);
  if (fault) report.problem(path, fault);
}

function checkTypha({ typha }: Args, spec: CalicoSpec, report: Report): void {
  if (!typha || !spec.typha) return;
  if (spec.etcd)
    report.problem(["typha"], "is for the Kubernetes datastore; etcd bears the watches itself. Leave it out.");
  const { tls } = spec.typha;
  const path = ["typha", "tls"];
  if (!tls) {
    report.warn(path, "is not set, so whoever reaches port 5473 of a node can read all pods and policies. Set it.");
    return;
  }
  checkExactlyOne(typha.tls, ["generateOn", "pem", "secrets"], report.at(...path));
  if (tls.generateOn !== undefined) checkNodeWithHost(tls.generateOn, spec, [...path, "generateOn"], report);
  const pem = typha.tls?.pem;
  checkIdentity(pem?.serverCert, pem?.serverKey, tls.serverName, [...path, "pem", "serverCert"], report);
  checkIdentity(pem?.clientCert, pem?.clientKey, tls.clientName, [...path, "pem", "clientCert"], report);
}

/** Finds what keeps an endpoint from working with the certificates that are given, or not given. */
export function etcdSchemeFault(endpoint: string, spec: CalicoSpec): string | undefined {
  const hasTls = spec.etcd?.tls !== "none";
  if (endpoint.startsWith("https:") === hasTls) return undefined;
  return hasTls
    ? "is plain HTTP, yet a certificate is given. Use https."
    : "needs a certificate. Set etcd.pem or etcd.files.";
}

function checkEtcd(args: Args, spec: CalicoSpec, report: Report): void {
  const { etcd } = args;
  if (!etcd || !spec.etcd) return;
  if (etcd.pem && etcd.files) report.problem(["etcd"], "has pem and files. Set one of them.");
  checkIdentity(etcd.pem?.cert, etcd.pem?.key, undefined, ["etcd", "pem", "cert"], report);
  if (report.isSound("etcd", "pem") && report.isSound("etcd", "files")) {
    for (const [position, endpoint] of etcd.endpoints.entries()) {
      const path = ["etcd", "endpoints", position];
      if (typeof endpoint !== "string" || !report.isSound(...path)) continue;
      const fault = etcdSchemeFault(endpoint, spec);
      if (fault) report.problem(path, `${endpoint} ${fault}`);
      else if (spec.etcd.tls === "none")
        report.warn(path, "is plain HTTP, so any pod can rewrite the network. Use https.");
    }
  }

  const { controlNode } = spec.etcd;
  if (controlNode === "") {
    report.problem(["etcd"], "is written through calicoctl on a host. Give a node that is not offline a host.");
  } else if (lookUp(spec.nodes, controlNode)?.offline) {
    report.problem(["etcd", "controlNode"], `${controlNode} is offline. Choose another, or leave this out.`);
  } else checkNodeWithHost(controlNode, spec, ["etcd", "controlNode"], report);
  for (const [name, node] of etcd.files ? sortedEntries(spec.nodes) : []) {
    if (node.host || !report.isSound("nodes", name, "host")) continue;
    report.problem(["nodes", name, "host"], "is needed to link etcd.files on this node. Set it, or use etcd.pem.");
  }

  if (args.ipam)
    report.problem(["ipam"], "is for the Kubernetes datastore. With etcd, use `calicoctl ipam configure`.");
  if (spec.crds.source !== "none") report.problem(["crds"], "are not used with etcd. Leave them out.");
}

/** Finds what is wrong with the API server's host. */
export function apiServerFault(host: string | undefined, spec: CalicoSpec): string | undefined {
  const address = parseAddress(host);
  const services = parseCidr(address?.family === 6 ? spec.serviceCidrV6 : spec.serviceCidr);
  if (!spec.ebpf || !address || !services || !contains(services, address)) return undefined;
  return "is a service address, which works only once eBPF is up. Give the API server's real address.";
}

function checkDataPlane(args: Args, spec: CalicoSpec, report: Report): void {
  if (spec.ebpf && spec.install && !spec.apiServer && report.isSound("apiServer")) {
    report.problem(["ebpf"], "replaces kube-proxy, so Calico needs the API server's real endpoint. Set apiServer.");
  }
  const host = plainText(args.apiServer?.host);
  const fault = apiServerFault(host, spec);
  if (fault) report.problem(["apiServer", "host"], `${host ?? ""} ${fault}`);

  if (spec.ipam) checkIpamConfig(spec.ipam, report.at("ipam").withoutEchoes());
  if (spec.ipam?.hostLocal && !spec.install)
    report.problem(["ipam", "hostLocal"], "has no effect with install: false. Leave it out.");
}

/** calico-node and Typha share each node's network, so a port can serve one of them. */
function checkPorts(spec: CalicoSpec, report: Report): void {
  const felix = (setting: string, port: number) => ({ path: ["felix", setting], port: spec.felix[setting] ?? port });
  const listeners = [
    felix("healthPort", 9099),
    ...(spec.metrics ? [felix("prometheusMetricsPort", 9091)] : []),
    ...(spec.backend === "bird" ? [{ path: ["bgp", "listenPort"], port: spec.bgp.listenPort ?? 179 }] : []),
    ...(spec.metrics && spec.typha ? [{ path: ["typha", "metricsPort"], port: spec.typha.metricsPort }] : []),
    ...(spec.typha ? [5473, 9098].map((port) => ({ path: ["typha"], port })) : []),
  ];
  for (const [first, second] of duplicates(listeners, ({ port }) => Number(port) || undefined)) {
    report.problem(first.path, `port ${Number(first.port)} is also taken by ${second.path.join(".")}. Choose another.`);
  }
}

function checkNodes(args: Args, spec: CalicoSpec, report: Report): void {
  for (const [name, node] of sortedEntries(args.nodes)) {
    const idle = (["hostKey", "ssh", "instanceId"] as const).filter((key) => node[key] !== undefined);
    if (node.host !== undefined || idle.length === 0 || !report.isSound("nodes", name, "host")) continue;
    report.problem(["nodes", name, "host"], `is missing, so ${listWords(idle)} would do nothing. Set it.`);
  }
  const offline = sortedEntries(spec.nodes).flatMap(([name, node]) => (node.offline ? [name] : []));
  if (spec.install && spec.verify && offline.length > 0) {
    const cure = "Watch `kubectl rollout status` yourself, until it is back or deleted.";
    report.warn(["verify"], `cannot wait for calico-node while a node is offline (${listWords(offline)}). ${cure}`);
  }
}

function checkRelease({ release, version, install, crds }: CalicoSpec, report: Report): void {
  if (release !== "3.33") return;
  if (install) {
    const cause = "3.33 merges Calico's images and renames its commands, and this library has no manifests for that.";
    const cure = "Give a release of 3.31 or 3.32, or install it another way and set install: false.";
    report.problem(["version"], `${version} cannot be installed: ${cause} ${cure}`);
  } else if (crds.source === "compact") {
    report.problem(["crds", "compact"], "are those of 3.31 and 3.32. Leave crds out, or give 3.33's as file or url.");
  }
}

export function checkInstall(args: Args, spec: CalicoSpec, report: Report): void {
  checkRelease(spec, report);
  for (const key of spec.install ? [] : installOnly) {
    if (args[key] !== undefined) report.problem([key], "has no effect with install: false. Leave it out.");
  }
  for (const key of ["addressDetection", "addressDetectionV6"] as const) {
    checkExactlyOne(args[key], ["canReach", "interface", "skipInterface", "cidrs", "firstFound"], report.at(key));
  }
  checkExactlyOne(args.crds, ["compact", "file", "url", "none"], report.at("crds"));
  if (args.crds?.sha256 !== undefined && spec.crds.location === undefined) {
    report.problem(["crds", "sha256"], "goes with file or url. Leave it out.");
  }
  for (const name of Object.keys(spec.nodeAgent.env).filter((name) => reservedVariable.test(name))) {
    report.problem(
      ["nodeAgent", "env", name],
      "would override the other args unseen. Use felix, or the arg that sets it.",
    );
  }
  checkTypha(args, spec, report);
  checkEtcd(args, spec, report);
  checkDataPlane(args, spec, report);
  checkFelix(spec, report.at("felix").withoutEchoes());
  checkPorts(spec, report);
  checkNodes(args, spec, report);
}
