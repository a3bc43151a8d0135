// Compares a calico-node DaemonSet that Kubespray made with the one that is to be patched over it.
import type { Report } from "../../../core/report";
import { derivedFelixSettings, felixSettings, felixVariable } from "../../plan/felix";
import { tunnelOverhead } from "../../spec/mtu";
import type { CalicoSpec } from "../../spec";
import type { FelixSettings } from "../upstream/felix";
import { felixFields } from "../upstream/felix-fields";
import { initContainers, nodeName, nodeVariables } from "../../manifests/node";
import { emptiedValue } from "../../manifests/wiring";
import { isTakenOver, type LiveObject } from "./objects";

interface ConfigMapKey {
  readonly name?: string;
  readonly key: string;
}

interface Variable {
  readonly name: string;
  readonly value?: string;
  readonly valueFrom?: { readonly configMapKeyRef?: ConfigMapKey; readonly fieldRef?: object };
}

interface LiveContainer {
  readonly name: string;
  readonly image?: string;
  readonly env?: readonly Variable[];
  readonly readinessProbe?: { readonly exec?: { readonly command?: readonly string[] } };
}

export type LiveDaemonSet = LiveObject<{
  readonly template: {
    readonly spec: { containers: readonly LiveContainer[]; initContainers?: readonly LiveContainer[] };
  };
}>;

/** What Felix does anyway, among the settings that Kubespray always states. */
const felixDefaults: Readonly<Record<string, unknown>> = {
  chainInsertMode: "Insert",
  healthHost: "localhost",
  iptablesBackend: "Auto",
  kubeNodePortRanges: "30000:32767",
  prometheusGoMetricsEnabled: true,
  prometheusMetricsPort: 9091,
  prometheusProcessMetricsEnabled: true,
  vxlanPort: 4789,
  vxlanVNI: 4096,
};

/** Kubespray still sets the first two, which no longer do anything. Typha's are checked as a whole. */
const needsNoArg = /^FELIX_(IGNORELOOSERPF$|IPTABLESLOCKTIMEOUTSECS$|TYPHA)/;

/** Variables that would beat the FelixConfiguration or a Node's AS number, or stop a node that may make no pool. */
const wouldWin = (name: string): boolean => /^(FELIX_|CALICO_IPV[46]POOL_CIDR$|AS$)/.test(name);

const sameText = (a: unknown, b: unknown): boolean => String(a).toLowerCase() === String(b).toLowerCase();

const sourceOf = ({ valueFrom }: Variable): string => Object.keys(valueFrom ?? { value: true }).join();

export const agentOf = (live: LiveDaemonSet) =>
  live.spec?.template.spec.containers.find(({ name }) => name === nodeName);

/** Whether a variable of the live calico-node beats this field of the FelixConfiguration. */
export const overrides = (live: LiveDaemonSet, setting: string): boolean =>
  agentOf(live)?.env?.some(({ name, value }) => name === felixVariable(setting) && value && value !== emptiedValue) ??
  false;

/** Where the live installer gets the CNI list from. */
export const cniSourceOf = (live: LiveDaemonSet): ConfigMapKey | undefined =>
  live.spec?.template.spec.initContainers
    ?.flatMap(({ env = [] }) => env)
    .find(({ name }) => name === "CNI_NETWORK_CONFIG")?.valueFrom?.configMapKeyRef;

function checkFelixVariable(
  { name, value = "" }: Variable,
  spec: CalicoSpec,
  stored: FelixSettings,
  report: Report,
): void {
  const setting = Object.keys(felixFields).find((field) => felixVariable(field) === name);
  const found = `the live calico-node has ${name}=${value}`;
  if (setting === undefined) {
    if (!needsNoArg.test(name)) report.warn(["adopt"], `${found}, which no arg stands for. It is emptied.`);
    return;
  }
  const isMtu = setting in tunnelOverhead;
  const wanted = isMtu ? (spec.podMtu ?? 0) : { ...felixDefaults, ...stored, ...felixSettings(spec) }[setting];
  if (sameText(wanted, value)) return;
  if (setting in spec.felix || (isMtu && spec.podMtu !== undefined)) {
    report.warn(["adopt"], `${found}. The args' ${JSON.stringify(wanted)} replaces it.`);
  } else {
    const arg = derivedFelixSettings[setting] ?? `felix.${setting}`;
    report.problem(["adopt"], `${found}, which the args would silently drop. State it with ${arg}.`);
  }
}

