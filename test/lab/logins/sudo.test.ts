// A step's launcher against the real sudo and sudo-rs, over OpenSSH and without Pulumi.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { afterAll, beforeAll, beforeEach, describe, expect, it } from "vitest";
import { answerIn, loader, stepInput, type Verb } from "../../../packages/core/scripts";
import { type Host, Lab } from "../../support/lab";
import { askForPassword, expectNoTrace, knownHostsOf, sudoPassword } from "../../support/logins";
import { linuxRoot, skipped } from "../../support/skip";

/** Counts what pam_faillock would count. */
const countFailures = `auth sufficient pam_unix.so nodelay
auth optional pam_exec.so quiet seteuid log=/run/failures /bin/echo failure
auth requisite pam_deny.so
`;

const systems = [
  { name: "sudo", debian: 12, setUp: "sudo --version | grep '^Sudo version'" },
  { name: "sudo-rs, with bash as sh", debian: 13, setUp: "ln -sf sudo-rs /usr/bin/sudo; ln -sf bash /usr/bin/sh" },
] as const;

describe.skipIf(skipped("sudo passwords", linuxRoot)).each(systems)("a step under $name", ({ debian, setUp }) => {
  let lab: Lab;
  let host: Host;

  function login(user: string, verb: Verb): string[] {
    const options = ["-F", "none", "-i", lab.keyFile, `-oUserKnownHostsFile=${lab.folder}/known_hosts`];
    return ["ssh", ...options, `${user}@${host.address}`, loader(verb)];
  }

  async function step(code: string, password: string, options: { user?: string; verb?: Verb; limit?: number } = {}) {
    const { user = "admin", verb = "create", limit = 60 } = options;
    const stdin = stepInput(() => code, limit, {}, password);
    const outcome = await lab.attempt(login(user, verb), { stdin });
    expectNoTrace(outcome.output);
    return { ...outcome, answer: answerIn(outcome.stdout) };
  }
  const failures = async () => (await host.readFile("/run/failures")).match(/^failure$/gm)?.length ?? 0;
  const addToSudoers = (line: string) => host.run("cat >>/etc/sudoers.d/admin", { stdin: `${line}\n` });

  beforeAll(async () => {
    lab = await Lab.create();
    host = await lab.addHost("a", { debian });
    await lab.run(["tee", `${lab.folder}/known_hosts`], { stdin: knownHostsOf([host]) });
    await host.run(setUp);
    await host.writeFile("/etc/pam.d/common-auth", countFailures);
  });
  beforeEach(async () => {
    await askForPassword(host);
    await host.writeFile("/run/failures", "", "666");
  });
  afterAll(() => lab.dispose());

  it("runs as root with any characters in the password, which no process or log shows", async () => {
    const { answer, stderr } = await step(
      "id -u; cat /proc/[0-9]*/cmdline /proc/[0-9]*/environ 2>&1 | tr '\\0' ' '; echo note >&2",
      sudoPassword,
    );
    expect([answer, stderr]).toEqual([expect.stringMatching(/^0\n[^]*sudo -S/), "note\n"]);
    expectNoTrace(await host.run("journalctl"));
    expect([await failures(), await host.run("find /tmp -user admin")]).toEqual([0, ""]);
  });

  it("keeps its status and its time limit", async () => {
    expect(await step("echo broke >&2; exit 3", sudoPassword)).toMatchObject({ status: 3, stderr: "broke\n" });
    expect((await step("sleep 60", sudoPassword, { limit: 0.1 })).stderr).toContain("stopped after 0.1 s");
  });

  it("tries a wrong password once, and says so", async () => {
    const { status, stderr } = await step("touch /run/ran", `${sudoPassword}x`);
    expect([status, stderr]).toEqual([1, expect.stringMatching(/^a: ssh.sudoPassword is wrong for admin.*\n$/)]);
    await host.run("while pgrep -x sudo; do sleep 0.1; done; test ! -e /run/ran");
    expect(await failures()).toBe(1);
  });

  it("ends after a wrong password while its input stays open, as a rollout's does", async () => {
    const [program = "", ...args] = lab.wrap(login("admin", "update"));
    const client = spawn(program, args, { stdio: ["pipe", "ignore", "ignore"] });
    client.stdin.write(stepInput(() => "true", 60, {}, "wrong"));
    expect(await once(client, "exit")).toEqual([1, null]);
  });

  it("says which password a removal uses", async () => {
    expect((await step("true", "old", { verb: "delete" })).stderr).toContain("the ssh.sudoPassword of the last `up`");
  });

  it("tells a user who may not sudo from a wrong password", async () => {
    const { status, stderr } = await step("true", lab.password, { user: "guest" });
    expect([status, stderr]).toEqual([
      1,
      expect.stringMatching(/^a: sudo does not make guest root.* sudo says: .*guest/),
    ]);
  });

  it("does without the password where nobody asks for it", async () => {
    await addToSudoers("admin ALL=(ALL) NOPASSWD: ALL");
    for (const user of ["admin", "root"]) {
      expect(await step("id -u", `${sudoPassword}x`, { user })).toMatchObject({ answer: "0", stderr: "" });
    }
  });

  // sudo-rs has no such log.
  if (debian === 12) {
    it("keeps the password out of sudo's input log, asked for or not", async () => {
      await addToSudoers("Defaults log_input, !compress_io, lecture=always");
      expect((await step("echo first", sudoPassword)).answer).toBe("first");
      await addToSudoers("admin ALL=(ALL) NOPASSWD: ALL");
      expect((await step("echo second", sudoPassword)).answer).toBe("second");
      const log = await host.run("find /var/log/sudo-io -name stdin -exec cat {} +");
      expect(log.match(/echo (first|second)/g)).toHaveLength(2);
      expectNoTrace(log);
    });
  }
});
