// The owner mark, as this machine's own sh keeps it in a temporary folder.
import { spawnSync } from "node:child_process";
import { existsSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import * as fc from "fast-check";
import { afterEach, beforeEach, describe, expect, it } from "vitest";
import { answerIn, hostScript, ownerFiles, loader, stepInput, type Verb } from "../../../packages/core/scripts";
import { linuxRoot, skipped } from "../../support/skip";

interface Resource {
  readonly owner: string;
  /** Its id and its place. */
  readonly claim: string;
  readonly other_owners?: "refuse" | "replace" | "share";
}

describe.skipIf(skipped("the owner mark", linuxRoot))("the owner mark", () => {
  const library = hostScript(ownerFiles.toClean);
  const a: Resource = { owner: "shop/prod/pods/a", claim: "id1 place1" };
  const renamed: Resource = { owner: "shop/prod/pods/b", claim: "id2 place2" };
  const moved: Resource = { ...a, claim: "id3 place3" };
  const stranger: Resource = { owner: "shop/test/pods/a", claim: "id4 place4" };
  let mark: string;

  beforeEach(() => {
    mark = join(mkdtempSync(join(tmpdir(), "podnet-owner-")), "owner");
  });
  afterEach(() => rmSync(join(mark, ".."), { recursive: true }));

  function run(resource: Resource, verb: Verb, code: string): string {
    const variables = { node: "n", owner_mark: mark, other_owners: "refuse", ...resource };
    const input = stepInput(() => `${library()}\n${code}`, 60, variables);
    const { stdout, stderr } = spawnSync("sh", ["-c", loader(verb)], { input, encoding: "utf8" });
    return answerIn(stdout) ?? stderr;
  }
  const cleanup = (resource: Resource, verb: Verb) => run(resource, verb, "keep_claims; echo cleaned; unmark");
  const create = (resource: Resource) => expect(cleanup(resource, "create")).toBe("");
  const update = (resource: Resource) => expect(cleanup(resource, "update")).toBe("");
  const cleans = (resource: Resource) => cleanup(resource, "delete") === "cleaned";
  const leaveFormat1 = ({ owner }: Resource) => writeFileSync(mark, `${owner}\n`);

  it("lets exactly the last delete clean, whatever was replaced, renamed or moved before", () => {
    const histories = fc.array(fc.tuple(fc.boolean(), fc.nat()), { minLength: 4, maxLength: 8 });
    for (const history of fc.sample(histories, { seed: 14, numRuns: 12 })) {
      const inState: Resource[] = [];
      const remove = (at: number) => expect(inState.splice(at, 1).map(cleans)).toEqual([inState.length === 0]);
      for (const [isCreate, choice] of history) {
        const resource = [a, renamed, moved][choice % 3] ?? a;
        if (isCreate || inState.length === 0) {
          create(resource);
          inState.push(resource);
        } else remove(choice % inState.length);
      }
      while (inState.length > 0) remove(0);
      expect(existsSync(mark)).toBe(false);
    }
  });

  it("keeps the last claim until the cleanup has passed", () => {
    create(a);
    expect(run(a, "delete", "keep_claims; fail the disk is full")).toContain("the disk is full");
    expect(cleans(a)).toBe(true);
  });

  it("counts no update, and follows a resource to its new name", () => {
    const aliased = { owner: "store/live/net/a", claim: "id1 elsewhere" };
    create(a);
    update(a);
    expect(run(aliased, "update", "refuse_other_owner; refuse_move; echo known")).toBe("known");
    update(aliased);
    expect(cleans(aliased)).toBe(true);
  });

  it("forgets a claim whose resource left the state and was made again", () => {
    const again = { ...a, claim: "id5 place1" };
    create(a);
    create(again);
    expect(cleans(again)).toBe(true);
  });

  it("refuses another stack, naming the owner, and gives it nothing to clean", () => {
    create(a);
    expect(cleanup(stranger, "create")).toContain("this host belongs to shop/prod/pods,");
    expect([cleans(stranger), cleans(a)]).toEqual([false, true]);
  });

  it("passes to a stack that takes over, but only once that works on the host", () => {
    const heir = { ...stranger, other_owners: "replace" } as const;
    create(a);
    create(heir);
    expect(cleans(heir)).toBe(false);
    create(heir);
    run(heir, "create", "take_host");
    expect([cleans(a), cleans(heir)]).toEqual([false, true]);
  });

  it("lets each of those who share the host clean up after itself", () => {
    const sharers = [a, moved, stranger].map((each) => ({ ...each, other_owners: "share" as const }));
    sharers.forEach(create);
    expect(sharers.map(cleans)).toEqual([false, true, true]);
  });

  it("tells a component under a new parent from a renamed node", () => {
    create(a);
    expect(run(moved, "create", "refuse_move")).toContain("aliases");
    expect(run(renamed, "create", "refuse_move")).toBe("");
  });

  it("takes names as text", () => {
    const odd = { owner: `shop/prod/it's "a" $(b) \\n & c/d/a`, claim: "id1 place1" };
    create(odd);
    expect(run(stranger, "create", "other_owner")).toBe(`shop/prod/it's "a" $(b) \\n & c/d`);
    expect(cleans(odd)).toBe(true);
  });

  describe("of format 1", () => {
    it("keeps other stacks out, and becomes the claim of its resource", () => {
      leaveFormat1(a);
      expect(cleanup(stranger, "create")).toContain("belongs to shop/prod/pods,");
      update(a);
      expect(cleans(a)).toBe(true);
    });

    it("stops matching for that format's cleanup while a successor is there, and matches again if that goes", () => {
      leaveFormat1(a);
      create(moved);
      expect(readFileSync(mark, "utf8")).not.toBe(`${a.owner}\n`);
      expect(cleans(moved)).toBe(false);
      expect(readFileSync(mark, "utf8")).toBe(`${a.owner}\n`);
    });

    it("gives way once the successor works on the host", () => {
      leaveFormat1(a);
      create(renamed);
      run(renamed, "create", "take_host");
      expect(cleans(renamed)).toBe(true);
    });
  });
});
