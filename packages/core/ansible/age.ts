// Which Kubespray has set the cluster up, and so whose defaults hold where the inventory is silent.
import { textOf } from "../records";
import type { Checkout } from "./inventory";
import type { Cluster } from "./kubespray";
import { newestRelease, oldestRelease, type Span, spanOfKubernetes } from "./releases";
import { nameSigns, type Sign, signsOf, versionSign } from "./signs";

export interface Candidate {
  readonly release: number;
  /** Its defaults beat those of the release. */
  readonly checkout?: Checkout;
}

export interface Age {
  /** One, or the older and the newer of two that the signs leave open. */
  readonly candidates: readonly [Candidate] | readonly [Candidate, Candidate];
  /** A clause that names the signs. */
  readonly why: string;
}

function describeSpan({ from, to }: Span): string {
  if (from === to) return `2.${from}`;
  if (to === newestRelease) return `2.${from} or later`;
  return from === oldestRelease ? `2.${to} or earlier` : `2.${from} to 2.${to}`;
}

const within = ({ from, to }: Span, release: number): number => Math.min(Math.max(release, from), to);

const pointsTo = ({ name }: Sign, release: number): Age => ({
  candidates: [{ release }],
  why: `${name} points to Kubespray 2.${release}${release === oldestRelease ? " or earlier" : ""}`,
});

function ageBySigns(signs: readonly Sign[]): Age {
  const [first] = signs;
  if (!first)
    return {
      candidates: [{ release: newestRelease }],
      why: "nothing shows which Kubespray the inventory is for, and the newest is taken",
    };
  const newest = signs.reduce((best, sign) => (sign.from > best.from ? sign : best));
  const oldest = signs.reduce((best, sign) => (sign.to < best.to ? sign : best));
  const likelyOf = (sign: Sign) => (sign.likely ?? [sign.to]).map((release) => within(sign, release));
  if (newest.from > oldest.to) {
    return {
      candidates: [{ release: Math.min(...likelyOf(oldest)) }, { release: Math.max(...likelyOf(newest)) }],
      why: `${oldest.name} fits Kubespray ${describeSpan(oldest)}, but ${newest.name} fits ${describeSpan(newest)}`,
    };
  }

  const common = { from: newest.from, to: oldest.to };
  if (!first.likely) {
    if (common.to < newestRelease) return pointsTo(oldest, common.to);
    return {
      candidates: [{ release: common.to }],
      why: `${newest.name} fits Kubespray ${describeSpan(newest)}, and the newest is taken`,
    };
  }
  const likely = likelyOf(first);
  const [from, to] = [within(common, Math.min(...likely)), within(common, Math.max(...likely))];
  if (from < to)
    return {
      candidates: [{ release: from }, { release: to }],
      why: `${first.name} fits Kubespray 2.${from} and 2.${to}`,
    };
  if (likely.includes(from)) return pointsTo(first, from);
  return pointsTo({ ...first, name: `${first.name} with ${(from === newest.from ? newest : oldest).name}` }, from);
}

/** A checkout may have been pulled since it last ran, so it has to fit `kube_version`, or else the inventory's names. */
function ageByCheckout(checkout: Checkout, cluster: Cluster): Age {
  // Since 2.28, its default is a template.
  const likely = spanOfKubernetes(textOf(checkout.defaults.kube_version) ?? "")?.likely ?? [28, newestRelease];
  const [from, to] = [Math.min(...likely), Math.max(...likely)];
  const own = { release: from, checkout };
  const name = `the Kubespray checkout in ${checkout.folder}`;
  const sign = versionSign(cluster, "kube_version") ?? nameSigns(cluster, from).find((named) => named.to < from);
  if (!sign || (sign.from <= to + 1 && sign.to >= from))
    return { candidates: [own], why: `the inventory belongs to ${name}` };
  const other = { release: Math.max(...(sign.likely ?? [sign.to])) };
  return {
    candidates: other.release < from ? [other, own] : [own, other],
    why: `${sign.name} fits Kubespray ${describeSpan(sign)}, but ${name} does not`,
  };
}

export function ageOf(cluster: Cluster): Age {
  const { kubespray: release, inventory } = cluster.context;
  if (release !== undefined) return { candidates: [{ release }], why: `--kubespray names Kubespray 2.${release}` };
  if (inventory.checkout) return ageByCheckout(inventory.checkout, cluster);
  return ageBySigns(signsOf(cluster));
}
