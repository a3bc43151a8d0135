import { afterAll, afterEach, expect } from "vitest";
import type { Site, Subject } from "./site";

const hosts = ["a", "b"];

/**
 * Hands one site from test to test, since booting and deploying take most of the time. Each test asks for the state
 * that it starts from, and so can also run alone. One that passes must end with the site's config deployed.
 */
export class SharedSite<S extends Site = Site> {
  private site?: S;

  private constructor(private readonly subject: Subject<S>) {}

  /** Call it in a `describe`. A site goes with that block, or with a test that fails. */
  static of<S extends Site>(subject: Subject<S>): SharedSite<S> {
    const shared = new SharedSite(subject);
    afterEach(({ task }) => (task.result?.state === "fail" ? shared.discard() : undefined));
    afterAll(() => shared.discard());
    return shared;
  }

  /** New hosts, listed as nodes, on which nothing has run yet. */
  async fresh(nodes = hosts): Promise<S> {
    await this.discard();
    const site = (this.site = await this.subject.boot(hosts));
    for (const node of nodes) await site.enlist(node);
    return site;
  }

  /** A working deployment on these hosts, under their own names, with no changes and no options. */
  async deployed(nodes = hosts): Promise<S> {
    if (this.site && isPlain(this.site, nodes)) return this.site;
    const site = this.site ?? (await this.fresh(nodes));
    site.changes = {};
    site.options = {};
    site.nodes.clear();
    for (const node of nodes) await site.enlist(node);
    await site.up();
    expect(await site.faults(), "before the scenario").toEqual([]);
    return site;
  }

  /** For a site that may be broken, or that no `up` leads back from. */
  async discard(): Promise<void> {
    const { site } = this;
    this.site = undefined;
    await site?.dispose();
  }
}

function isPlain({ nodes, changes, options }: Site, wanted: readonly string[]): boolean {
  const listed = [...nodes.keys()].sort();
  return listed.join() === wanted.join() && Object.keys({ ...changes, ...options }).length === 0;
}
