import { afterAll, beforeAll, describe, expect, it } from "vitest";
import { eventually } from "../../support/lab";
import { LabMesh } from "../../support/mesh";
import { linuxRoot, skipped } from "../../support/skip";

const purge = "dpkg --purge wireguard-tools";

/** A daemon whose program has been upgraded under it, on a host that restarts such daemons unasked, as Ubuntu does. */
const awaitRestart = String.raw`
  ${purge}
  echo '$nrconf{restart} = "a";' >/etc/needrestart/conf.d/automatic.conf
  install /usr/bin/sleep /usr/sbin/runtime
  printf '[Service]\nType=exec\nExecStart=/usr/sbin/runtime infinity\n' >/etc/systemd/system/runtime.service
  systemctl start runtime
  install /usr/bin/sleep /usr/sbin/runtime`;

/** apt gets its source only from cloud-init's last stage, which the test holds up. */
const userData = `#cloud-config
cloud_init_modules: []
cloud_config_modules: [runcmd]
cloud_final_modules: [scripts_user]
runcmd:
  - touch /run/held; until [ -e /run/released ]; do sleep 0.2; done
  - serve-debs
`;

describe.skipIf(skipped("package managers", linuxRoot))("on hosts that lack wg, the first step", () => {
  let mesh: LabMesh;
  let daemonAtStart: string;
  const daemon = () => mesh.host("needrestart").run("systemctl show --value --property=InvocationID runtime");

  beforeAll(async () => {
    mesh = await LabMesh.create({ needrestart: 1, dnf: 2, cloud: 3 }, { debian: 13 });
    await mesh.host("needrestart").serveDebs();
    await mesh.host("needrestart").run(awaitRestart);
    daemonAtStart = await daemon();

    await mesh.host("dnf").serveRpm("wireguard-tools", ["/usr/bin/wg"]);
    await mesh.host("dnf").run("rm /usr/bin/apt-get");

    const cloud = mesh.host("cloud");
    await cloud.writeFile("/var/lib/cloud/seed/nocloud/meta-data", "instance-id: lab\n");
    await cloud.writeFile("/var/lib/cloud/seed/nocloud/user-data", userData);
    await cloud.run(`${purge}; rm /etc/cloud/cloud-init.disabled`);
    await cloud.reboot();
    await eventually(() => cloud.run("test -e /run/held"), { timeout: 120_000 });
  });
  afterAll(() => mesh.dispose());

  it("waits for cloud-init, which is still setting up the package sources", async () => {
    const cloud = mesh.host("cloud");
    const release = async () => {
      await eventually(() => cloud.run(["pgrep", "-f", "cloud-init status --wait"]), { timeout: 120_000 });
      await cloud.run("touch /run/released");
    };
    await Promise.all([mesh.up(), release()]);
    expect(await cloud.run("cloud-init status || :")).toBe("status: done\n");
    expect(await mesh.brokenPairs()).toEqual([]);
  });

  it("installs with dnf where there is no apt", async () => {
    expect(await mesh.host("dnf").run("rpm --query --file /usr/bin/wg")).toMatch(/^wireguard-tools-1-1\./);
  });

  it("restarts nothing, where an install by hand has needrestart do so", async () => {
    expect(await daemon()).toBe(daemonAtStart);
    await mesh.host("needrestart").run("DEBIAN_FRONTEND=noninteractive apt-get install -y --reinstall iputils-ping");
    expect(await daemon()).not.toBe(daemonAtStart);
  });
});
