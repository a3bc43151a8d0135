import { overlaps, parseCidr, specialUse } from "../../core/addresses";
import { duplicates } from "../../core/records";
import type { Report } from "../../core/report";
import type { ContivNetworkArgs } from "../args";
import type { ContivSpec } from "../spec";

/** Whether text such as `v3.6.1` names a release older than `major.minor`. Undefined if it names none. */
function isBefore(version: string, major: number, minor: number): boolean | undefined {
  const [, first, second] = (/^v?(\d+)\.(\d+)/.exec(version) ?? []).map(Number);
  if (first === undefined || second === undefined) return undefined;
  return first < major || (first === major && second < minor);
}

export function checkEndOfLife({ acceptEndOfLife }: ContivNetworkArgs, spec: ContivSpec, report: Report): void {
  if (!acceptEndOfLife && report.isSound("acceptEndOfLife")) {
    report.problem(
      ["acceptEndOfLife"],
      "must be true. Contiv was last released in 2018 and gets no security fixes. Set it, or use CalicoNetwork.",
    );
  }
  if (isBefore(/:([^:/@]+)(@|$)/.exec(spec.images.etcd)?.[1] ?? "", 3, 6) === false) {
    report.problem(["images", "etcd"], "has no v2 API, the only one that Contiv speaks. Use etcd 3.5 or older.");
  }
  if (spec.ownBuild) return;
  if (isBefore(spec.version, 1, 2)) {
    report.problem(["version"], `"${spec.version}" takes other settings than Contiv 1.2 does. Use 1.2.1.`);
  }
  const cure = "Set images.netplugin to a build of Contiv's master branch, which has the fix.";
  if (spec.containerRuntime === undefined) {
    report.warn(["containerRuntime"], `is not set, and a host with containerd or CRI-O will be refused. ${cure}`);
  } else if (spec.containerRuntime !== "docker") {
    report.problem(
      ["containerRuntime"],
      `no release of Contiv gives a pod a network under ${spec.containerRuntime}. ${cure}`,
    );
  }
}

function checkModes({ forwardMode, netMode, vlanInterface }: ContivSpec, report: Report): void {
  if (forwardMode === "bridge" && netMode === "vxlan" && report.isSound("netMode")) {
    report.problem(["forwardMode"], '"bridge" with VXLAN stops netmaster at start. Use "routing", or netMode "vlan".');
  }
  if (netMode === "vlan" && vlanInterface === undefined && report.isSound("vlanInterface")) {
    report.problem(["vlanInterface"], 'is required with netMode "vlan", or netplugin stops at start. Name the uplink.');
  }
}

function checkRanges(spec: ContivSpec, report: Report): void {
  const services = parseCidr(spec.serviceCidr);
  const use = services && specialUse(services);
  if (use) report.problem(["serviceCidr"], `${spec.serviceCidr} overlaps ${use}. Choose a private range.`);
  const hostAccess = parseCidr(spec.globals.privateSubnet);
  if (services && hostAccess && overlaps(services, hostAccess)) {
    report.problem(
      ["serviceCidr"],
      `${spec.serviceCidr} overlaps globals.privateSubnet, ${spec.globals.privateSubnet}. Move one of them.`,
    );
  }
}

const takenPorts = [
  { ports: [9001, 9002, 9003, 9004, 9090], by: "Contiv's own RPC" },
  { ports: [6633, 6634, 6635], by: "OpenFlow" },
  { ports: [2379, 2380], by: "the cluster's own etcd" },
  { ports: [10250], by: "kubelet" },
];

function checkPorts(spec: ContivSpec, report: Report): void {
  // VXLAN is UDP, and clashes with none of these.
  const { vxlan, apiProxy, ...always } = spec.ports;
  const listeners = Object.entries(spec.apiProxy ? { ...always, apiProxy } : always);
  for (const [[first, port], ...others] of duplicates(listeners, ([, port]) => port)) {
    for (const [key] of others) report.problem(["ports", key], `${port} is also ports.${first}. Give each its own.`);
  }
  for (const [key, port] of listeners) {
    const by = port === spec.apiServerPort ? "the API server" : takenPorts.find((t) => t.ports.includes(port))?.by;
    if (by) report.problem(["ports", key], `${port} is taken by ${by}. Choose another.`);
  }
  if (spec.apiServerPort === 443) {
    report.warn(
      ["apiServer", "port"],
      "443 is usually a load balancer's, but netplugin sends the kubernetes Service to this port on the API servers " +
        "themselves. Give the port that they listen on, usually 6443.",
    );
  }
}

const isWithin = (path: string, folder: string): boolean => `${path}/`.startsWith(`${folder}/`);

function checkDirectories({ etcd }: ContivSpec, report: Report): void {
  for (const key of ["configDir", "dataDir"] as const) {
    if (report.isSound("etcd", key) && !etcd[key].includes("contiv")) {
      report.problem(
        ["etcd", key],
        `"${etcd[key]}" may hold other files, and its mode will change. Give a folder with "contiv" in its path.`,
      );
    }
  }
  const removed = [etcd.configDir, "/etc/contiv", "/var/contiv", "/run/contiv"].find((folder) =>
    isWithin(etcd.dataDir, folder),
  );
  if (removed) {
    report.problem(["etcd", "dataDir"], `"${etcd.dataDir}" is in ${removed}, which a destroy removes. Move it out.`);
  }
}

export function checkSettings(spec: ContivSpec, report: Report): void {
  checkModes(spec, report);
  checkRanges(spec, report);
  checkPorts(spec, report);
  checkDirectories(spec, report);
}
