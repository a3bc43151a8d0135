import { readFile } from "node:fs/promises";
import path from "node:path";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { scripts } from "../../../packages/contiv/resources/scripts";
import { runCleanup, runStep } from "../../support/contiv/hosts";
import { eventually, type Host, Lab } from "../../support/lab";
import { linuxRoot, skipped } from "../../support/skip";

describe.skipIf(skipped("the openvswitch module", linuxRoot))("the openvswitch module on Debian's kernel", () => {
  const done = { status: 0, stdout: "", stderr: "" };
  const worker = { control_plane: false, own_build: false, vlan_interface: "" };
  let lab: Lab;
  let host: Host;

  beforeAll(async () => {
    lab = await Lab.create();
    host = await lab.addVirtualMachine("w1");
  });
  afterAll(() => lab.dispose());

  const cleanUp = () => runCleanup(host, scripts.cleanup, { vxlan_port: 4789, delete_data: false });
  const isLoaded = async () => /^openvswitch /m.test(await host.readFile("/proc/modules"));

  test("is loaded by the preparation and not by the check, and comes back after a reboot", async () => {
    expect(await runStep(host, scripts.check, worker)).toMatchObject(done);
    expect(await isLoaded()).toBe(false);
    expect(await runStep(host, scripts.prepare, worker)).toMatchObject(done);
    expect(await isLoaded()).toBe(true);

    await host.run("sync");
    await host.reboot();
    expect(await eventually(isLoaded)).toBe(true);
  });

  test("is unloaded by the cleanup", async () => {
    expect(await cleanUp()).toMatchObject(done);
    expect(await isLoaded()).toBe(false);
    expect(await host.run("ls /etc/modules-load.d")).not.toContain("openvswitch");
  });

  test("stays while it has links, which the cleanup leaves with no route", async () => {
    await runStep(host, scripts.prepare, worker);
    await host.run(["python3", "-", "contivh1"], { stdin: await readFile(path.join(__dirname, "add-datapath.py")) });
    await host.run(`ip address add 10.233.128.2/18 dev contivh1; ip link set contivh1 up
      ip route add 10.233.64.0/18 dev contivh1`);
    expect(await cleanUp()).toMatchObject(done);
    expect(await host.run("ip route")).not.toContain("10.233.");
    expect(await isLoaded()).toBe(true);
  });

  test("is asked for by name where the kernel lacks it", async () => {
    await host.reboot();
    await host.run("find /lib/modules/ -name 'openvswitch.ko*' -delete; depmod");
    expect((await runStep(host, scripts.check, worker)).stderr).toMatch(
      /has no openvswitch module.*Install linux-image-/,
    );
  });
});
