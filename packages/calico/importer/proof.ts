// Plans a draft and compares each planned object with its original. What would not come out the same is taken out.
import type { Manifests } from "../../core/importer";
import { groupBy, lookUp, sortedEntries, textOf, withoutUndefined } from "../../core/records";
import { type Finding, formatFinding, formatPath } from "../../core/report";
import type { Change } from "../../core/shape";
import type { CalicoNetworkArgs } from "../args";
import { planFromSpec } from "../plan";
import { policyEntry } from "../plan/policies";
import { checkCalico } from "../rules";
import type { CalicoSpec } from "../spec";
import { differingFields } from "./meaning";
import { type LeaveOut, type Part, treeOf } from "./parts";
import { type Fields, isPolicy, type Source } from "./sources";

type Named = Pick<Source, "kind" | "name" | "namespace">;

export const idOf = ({ kind, namespace = "", name }: Named): string => `${kind}/${namespace}/${name}`;

/** The specs that the component would write, by `idOf`. */
function plannedSpecs(spec: CalicoSpec): Map<string, Fields> {
  // The order in which policies are written compares each with every other, and does not matter here.
  const plan = planFromSpec({ ...spec, policies: undefined });
  const objects: ((Named & { spec: object }) | undefined)[] = [
    ...[plan.pools, plan.filters, plan.peers, plan.reservations, plan.tiers, plan.networkSets].flat(),
    ...[plan.bgpConfiguration, plan.felixConfiguration, plan.ipamConfig],
    ...Object.values(spec.policies ?? {}).map((policy) => policyEntry(policy, spec)),
    ...sortedEntries(spec.nodes).map(([name, { asNumber, routeReflectorClusterId, labels }]) => {
      const own = Object.keys(labels).length > 0 ? labels : undefined;
      return { kind: "Node", name, spec: withoutUndefined({ asNumber, routeReflectorClusterId, labels: own }) };
    }),
  ];
  return new Map(objects.flatMap((object) => (object ? [[idOf(object), { ...object.spec }]] : [])));
}

/** Of the other kinds the component patches single fields, so one that the args lack stays as it is. */
const isTakenWhole = (kind: string): boolean => isPolicy(kind) || /^Tier$|Set$|Reservation$/.test(kind);

function whyUnwritten(field: string): string {
  if (!/password$/i.test(field)) return `spec.${field}: no arg stands for it.`;
  return `spec.${field}: the args take the password itself, and not a Secret's name.`;
}

function whyChanged(field: string, was: unknown, planned: unknown): string {
  const [before, after] = [was ?? "unset", planned].map(textOf);
  if (before === undefined || after === undefined) return `spec.${field}: the args cannot say the same.`;
  return `spec.${field}: is ${before}, and the args would make it ${after}.`;
}

function whyUnplanned({ kind, name }: Source): string {
  if (!isPolicy(kind)) return "it depends on what is left out.";
  return `with Calico 3.31 the args would write default.${name}. Apply it again with calicoctl, and delete this one.`;
}

/** The parts of a draft, and what has become of each source. */
export class Proof {
  /** The fields that are listed as left out. A source that is left out as a whole has `undefined` among them. */
  private readonly listed = new Map<Source, Set<string | undefined>>();

  constructor(private readonly manifests: Manifests) {}

  readonly leaveOut: LeaveOut = (source, reason, field) => {
    if (this.isLeftOut({ source, field })) return;
    this.listed.set(source, (this.listed.get(source) ?? new Set()).add(field));
    this.manifests.leaveOut(source.manifest, field === undefined ? reason : `only ${reason}`);
  };

  /**
   * The parts that pass the component's checks and give their originals. One part may depend on another, so it goes on
   * until none has to go.
   * @param base The args that belong to no part.
   */
  sift(base: readonly Change[], sources: readonly Source[], drafted: readonly Part[]): Part[] {
    for (let parts = [...drafted]; ;) {
      const { report, spec } = checkCalico(
        treeOf([...base, ...parts.flatMap(({ args }) => args)]) as CalicoNetworkArgs,
      );
      const planned = spec && plannedSpecs(spec);
      if (planned) this.compare(parts, planned);
      else this.blame(parts, report.problems);
      const kept = parts.filter((part) => !this.isLeftOut(part));
      if (kept.length < parts.length) parts = kept;
      else if (planned) {
        for (const source of sources) this.listUnwritten(source, planned.get(idOf(source)));
        return parts;
      } else {
        for (const problem of report.problems) this.manifests.problems.push(`calico.${formatFinding(problem)}`);
        return [];
      }
    }
  }

  private isLeftOut({ source, field }: Omit<Part, "args">): boolean {
    const fields = this.listed.get(source);
    return fields !== undefined && (fields.has(undefined) || fields.has(field));
  }

  private blame(parts: readonly Part[], problems: readonly Finding[]): void {
    const owners = new Map<string, Part[]>();
    for (const part of parts) {
      // A fault in a node's name is that of all its parts.
      const paths = part.args.flatMap(([path]) => (path[0] === "nodes" ? [path, path.slice(0, 2)] : [path]));
      for (const path of paths.map(formatPath)) {
        if (!owners.has(path)) owners.set(path, []);
        owners.get(path)?.push(part);
      }
    }
    for (const problem of problems) {
      const { path } = problem;
      const around = [...path.matchAll(/[.[]|$/g)].map(({ index }) => path.slice(0, index));
      const place = around.findLast((prefix) => owners.has(prefix));
      for (const { source, field } of owners.get(place ?? "") ?? [])
        this.leaveOut(source, `${field ?? "it"} would fail a check of the args. ${formatFinding(problem)}`, field);
    }
  }

  private compare(parts: readonly Part[], planned: ReadonlyMap<string, Fields>): void {
    for (const own of groupBy(parts, ({ source }) => idOf(source))) {
      const [{ source }] = own;
      const spec = planned.get(idOf(source));
      if (!spec) this.leaveOut(source, whyUnplanned(source));
      for (const field of spec ? differingFields(source.kind, source.spec, spec) : []) {
        const value = lookUp(spec, field);
        if (value !== undefined) {
          const part = own.find((one) => one.field === field);
          this.leaveOut(source, whyChanged(field, lookUp(source.spec, field), value), part?.field);
        } else if (isTakenWhole(source.kind)) this.leaveOut(source, whyUnwritten(field));
      }
    }
  }

  private listUnwritten(source: Source, planned: Fields | undefined): void {
    if (this.isLeftOut({ source })) return;
    const fields = differingFields(source.kind, source.spec, planned ?? {});
    for (const field of fields) this.leaveOut(source, whyUnwritten(field), field);
    if (!planned && !this.listed.has(source)) this.leaveOut(source, "sets nothing.");
  }
}