/** What must be the same before and after a take-over. */
function checkSetUp({ env = [], image = "", readinessProbe }: LiveContainer, spec: CalicoSpec, report: Report): void {
  const valueOf = (name: string) =>
    env.find((variable) => variable.name === name && (variable.value ?? variable.valueFrom));
  const mustMatch = (path: string[], what: string, isLive: unknown, isWanted: unknown) => {
    if (Boolean(isLive) === Boolean(isWanted)) return;
    const [verb, cure] = isLive ? ["uses", "Set it"] : ["does not use", "Leave it out"];
    report.problem(path, `the live calico-node ${verb} ${what}. ${cure} for the take-over.`);
  };
  mustMatch(["etcd"], "etcd", valueOf("ETCD_ENDPOINTS"), spec.etcd);
  mustMatch(["ipam", "hostLocal"], "host-local", valueOf("USE_POD_CIDR")?.value === "true", spec.ipam?.hostLocal);
  if (valueOf("FELIX_TYPHAK8SSERVICENAME")) {
    mustMatch(["typha"], "Typha", true, spec.typha);
    if (spec.typha) mustMatch(["typha", "tls"], "TLS to Typha", valueOf("FELIX_TYPHACN"), spec.typha.tls);
  }

  for (const [key, name] of [
    ["addressDetection", "IP"],
    ["addressDetectionV6", "IP6"],
  ] as const) {
    if (valueOf(name)?.value !== "autodetect") continue;
    const method = valueOf(`${name}_AUTODETECTION_METHOD`)?.value?.replace(/\s*,\s*/g, ",") ?? "first-found";
    // Kubespray's default finds the same address as ours.
    const isOurDefault = ["can-reach=$(NODEIP)", "kubernetes-internal-ip"].includes(method);
    if (spec[key] === (isOurDefault ? "kubernetes-internal-ip" : method)) continue;
    const cure = isOurDefault ? "Leave this out" : "Set the same";
    report.problem([key], `the live calico-node finds its address by ${method}. ${cure}, or addresses may move.`);
  }
  if (readinessProbe?.exec?.command?.includes("-bird-ready") && spec.backend !== "bird") {
    report.warn(
      ["backend"],
      'the live calico-node runs BGP, which will stop. Set "bird" if it has peers that are not in the args.',
    );
  }
  const [, minor] = /:v?3\.(\d+)\.\d+/.exec(image) ?? [];
  if (Number(minor) < 27 || (Number(minor) > Number(spec.release.slice(2)) && !spec.allowDowngrade)) {
    report.problem(
      ["version"],
      `cannot follow the live ${image}. Take over 3.27 or later, with a version that is no older.`,
    );
  } else if (minor !== undefined && `3.${minor}` !== spec.release && spec.crds.source === "none" && !spec.etcd) {
    const cure = "Set crds.file or crds.url to this version's, unless something else upgrades them.";
    report.warn(["crds"], `stay those of 3.${minor}, while Calico moves to ${spec.release}. ${cure}`);
  }
}

/**
 * Reports what a take-over would change unseen, and returns the leftover variables that the patch must empty.
 *
 * @param stored The live FelixConfiguration, whose fields come into force as those variables go.
 */
export function checkAdoptedDaemonSet(
  live: LiveDaemonSet,
  spec: CalicoSpec,
  stored: FelixSettings,
  report: Report,
): string[] {
  const pod = live.spec?.template.spec;
  const container = agentOf(live);
  if (!container) {
    report.problem(["adopt"], `the live DaemonSet has no container ${nodeName}. Only Kubespray's can be taken over.`);
    return [];
  }
  const isFirst = !isTakenOver(live);
  if (isFirst) checkSetUp(container, spec, report);

  // Only the names and the kinds of source matter here.
  const wiring = {
    configMap: "",
    apiServerHost: spec.apiServer && "",
    typhaSecrets: spec.typha?.tls && { server: "", client: "" },
  };
  const ours = new Map((nodeVariables(spec, wiring) as Variable[]).map((variable) => [variable.name, variable]));
  const emptied: string[] = [];
  for (const variable of container.env ?? []) {
    const { name, value, valueFrom } = variable;
    const own = ours.get(name);
    if (name === "FELIX_TYPHAK8SSERVICENAME" && !own && valueFrom) continue;
    if (own ? (value ?? valueFrom) && sourceOf(own) !== sourceOf(variable) : wouldWin(name) && valueFrom) {
      const cure = `Move it into the args, and run \`kubectl -n ${spec.namespace} set env daemonset/${nodeName} ${name}-\`.`;
      report.problem(["adopt"], `the live calico-node sets ${name} in a way that a patch cannot undo. ${cure}`);
    } else if (wouldWin(name)) {
      if (value && value !== emptiedValue && (isFirst || !own)) checkFelixVariable(variable, spec, stored, report);
      if (!own) emptied.push(name);
    }
  }

  const known = initContainers(spec, wiring).map(({ name }) => name);
  for (const { name } of (pod?.initContainers ?? []).filter((init) => !known.includes(init.name))) {
    report.warn(
      ["adopt"],
      `the live calico-node has the init container ${name}, which keeps its image. Remove it by hand.`,
    );
  }
  return emptied.sort();
}
