import { generateKeyPairSync } from "node:crypto";
import { readFile } from "node:fs/promises";
import path from "node:path";
import sshpk from "sshpk";
import { afterAll, beforeAll, describe, expect, it } from "vitest";
import { repoPath } from "../../../tools/paths";
import { eventually } from "../../support/lab";
import { LabMesh } from "../../support/mesh";
import { holdAt } from "../../support/rollout";
import { linuxRoot, skipped } from "../../support/skip";
import { secret } from "../../support/stack";
import { addGreeting, forceCommand } from "../lifecycle/logins";

describe.skipIf(skipped("the logins of an atomic rollout", linuxRoot))("an atomic rollout", () => {
  let mesh: LabMesh;
  const passphrase = "words for a key";

  /** Logs in that many times at once, from the lab's namespace, and returns each login's error or "ok". */
  async function dial(logins: object[]): Promise<string[]> {
    const script = `
      const { Dialer } = require(${JSON.stringify(repoPath("dist/core/ssh/dialer.js"))});
      const dialer = new Dialer({ dialErrorLimit: 0 });
      const dialled = JSON.parse(require("fs").readFileSync(0)).map((login) => dialer.dial(login).then(() => "ok", String));
      Promise.all(dialled).then((all) => console.log(JSON.stringify(all))).finally(() => dialer.close());`;
    return JSON.parse(
      await mesh.lab.run([process.execPath, "-e", script], { stdin: JSON.stringify(logins) }),
    ) as string[];
  }

  beforeAll(async () => {
    mesh = await LabMesh.create({ pinned: 1, password: 2, agent: 3, hidden: 4 });
    const [socket, lockedKey] = [path.join(mesh.lab.folder, "agent"), path.join(mesh.lab.folder, "locked")];
    mesh.lab.spawn(["ssh-agent", "-D", "-a", socket]);
    await eventually(() => mesh.lab.run(["ssh-add", mesh.lab.keyFile], { env: { SSH_AUTH_SOCK: socket } }));
    await mesh.lab.run(["cp", mesh.lab.keyFile, lockedKey]);
    await mesh.lab.run(["ssh-keygen", "-p", "-a", "1", "-N", passphrase, "-f", lockedKey]);

    const bastion = mesh.host("pinned");
    Object.assign(mesh.args, { rollout: "atomic", usePresharedKey: true, ssh: { user: "admin", dialErrorLimit: 1 } });
    const locked = { privateKey: await readFile(lockedKey, "utf8"), privateKeyPassword: secret(passphrase) };
    Object.assign(mesh.node("pinned"), { hostKey: bastion.hostKey, ssh: { user: "root", ...locked } });
    Object.assign(mesh.node("password"), { ssh: { password: secret(mesh.lab.password) } });
    mesh.node("agent").ssh = { agentSocketPath: socket };
    mesh.node("hidden").ssh = { ...mesh.lab.ssh, proxy: { host: bastion.address, hostKey: bastion.hostKey } };
    await mesh.host("hidden").run(`iptables -A INPUT -p tcp --dport 22 ! -s ${bastion.address} -j DROP`);
    await addGreeting([bastion]);
  });
  afterAll(() => mesh.dispose());

  it("logs in with a locked key, a password, an agent, sudo and a bastion, and shows no secret anywhere", async () => {
    await mesh.up();
    expect(await mesh.brokenPairs()).toEqual([]);
    const presharedKey = (await mesh.host("agent").run("sed -n 's/^psk . //p' /var/lib/kubenet/view")).trim();
    expect(presharedKey).toHaveLength(44);

    const hold = await holdAt(mesh.host("agent"), "switch");
    mesh.args.keepaliveSeconds = 7;
    const preview = await mesh.configured.previewText();
    const up = mesh.configured.startUp({ args: ["--diff"] });
    await hold.reached();
    const processes = await mesh.lab.run("ps axww");
    expect(processes).toContain("pulumi-podnet/internal/rollout");
    await hold.release();
    const status = async () => (await mesh.stack.podnet("status", "--json")).output;
    const texts = [preview, processes, (await up.done).output, mesh.stack.stateText(), await status()];
    expect(texts.at(-1)).toContain('"healthy": true');
    const secrets = [presharedKey, mesh.lab.password, passphrase, mesh.lab.ssh.privateKey.split("\n")[3] ?? ""];
    expect(texts.map((text) => secrets.filter((one) => text.includes(one)))).toEqual(texts.map(() => []));
  });

  it("changes no host if a login is refused, has no sudo or runs nothing, and names each cure", async () => {
    const before = await mesh.networks();
    await forceCommand(mesh.host("pinned"));
    await mesh.host("password").run("passwd -l admin");
    await mesh.host("agent").run("rm /etc/sudoers.d/*");
    mesh.args.keepaliveSeconds = 8;
    const output = await mesh.configured.upFailure();
    expect(output).toContain("pinned: the login works, but does not run the command that it is given.");
    expect(output).toMatch(/password: cannot log in: it accepts none of the credentials.* set rollout: "steps"/);
    expect(output).toContain("agent: log in as root, or allow admin sudo with no password.");
    expect(output).toContain("No host's network was changed.");
    expect(await mesh.networks()).toEqual(before);
  });

  it("refuses a host or a bastion whose key is not the pinned one", async () => {
    const [login, hostKey] = [{ ...mesh.lab.ssh, host: mesh.host("agent").address }, mesh.host("pinned").hostKey];
    expect(
      await dial([
        { ...login, hostKey },
        { ...login, proxy: { ...login, hostKey } },
      ]),
    ).toEqual([
      "Error: its host key is not the one in hostKey or ssh.knownHosts",
      "Error: at its bastion, its host key is not the one in hostKey or ssh.knownHosts",
    ]);
  });

  it("reads private keys in each PEM form", async () => {
    const keys = [
      generateKeyPairSync("ed25519").privateKey.export({ format: "pem", type: "pkcs8" }),
      ...(["pkcs8", "pkcs1"] as const).map((type) =>
        generateKeyPairSync("rsa", { modulusLength: 2048 }).privateKey.export({ format: "pem", type }),
      ),
      ...(["pkcs8", "sec1"] as const).map((type) =>
        generateKeyPairSync("ec", { namedCurve: "P-256" }).privateKey.export({ format: "pem", type }),
      ),
    ].map(String);
    const authorized = keys.map((key) => `${sshpk.parsePrivateKey(key).toPublic().toString("ssh")}\n`);
    await mesh.host("agent").run("cat >>/root/.ssh/authorized_keys", { stdin: authorized.join("") });
    const logins = keys.map((privateKey) => ({ host: mesh.host("agent").address, privateKey }));
    expect(await dial(logins)).toEqual(keys.map(() => "ok"));
  });

  it("gets 100 logins through a bastion with sshd's default MaxStartups, none of them at a second try", async () => {
    expect(await mesh.host("pinned").run("sshd -T")).toContain("maxstartups 10:30:100");
    const proxy = { ...mesh.lab.ssh, host: mesh.host("pinned").address };
    const logins = Array.from({ length: 100 }, () => ({ ...mesh.lab.ssh, host: mesh.host("hidden").address, proxy }));
    expect(await dial(logins)).toEqual(logins.map(() => "ok"));
  });
});
