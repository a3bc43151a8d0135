import { describe, expect, it } from "vitest";
import { duplicates, entryOf, lookUp, pairsOf, sortedEntries } from "../../../packages/core/records";
import { InvalidArgsError, listWords, Report, specOrThrow } from "../../../packages/core/report";
import { suggest } from "../../../packages/core/suggest";

describe("a report", () => {
  it("becomes one error with every problem, and none of the warnings", () => {
    const report = new Report();
    report.warn(["mtu"], "is risky.");
    expect(report.ok).toBe(true);
    report.problem(["nodes", "a.example.com", "routes", 0], "is wrong.");
    report.problem([], "is empty.");
    const plan = () => specOrThrow("Mesh", { report });
    expect(plan).toThrow(InvalidArgsError);
    expect(plan).toThrow(
      /^Mesh has 2 problems:\n {2}- nodes\["a.example.com"\].routes\[0\]: is wrong.\n {2}- args: is empty.$/,
    );
  });

  it("collects what its views find, each from its own place", () => {
    const report = new Report();
    const peer = report.at("peers").at("tor").withNames({ peerIP: "address" });
    peer.problem(["peerIP"], `is also ${peer.nameOf("peerIP")}.`);
    peer.at("filters").problem(["peerIP"], "has no other name down here.");
    peer.warn([], "is risky.");
    peer.root.warn(["mtu"], "is risky too.");
    expect(report.problems).toEqual([
      { path: "peers.tor.address", message: "is also address." },
      { path: "peers.tor.filters.peerIP", message: "has no other name down here." },
    ]);
    expect(report.warnings.map(({ path }) => path)).toEqual(["peers.tor", "mtu"]);
  });

  it("tells a view what is malformed, and lets it drop the echoes of that", () => {
    const report = new Report();
    report.markMalformed(["pools", "a", "cidr"]);
    const pool = report.at("pools", "a");
    expect([pool.isSound(), pool.isSound("cidr"), pool.at("cidr").isSound(0)]).toEqual([true, false, false]);
    expect([pool.lacks({}, "cidr"), pool.lacks({}, "uses")]).toEqual([false, true]);
    pool.withoutEchoes().at("cidr").problem([], "is an echo.");
    pool.withoutEchoes().problem(["uses"], "is news.");
    expect(report.problems).toEqual([{ path: "pools.a.uses", message: "is news." }]);
  });

  it("lists words, and cuts a long list short", () => {
    const lists = [[], ["a"], ["a", "b", "c"], ["a", "b", "c", "d"]];
    expect(lists.map((words) => listWords(words, "and", 3))).toEqual(["", "a", "a, b and c", "a, b and 2 more"]);
  });

  it.each([
    ["POD-CIDR", 'Did you mean "podCidr"?'],
    ["podCidr6", 'Did you mean "podCidr"?'],
    ["mut", "Use podCidr or ssh."],
  ])("answers the unknown name %s with: %s", (name, cure) => expect(suggest(name, ["podCidr", "ssh"])).toBe(cure));
});

describe("records", () => {
  it("sorts by code point, also the names that JavaScript takes for numbers", () => {
    expect(sortedEntries({ b: 0, a: 0, B: 0, 9: 0, 10: 0 }).map(([name]) => name)).toEqual(["10", "9", "B", "a", "b"]);
  });

  it("finds nothing that every object inherits", () => {
    expect(lookUp({}, "constructor")).toBeUndefined();
    expect(() => entryOf({}, "toString")).toThrow('no entry named "toString"');
  });

  it("groups what shares a key, 0 included, and leaves out what has none", () => {
    const tags: Record<string, number | undefined> = { a: 0, b: 1, c: 0, d: undefined, e: undefined };
    expect(duplicates(Object.keys(tags), (name) => tags[name])).toEqual([["a", "c"]]);
  });

  it("gives each pair once", () => {
    expect([...pairsOf(["a", "b", "c"])].map((pair) => pair.join(""))).toEqual(["ab", "ac", "bc"]);
  });
});
