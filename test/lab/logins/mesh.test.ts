// The lifecycle suite logs in to every component this way. This adds what goes wrong, and what changes.
import { readFile } from "node:fs/promises";
import path from "node:path";
import { afterAll, beforeAll, describe, expect, it } from "vitest";
import { askForPassword, expectNoTrace, sudoPassword } from "../../support/logins";
import { LabMesh } from "../../support/mesh";
import { linuxRoot, skipped } from "../../support/skip";
import { secret } from "../../support/stack";

const moreKeysAndPort = String.raw`
  for type in rsa ecdsa; do
    ssh-keygen -q -N '' -t $type -f /etc/ssh/ssh_host_$type
    echo "HostKey /etc/ssh/ssh_host_$type" >>/etc/ssh/sshd_config.d/lab.conf
  done
  printf 'Port 22\nPort 2222\n' >>/etc/ssh/sshd_config.d/lab.conf
  systemctl restart ssh`;

describe.skipIf(skipped("sudoPassword and knownHosts", linuxRoot))("a mesh", () => {
  let mesh: LabMesh;
  let knownHosts: string;
  const setSsh = (ssh: object) => (mesh.args.ssh = { ...mesh.args.ssh, ...ssh });

  beforeAll(async () => {
    mesh = await LabMesh.create({ gate: 1, hidden: 2 });
    const [gate, hidden] = [mesh.host("gate"), mesh.host("hidden")];
    for (const host of [gate, hidden]) await Promise.all([askForPassword(host), host.run(moreKeysAndPort)]);
    const file = path.join(mesh.lab.folder, "known_hosts");
    await mesh.lab.run(`
      ssh-keyscan ${gate.address} >${file}
      ssh-keyscan -t rsa,ecdsa -p 2222 ${hidden.address} >>${file}
      ssh-keygen -H -f ${file}`);
    knownHosts = await readFile(file, "utf8");
    expect(knownHosts.match(/^\|1\|/gm)).toHaveLength(5);

    mesh.node("hidden").ssh = { port: 2222, proxy: { host: gate.address } };
    setSsh({ ...mesh.lab.ssh, user: "admin", dialErrorLimit: 0, knownHosts, sudoPassword: secret(sudoPassword) });
  });
  afterAll(() => mesh.dispose());

  it("keeps the password from the state even if a login echoes it", async () => {
    const edit = (expression: string) =>
      mesh.host("gate").run(["sed", "-i", expression, "/home/admin/.ssh/authorized_keys"]);
    await edit('s/^/command="cat" /');
    const output = await mesh.configured.upFailure();
    await edit('s/^command="cat" //');
    expect(output).toContain("gate: the login works, but does not run the command");
    expectNoTrace(output, mesh.stack.stateText());
  });

  it("refuses a host whose key is not the known one", async () => {
    setSsh({ knownHosts: `${knownHosts}[${mesh.host("hidden").address}]:2222 ${mesh.host("gate").hostKey}\n` });
    const output = await mesh.configured.upFailure();
    setSsh({ knownHosts });
    expect(output).toContain("host key mismatch");
  });

  it("deploys, and an unrelated line changes nothing", async () => {
    await mesh.up();
    expect(await mesh.brokenPairs()).toEqual([]);
    expect(JSON.stringify(mesh.stack.state()[0]?.outputs)).not.toContain("ciphertext");
    setSsh({ knownHosts: `other.example ${mesh.host("gate").hostKey}\n${knownHosts}` });
    expect(await mesh.configured.preview()).toMatchObject({ changes: [], warnings: [] });
  });

  it.each(["steps", "atomic"] as const)("takes a new password, and loses no packet: %s", async (rollout) => {
    if (rollout === "atomic") {
      mesh.args.rollout = rollout;
      await mesh.up();
    }
    const password = `${sudoPassword}${rollout}`;
    for (const host of mesh.hosts.values()) await askForPassword(host, password);
    const stale = await mesh.stack.podnet("status");
    expect([stale.code, stale.stdout]).toEqual([1, expect.stringContaining("ssh.sudoPassword is wrong for admin")]);

    setSsh({ sudoPassword: secret(password) });
    const [env, plan] = [{ PULUMI_EXPERIMENTAL: "true" }, path.join(mesh.stack.dir, "plan.json")];
    const hubs = () =>
      mesh.stack
        .state()
        .filter(({ urn }) => /\/(attempt|roster|applied)$/.test(urn))
        .map(({ urn, outputs }) => JSON.stringify([urn, outputs]))
        .sort();
    const before = hubs();
    const preview = await mesh.configured.previewText({ args: ["--save-plan", plan], env });
    expect(await mesh.lossesDuring(() => mesh.stack.up({ args: ["--plan", plan], env }))).toEqual([]);
    // Their inputs are in clear, so they must not depend on the password.
    expect(hubs()).toEqual(before);
    expectNoTrace(stale.output, preview, await readFile(plan, "utf8"), mesh.stack.stateText());
  });

  it("cleans the hosts with the new password", async () => {
    await mesh.stack.destroy();
    for (const host of mesh.hosts.values()) expect(await host.run("ls /var/lib")).not.toContain("kubenet");
  });
});
