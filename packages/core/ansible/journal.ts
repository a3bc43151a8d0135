import { formatPath, listWords, type Path } from "../report";
import type { Inventory } from "./inventory";

/** Where a value came from. */
export interface Origin {
  readonly path: Path;
  /** Set if the value is one node's own. */
  readonly host?: string;
}

/** What is said of variables. The same thing about several hosts is one line. */
class Remarks {
  private readonly entries = new Map<string, { path: Path; message: string; hosts: Set<string> }>();
  private readonly subjects = new Set<string>();

  constructor(private readonly locate: Inventory["locate"]) {}

  add({ path, host }: Origin, message: string): void {
    const key = JSON.stringify([path, message]);
    const entry = this.entries.get(key) ?? { path, message, hosts: new Set() };
    this.entries.set(key, entry);
    this.subjects.add(JSON.stringify([path, host]));
    if (host) entry.hosts.add(host);
  }

  has({ path, host }: Origin): boolean {
    return this.subjects.has(JSON.stringify([path, host]));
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

  constructor(locate: Inventory["locate"]) {
    this.problems = new Remarks(locate);
    this.leftOut = new Remarks(locate);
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
