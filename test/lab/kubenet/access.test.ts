import path from "node:path";
import { afterAll, beforeAll, describe, expect, it } from "vitest";
import { eventually } from "../../support/lab";
import { LabMesh } from "../../support/mesh";
import { linuxRoot, skipped } from "../../support/skip";
import { secret } from "../../support/stack";

describe.skipIf(skipped("logins and package installation", linuxRoot))("bare hosts, each with another way in", () => {
  let mesh: LabMesh;
  const purge = "dpkg --purge wireguard-tools wireguard-go containernetworking-plugins iputils-ping >/dev/null 2>&1";

  beforeAll(async () => {
    mesh = await LabMesh.create({ pinned: 1, password: 2, agent: 3, hidden: 4 });
    const socket = path.join(mesh.lab.folder, "agent");
    mesh.lab.spawn(["ssh-agent", "-D", "-a", socket]);
    await eventually(() => mesh.lab.run(["ssh-add", mesh.lab.keyFile], { env: { SSH_AUTH_SOCK: socket } }));

    const { privateKey } = mesh.lab.ssh;
    const bastion = mesh.host("pinned");
    mesh.args.ssh = { user: "admin", dialErrorLimit: 1 };
    Object.assign(mesh.node("pinned"), { hostKey: bastion.hostKey, ssh: { user: "root", privateKey } });
    Object.assign(mesh.node("password"), { ssh: { password: secret(mesh.lab.password) } });
    mesh.node("agent").ssh = { agentSocketPath: socket };
    mesh.node("hidden").ssh = { privateKey, proxy: { host: bastion.address, hostKey: bastion.hostKey } };
    await mesh.host("hidden").run(`iptables -A INPUT -p tcp --dport 22 ! -s ${bastion.address} -j DROP`);
    await mesh.host("agent").run(`echo 'echo Welcome' >~admin/.ssh/rc`);
    await mesh.host("password").run(`${purge}; mkdir /var/lib/kubenet; : >/var/lib/kubenet/kube-wg0.privatekey`);
    await mesh.host("password").serveDebs();
  });
  afterAll(() => mesh.dispose());

  it("names the cure for a missing package, a user without sudo and a wrong host key", async () => {
    const good = mesh.args;
    mesh.args = {
      ...good,
      installPackages: false,
      nodes: {
        pinned: { ...mesh.node("pinned"), hostKey: mesh.host("agent").hostKey },
        password: mesh.node("password"),
        agent: { ...mesh.node("agent"), ssh: { ...mesh.node("agent").ssh, user: "guest" } },
      },
    };
    const output = await mesh.configured.upFailure({ args: ["--continue-on-error"] });
    mesh.args = good;
    expect(output).toContain("password: this host lacks wg ping wireguard-go. Run `apt-get install wireguard-tools");
    expect(output).toContain(
      "agent: log in as root, or allow guest sudo with no password. If sudo asks for one, set ssh.sudoPassword.",
    );
    expect(output).toContain("host key mismatch");
    expect(output).not.toContain(mesh.lab.password);
  });

  it("waits for the package lock, installs what is missing, and replaces an empty key file", async () => {
    const holdLock =
      "import fcntl, time; f = open('/var/lib/dpkg/lock-frontend', 'w'); fcntl.lockf(f, fcntl.LOCK_EX); print('held', flush=True); time.sleep(600)";
    const lock = mesh.host("password").spawn(["python3", "-c", holdLock]);
    await lock.waitFor(/held/);
    const up = mesh.up();
    await eventually(() => mesh.host("password").run("pgrep -f '^apt-get install'"), { timeout: 120_000 });
    await lock.stop();
    await up;
    expect(await mesh.brokenPairs()).toEqual([]);
    expect(mesh.stack.stateText()).not.toContain(mesh.lab.password);
  });
});
