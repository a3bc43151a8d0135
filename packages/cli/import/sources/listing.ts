// The JSON that `ansible-inventory --list` prints.
import { z } from "zod";
import type { Host } from "../../../core/ansible/inventory";
import { InputError } from "../../../core/input-error";
import { compareText, isRecord, lookUp } from "../../../core/records";
import { formatPath } from "../../../core/report";
import { pathOf, valueAt } from "../../../core/shape";
import { LimitError, mebibyte } from "../../files/text";

/** Each host repeats all of its variables, which is about 10 kB with Kubespray. */
export const maxListingBytes = 32 * mebibyte;

/** Kubernetes allows 5,000 nodes, and an inventory names each in up to four groups. */
export const maxHosts = 20_000;
/** 5,000 nodes may each be in 200 groups. */
const maxMemberships = 1_000_000;

export class NoHostsError extends InputError {}

const vars = z.custom<Record<string, unknown>>(isRecord);
const names = z.array(z.string()).nullish();
const group = z.object({ hosts: names, children: names, vars: vars.nullish() }).nullable();
const listing = z.object({ _meta: z.object({ hostvars: z.record(z.string(), vars) }) }).catchall(group);

type Groups = Record<string, z.infer<typeof group>>;

export const isListing = (value: unknown): boolean => isRecord(value) && "_meta" in value;

/** @param count Told of each group and host that is passed, as groups within groups multiply. */
function membersOf(name: string, groups: Groups, count: (members: number) => void): string[] {
  // A set is iterated as it grows, and takes each group once.
  const family = new Set([name]);
  for (const parent of family) {
    const { children, hosts } = lookUp(groups, parent) ?? {};
    count((children?.length ?? 0) + (hosts?.length ?? 0));
    for (const child of children ?? []) family.add(child);
  }
  return [...family].flatMap((member) => lookUp(groups, member)?.hosts ?? []);
}

export function hostsIn(value: unknown, source: string): Host[] {
  const refuseTooMany = (count: number, what: string) => {
    if (count > maxHosts)
      throw new LimitError(`${source}: has more than 20,000 ${what}, the limit. Leave out what is not this cluster's.`);
  };
  refuseTooMany(Object.keys(value ?? {}).length, "groups");
  refuseTooMany(Object.keys(valueAt(value, ["_meta", "hostvars"]) ?? {}).length, "hosts");
  const { data, error } = listing.safeParse(value);
  if (!data) {
    const at = formatPath(error.issues[0] ? pathOf(error.issues[0]) : []);
    throw new InputError(
      `${source}: ${at} is not as \`ansible-inventory --list\` prints it. Give its output unchanged.`,
    );
  }
  const { _meta, ...groups } = data;
  for (const own of Object.values(_meta.hostvars)) refuseTooMany(Object.keys(own).length, "variables for one host");
  const groupsOf = new Map<string, Map<string, number>>();
  let memberships = 0;
  const count = (members: number) => {
    if ((memberships += members) <= maxMemberships) return;
    throw new LimitError(`${source}: its groups have more than a million members in all, the limit. Nest them less.`);
  };
  for (const [name, members] of Object.entries(groups)) {
    if (Object.keys(members?.vars ?? {}).length > 0) {
      throw new InputError(
        `${source}: the variables of the group ${name} are not merged into its hosts. ` +
          "Run `ansible-inventory --list` without --export, or give the inventory itself.",
      );
    }
    for (const [position, host] of [...new Set(membersOf(name, groups, count))].entries()) {
      groupsOf.set(host, (groupsOf.get(host) ?? new Map<string, number>()).set(name, position));
      refuseTooMany(groupsOf.size, "hosts");
    }
  }
  const hosts = [...new Set([...groupsOf.keys(), ...Object.keys(_meta.hostvars)])].sort(compareText);
  if (hosts.length === 0) {
    throw new NoHostsError(
      `${source}: has no hosts, so Ansible reports no variables. Add the hosts, or give a vars file, and each further one with -e @FILE.`,
    );
  }
  return hosts.map((name) => ({
    name,
    vars: lookUp(_meta.hostvars, name) ?? {},
    groups: groupsOf.get(name) ?? new Map<string, number>(),
  }));
}
