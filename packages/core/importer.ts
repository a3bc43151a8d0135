// How `podnet import` turns Kubernetes objects into a component's args.
import type { z } from "zod";
import { formatPath } from "./report";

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

/** The objects of an import, and all that it has to tell of them. */
export class Manifests {
  readonly problems: string[] = [];
  readonly leftOut: string[] = [];
  readonly assumed: string[] = [];
  private readonly unread: Set<Manifest>;

  constructor(private readonly all: readonly Manifest[]) {
    this.unread = new Set(all);
  }

  /** Those that no importer has taken. */
  get rest(): Manifest[] {
    return [...this.unread];
  }

  take(group: string, kind: string, isWanted: (manifest: Manifest) => boolean = () => true): Manifest[] {
    const taken = this.all.filter((one) => one.group === group && one.kind === kind && isWanted(one));
    for (const manifest of taken) this.unread.delete(manifest);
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
