import { describe, expect, it } from "vitest";
import { calico, mesh, withNodeA } from "../../support/summaries";
import { podnetDiff, preview, step } from "./previews";

const harmless = step(calico(), calico({ verify: false }));
const disruptive = step(mesh(), mesh(withNodeA({ index: 10 })));
const both = preview(harmless, disruptive);

describe("podnet diff", () => {
  it.each([
    ["nothing", preview(step(mesh(), mesh(), "same")), [0, 0, 0], /^The network does not change\.\n$/],
    ["a harmless change", preview(harmless), [0, 0, 2], /1 change to the network; no interruption is expected/],
    ["a disruptive one", both, [0, 2, 2], /Disruptive: Its pods must be restarted\.\n\n2 changes .* 1 may interrupt/],
  ])("reports %s whatever its exit status", async (_, content, statuses, report) => {
    const results = [];
    for (const options of [[], ["--fail-on", "disruptive"], ["--fail-on", "any"]]) {
      results.push(await podnetDiff(content, ...options));
    }
    expect(results.map(({ status }) => status)).toEqual(statuses);
    for (const { out } of results) expect(out).toMatch(report);
  });

  it.each([
    ["steps in another order", preview(disruptive, harmless)],
    ["CRLF", both.replaceAll("\n", "\r\n")],
    ["a byte order mark", `\uFEFF${both}`],
    ["PowerShell's UTF-16", Buffer.from(`\uFEFF${both}`, "utf16le")],
  ])("prints the same for %s", async (_, content) => {
    expect(await podnetDiff(content)).toEqual(await podnetDiff(both));
  });

  it.each([
    ["nothing", "", /not a whole preview/],
    ["half a preview", both.slice(0, 500), /not a whole preview/],
    ["a preview with no summary", JSON.stringify({ steps: [] }), /not a whole preview/],
    ["a stack export", JSON.stringify({ version: 3, deployment: {} }), /not a whole preview/],
    ["other text, without quoting it", "password: hunter2", /^[^:]*preview\.json: is not a whole preview\. [^:]*$/],
    ["a step that it does not know", preview(step(mesh(), mesh(), "migrate")), /unknown kind "migrate"/],
    ["a failed preview", JSON.stringify({ diagnostics: [{ severity: "error" }], changeSummary: {} }), /that failed/],
  ])("refuses %s", async (_, content, cause) => {
    const { status, out, err } = await podnetDiff(content, "--fail-on", "disruptive");
    expect({ status, out }).toEqual({ status: 1, out: "" });
    expect(err).toMatch(cause);
  });

  it("keeps names inside the Markdown's one code block, and control characters out", async () => {
    const name = "x\n```\n@team <img src=x> \u001b[2J";
    const [before, after] = [calico({}, name), calico({ felix: { logPrefix: name } }, name)];
    const { out } = await podnetDiff(preview(step(before, after)), "--format", "markdown");
    const [head = "", block = "", ...rest] = out.split(/^ {0,3}```.*\n/m);
    expect(rest).toEqual([""]);
    expect(head).not.toContain("@team");
    expect(block.match(/@team/g)).toHaveLength(2);
    expect(out).not.toContain("\u001b");
  });

  it("cuts long Markdown to the size of a comment, and keeps what is disruptive", async () => {
    const nodes = Object.fromEntries(Array.from({ length: 1000 }, (_, number) => [`${"n".repeat(60)}${number}`, {}]));
    const { out } = await podnetDiff(preview(step(calico(), calico({ nodes })), disruptive), "-f", "markdown");
    expect(out.length).toBeLessThan(65_536);
    expect(out).toMatch(/1001 changes[^]*! Node a: index[^]*Cut short.*\n```\n$/);
  });
});
