// How `podnet import` turns Kubernetes objects into a component's args.
import { isDeepStrictEqual } from "node:util";
import { z } from "zod";
import { groupBy } from "./records";
import { formatPath } from "./report";
import { valueAt } from "./shape";

/** A Kubernetes object from a user's file. Nothing but its kind has been checked. */
export interface Manifest {
  /** The API group, which is empty for the core kinds. */
  readonly group: string;
  readonly kind: string;
  readonly name: string;
  readonly namespace?: string;
  readonly body: Readonly<Record<string, unknown>>;
  /** Its file, and for YAML its line. */
  readonly place: string;
}

export const describeManifest = ({ place, kind, namespace, name }: Manifest): string =>
  `${place}: ${kind} ${namespace ? `${namespace}/` : ""}${name}`.trimEnd();

/** A field that holds JSON as text. */
export const jsonText = z.string().transform((text, context): unknown => {
  try {
    return JSON.parse(text);
  } catch {
    context.addIssue("not JSON");
    return z.NEVER;
  }
});

/** How many scalars, lists and objects a value is made of. */
export const valuesIn = (value: unknown): number =>
  typeof value === "object" && value !== null
    ? Object.values(value).reduce<number>((sum, inner) => sum + valuesIn(inner), 1)
    : 1;

/** What two copies of one object agree on, even if they were listed at different times. */
function contentOf({ body: { metadata, status, ...rest } }: Manifest): unknown {
  const [labels, annotations] = ["labels", "annotations"].map((key) => valueAt(metadata, [key]) ?? {});
  return { ...rest, labels, annotations, addresses: valueAt(status, ["addresses"]) };
}

/** The objects of an import, and all that it has to tell of them. */
export class Manifests {
  readonly problems: string[] = [];
  readonly leftOut: string[] = [];
  readonly assumed: string[] = [];
  private readonly unread: Set<Manifest>;
  private readonly all: Manifest[] = [];
  /** For an object that is there more than once, a copy that differs. It matters only once an importer takes the object. */
  private readonly rivals = new Map<Manifest, Manifest>();

  constructor(given: readonly Manifest[]) {
    const idOf = ({ group, kind, namespace, name }: Manifest, position: number) =>
      name ? JSON.stringify([group, kind, namespace, name]) : position;
    for (const [[, first], ...copies] of groupBy(given.entries(), ([position, one]) => idOf(one, position))) {
      this.all.push(first);
      const [, rival] = copies.find(([, copy]) => !isDeepStrictEqual(contentOf(copy), contentOf(first))) ?? [];
      if (rival) this.rivals.set(first, rival);
    }
    this.unread = new Set(this.all);
  }

  /** Those that no importer has taken. */
  get rest(): Manifest[] {
    return [...this.unread];
  }

  take(group: string, kind: string, isWanted: (manifest: Manifest) => boolean = () => true): Manifest[] {
    const taken = this.all.filter((one) => one.group === group && one.kind === kind && isWanted(one));
    for (const manifest of taken) {
      const rival = this.unread.delete(manifest) && this.rivals.get(manifest);
      if (rival) this.refuse(rival, `is also at ${manifest.place}, and the two differ. Keep one.`);
    }
    return taken;
  }

  /** The part of an object that the shape names. An object that does not fit is refused. */
  read<Value>(manifest: Manifest, shape: z.ZodType<Value>): Value | undefined {
    const { data, error } = shape.safeParse(manifest.body);
    for (const { path } of error?.issues.slice(0, 1) ?? []) {
      const field = formatPath(path.map((step) => (typeof step === "number" ? step : String(step))));
      this.refuse(manifest, `${field} is not as Kubernetes writes it. Give what kubectl prints.`);
    }
    return data;
  }

  refuse(manifest: Manifest, causeAndCure: string): void {
    this.problems.push(`${describeManifest(manifest)}: ${causeAndCure}`);
  }

  assume(manifest: Manifest, assumption: string): void {
    this.assumed.push(`${describeManifest(manifest)}: ${assumption}`);
  }

  leaveOut(manifest: Manifest, reason: string): void {
    this.leftOut.push(`${describeManifest(manifest)}: ${reason}`);
  }
}

/** What the command line says. */
export interface ImportWishes {
  readonly adopt: boolean;
  readonly rollout?: "steps" | "atomic";
  /** The args that `--set` gives this component, unchecked. They are laid over the draft. */
  readonly given: Readonly<Record<string, unknown>>;
}

export interface Importer {
  /** What kubectl is asked for to get its objects. */
  readonly resources: string;
  /** A draft of the args, or undefined if no object is of its concern. */
  draft(manifests: Manifests, wishes: ImportWishes): object | undefined;
}
