// Compares all that must fit before a take-over changes anything.
import type { Report } from "../../../core/report";
import type { CalicoPlan } from "../../plan";
import type { CalicoObject } from "../../plan/objects";
import type { CalicoSpec } from "../../spec";
import type { FelixSettings } from "../upstream/felix";
import type { IpPoolSpec } from "../upstream/pool";
import { checkAdoptedDaemonSet, cniSourceOf, type LiveDaemonSet, overrides } from "./daemon-set";
import { checkAdoptedObject, checkAdoptedPool, isTakenOver, type LiveObject } from "./objects";

export interface LiveCalico {
  /** By name. */
  readonly pools: Readonly<Record<string, LiveObject<IpPoolSpec>>>;
  /** By kind. */
  readonly singletons: Readonly<Record<string, LiveObject<FelixSettings>>>;
  readonly agent?: LiveDaemonSet;
  /** The data of the ConfigMap that holds the agent's CNI list. */
  readonly config?: Readonly<Record<string, string>>;
}

/** What an earlier installer left of calico-node. */
export interface Leftovers {
  readonly live: LiveDaemonSet;
  /** The variables that it must lose. */
  readonly emptied: string[];
}

/** Calico's objects that are read first. etcd can only be read from a host, which happens once that is prepared. */
export function objectsToAdopt({ spec, pools, bgpConfiguration, felixConfiguration, ipamConfig }: CalicoPlan) {
  const adopted = <Spec>(objects: (CalicoObject<Spec> | undefined)[]) =>
    objects.flatMap((object) => (object?.adopt && !spec.etcd ? [object] : []));
  return { pools: adopted(pools), singletons: adopted<object>([bgpConfiguration, felixConfiguration, ipamConfig]) };
}

const cniSwitches = {
  allowIpForwarding: "allow_ip_forwarding",
  floatingIps: "floating_ips",
  ipAddrsNoIpam: "ip_addrs_no_ipam",
} as const;

/** The list is searched as text: with its placeholders, it need not be JSON yet. */
function checkCniList(list: string, { cni }: CalicoSpec, report: Report): void {
  const [, name = cni.networkName] = /"name"\s*:\s*"([^"]+)"/.exec(list) ?? [];
  if (name !== cni.networkName) {
    const reason = `running pods' addresses are filed under ${name}`;
    report.problem(["cni", "networkName"], `is ${cni.networkName}, but ${reason}. Set that name.`);
  }
  for (const [arg, key] of Object.entries(cniSwitches)) {
    if (cni[arg as keyof typeof cniSwitches] || !new RegExp(`"${key}"\\s*:\\s*true`).test(list)) continue;
    report.problem(["cni", arg], `the live CNI list has ${key}, which the args would silently drop. Set it to true.`);
  }
}

export function checkTakeOver(plan: CalicoPlan, live: LiveCalico, report: Report): Leftovers {
  const { agent } = live;
  const isFirst = agent !== undefined && !isTakenOver(agent);
  const { pools, singletons } = objectsToAdopt(plan);
  for (const pool of pools) checkAdoptedPool(pool, live.pools[pool.name] ?? {}, report);
  for (const { kind, name, spec } of singletons) {
    // A field that a variable overrides is not in force. The variable is compared instead.
    const isInForce = (field: string) => kind !== "FelixConfiguration" || !agent || !overrides(agent, field);
    const fields = Object.fromEntries(Object.entries(spec).filter(([field]) => isInForce(field)));
    const found = live.singletons[kind] ?? {};
    // The fields that `install: false` may have set before do not count as a take-over.
    checkAdoptedObject({ kind, name, spec: fields }, isFirst ? { spec: found.spec } : found, report);
  }
  if (!agent) return { live: {}, emptied: [] };

  if (isFirst) checkCniList(live.config?.[cniSourceOf(agent)?.key ?? ""] ?? "", plan.spec, report);
  const stored = live.singletons.FelixConfiguration?.spec ?? {};
  return { live: agent, emptied: checkAdoptedDaemonSet(agent, plan.spec, stored, report) };
}
