import { InputError } from "../input-error";
import { formatPath, listWords, type Path } from "../report";
import type { Inventory } from "./inventory";

/** Where a value came from. */
export interface Origin {
  readonly path: Path;
  /** Set if the value is one node's own. */
  readonly host?: string;
  /** The inventory does not set it, so any value is a default. */
  readonly isUnset?: boolean;
}

export interface Remark {
  readonly origin: Origin;
  readonly message: string;
}

/** 5,000 nodes may each have 20 variables that are left out. */
const maxRemarks = 100_000;

const keyOf = ({ path, host }: Origin): string => JSON.stringify([path, host]);

/** What is said of variables. The same thing about several hosts is one line. */
class Remarks {
  private readonly entries = new Map<string, { path: Path; message: string; hosts: Set<string> }>();
  private readonly subjects = new Map<string, Remark>();

  constructor(private readonly locate: Inventory["locate"]) {}

  add(origin: Origin, message: string): void {
    const { path, host } = origin;
    const key = JSON.stringify([path, message]);
    const entry = this.entries.get(key) ?? { path, message, hosts: new Set() };
    this.entries.set(key, entry);
    if (!this.has(origin)) this.subjects.set(keyOf(origin), { origin, message });
    if (this.subjects.size > maxRemarks)
      throw new InputError(
        "More than 100,000 variables cannot be carried over, which is the limit. Remove those that are unused.",
      );
    if (host) entry.hosts.add(host);
  }

  has(origin: Origin): boolean {
    return this.subjects.has(keyOf(origin));
  }

  /** The first remark about each variable. */
  get all(): Remark[] {
    return [...this.subjects.values()];
  }

  lines(): string[] {
    return [...this.entries.values()].map(({ path, message, hosts }) => {
      const names = [...hosts];
      const whose = names.length > 0 ? ` of ${listWords(names, "and", 3)}` : "";
      return `${this.locate(path, names[0])}: ${formatPath(path)}${whose}: ${message}`;
    });
  }
}

/** What an import has read, left out and refused, so that nothing is dropped silently. */
export class Journal {
  readonly problems: Remarks;
  readonly leftOut: Remarks;
  /** What was assumed or changed. */
  readonly notes = new Set<string>();
  private readonly read = new Map<string, "whole" | "partly">();
  private readonly givenUp: ReadonlySet<string>;

  /** @param givenUp Variables that an earlier draft has failed on. They now count as not set. */
  constructor(locate: Inventory["locate"], givenUp: readonly Remark[] = []) {
    this.problems = new Remarks(locate);
    this.leftOut = new Remarks(locate);
    this.givenUp = new Set(givenUp.map(({ origin }) => keyOf(origin)));
    for (const { origin, message } of givenUp) this.leftOut.add(origin, message);
  }

  hasGivenUp(origin: Origin): boolean {
    return this.givenUp.size > 0 && this.givenUp.has(keyOf(origin));
  }

  markRead(path: Path, extent: "whole" | "partly"): void {
    if (path.length === 0) return;
    const key = JSON.stringify(path.map(String));
    if (this.read.get(key) !== "whole") this.read.set(key, extent);
    this.markRead(path.slice(0, -1), "partly");
  }

  extentRead(path: Path): "whole" | "partly" | undefined {
    return this.read.get(JSON.stringify(path.map(String)));
  }
}
