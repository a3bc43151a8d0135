// What core sends to hosts, run by this machine's own sh in a temporary folder.
import { spawnSync } from "node:child_process";
import { createHash } from "node:crypto";
import { mkdtempSync, readdirSync, readFileSync, rmSync, statSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import * as fc from "fast-check";
import { afterEach, beforeEach, describe, expect, it } from "vitest";
import { answerIn, hostScript, loader, type ShellValue, shellQuote, stepInput } from "../../../packages/core/scripts";
import { linuxRoot, skipped } from "../../support/skip";

it("any text reaches a shell as it was", () => {
  const text = fc.string({ unit: fc.constantFrom(...Array.from("'\"\\$`(){}!#;&|*~ \t\n\r%-aü")) });
  const texts = fc.sample(text, { seed: 3, numRuns: 200 });
  const { stdout } = spawnSync("sh", { input: `printf '%s\\0' ${texts.map(shellQuote).join(" ")}`, encoding: "utf8" });
  expect(stdout.split("\0").slice(0, -1)).toEqual(texts);
});

describe.skipIf(skipped("core's host scripts", linuxRoot))("a step", () => {
  const library = hostScript([
    "core/host/packages.sh",
    ...["download", "wait", "cni-configs"].map((name) => `core/host/${name}.sh`),
  ]);
  let folder: string;

  beforeEach(() => {
    folder = mkdtempSync(join(tmpdir(), "podnet-step-"));
  });
  afterEach(() => rmSync(folder, { recursive: true }));

  const inputFor = (code: string, variables: Record<string, ShellValue> = {}, limit = 60) =>
    stepInput(() => `${library()}\n${code}`, limit, { node: "n1", owner: "a", install_packages: false, ...variables });
  function send(input: string, command = loader("create")) {
    const outcome = spawnSync("sh", ["-c", command], { input, cwd: folder, encoding: "utf8" });
    return { ...outcome, answer: answerIn(outcome.stdout) };
  }
  const step = (...args: Parameters<typeof inputFor>) => send(inputFor(...args));
  const contentOf = (name: string) => readFileSync(join(folder, name), "utf8");

  it("gets its variables as text", () => {
    const variables = { a: "it's\n}\n$(echo b)", b: 0, c: false, d: undefined };
    expect(step('printf "%s|" "$a" "$b" "$c" "$d"', variables).answer).toBe(`${variables.a}|0|false||`);
  });

  it("stops at the first failure, and names the node", () => {
    expect(step("false; echo on")).toMatchObject({ status: 1, stdout: "" });
    expect(step("fail it broke.; echo on")).toMatchObject({ status: 1, stdout: "", stderr: "n1: it broke.\n" });
  });

  it("runs nothing if the connection breaks before all has arrived", () => {
    const input = inputFor("touch first\ntouch second");
    expect(send(input.slice(0, input.indexOf("touch second"))).status).not.toBe(0);
    expect(readdirSync(folder)).toEqual([]);
  });

  it("is not eaten by a command that reads its input", () => {
    expect(step("cat\necho end").answer).toBe("end");
  });

  it("is stopped at its time limit", () => {
    expect(step("sleep 60", {}, 0.1).stderr).toContain("stopped after 0.1 s");
  });

  it("writes a file with its mode, and leaves one that is right untouched", () => {
    const inode = () => statSync(join(folder, "a/b")).ino;
    step('put_text "$PWD/a/b" 640 text');
    const first = inode();
    step('put_text "$PWD/a/b" 640 text');
    expect([contentOf("a/b"), statSync(join(folder, "a/b")).mode & 0o777, inode()]).toEqual(["text\n", 0o640, first]);
  });

  it("keeps the old file when a write fails", () => {
    writeFileSync(join(folder, "file"), "old");
    expect(step('trap "" XFSZ; ulimit -f 0; put_text "$PWD/file" 644 new').stderr).toContain("n1: cannot write");
    expect([readdirSync(folder), contentOf("file")]).toEqual([["file"], "old"]);
  });

  it("tells its script what Pulumi is doing", () => {
    expect(send(inputFor('echo "$verb"'), loader("delete")).answer).toBe("delete");
  });

  it("has the same answer whatever the login prints", () => {
    for (const code of ["echo one; printf two", "echo one; echo two; exit 0"]) {
      expect(send(inputFor(code), `printf welcome; ${loader("create")}; printf bye`).answer).toBe("one\ntwo");
    }
    expect(send(inputFor("true"), `printf welcome; ${loader("create")}`).answer).toBe("");
  });

  it.each([
    ["runs another command", "true"],
    ["echoes its input", "cat"],
    ["reads its input first", `cat >/dev/null; ${loader("create")}`],
  ])("has no answer from a login that %s", (_, command) => {
    expect(send(inputFor("echo one"), command)).toMatchObject({ status: 0, answer: undefined });
  });

  it("has no answer if it fails and the login hides that", () => {
    expect(send(inputFor("echo one; false"), `${loader("create")}; true`)).toMatchObject({
      status: 0,
      answer: undefined,
    });
  });

  it("waits until a command is true, but not for ever", () => {
    expect(step("second() { [ -f tried ] || { touch tried; false; }; }; within 60 second").status).toBe(0);
    expect(step("within 0 false").status).toBe(1);
  });

  it("finds the CNI configs that would win, whether or not its own is there", () => {
    const earlier = () => step("earlier_cni_configs ./10-own.conf").answer;
    expect(earlier()).toBe("");
    for (const name of ["00-multus.conf", "05-a.conflist", "05-b.bak", "06-c.json", "9-later.conf"]) {
      writeFileSync(join(folder, name), "");
    }
    expect(earlier()).toBe("./05-a.conflist\n./06-c.json");
    writeFileSync(join(folder, "10-own.conf"), "");
    expect(earlier()).toBe("./05-a.conflist\n./06-c.json");
  });

  it("installs a download only if its checksum matches, and does not fetch it twice", () => {
    const sum = createHash("sha256").update("new").digest("hex");
    const download = () => step('download "file://$PWD/source" "$sum" "$PWD/target" 755', { sum });
    writeFileSync(join(folder, "target"), "old");
    expect(download().stderr).toContain("n1: cannot download file://");
    writeFileSync(join(folder, "source"), "forged");
    expect(download().stderr).toContain(`not ${sum}. Nothing was installed.`);
    expect([readdirSync(folder).sort(), contentOf("target")]).toEqual([["source", "target"], "old"]);

    writeFileSync(join(folder, "source"), "new");
    download();
    rmSync(join(folder, "source"));
    expect([download().status, contentOf("target")]).toEqual([0, "new"]);
  });
});
