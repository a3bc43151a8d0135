import { afterAll, beforeAll, describe, expect, it } from "vitest";
import { eventually, startPing } from "../../support/lab";
import { LabMesh, networkOf } from "../../support/mesh";
import { linuxRoot, skipped } from "../../support/skip";

describe.skipIf(skipped("kernel WireGuard", linuxRoot))("a host on Debian's kernel, among userspace hosts", () => {
  let mesh: LabMesh;

  beforeAll(async () => {
    mesh = await LabMesh.create({ a: 1, b: 2 });
    mesh.enlist(await mesh.lab.addVirtualMachine("vm"), { index: 3 });
    await mesh.lab.cable("eno2", [mesh.host("a"), mesh.host("vm")]);
    mesh.args.zones = { rack: { transferCidr: "10.9.0.0/24", interfaces: { a: "eno2", vm: "eno2" }, fallback: true } };
    Object.assign(mesh.args, { podCidrV6: "fd00:18::/48", usePresharedKey: true });
    await mesh.up();
  });
  afterAll(() => mesh.dispose());

  it("uses the kernel's WireGuard, and reaches the others in both families", async () => {
    expect(await mesh.host("vm").run("ip -d link show kube-wg0; ps -eo comm")).toMatch(
      /^ +wireguard (?![^]*wireguard-go)/m,
    );
    expect(await mesh.brokenPairs({ seconds: 10 })).toEqual([]);
    expect(await mesh.brokenPairs({ seconds: 10, family: 6 })).toEqual([]);
    await mesh.host("vm").run("kubenet sync");
    expect(await mesh.host("vm").attempt("kubenet sync")).toMatchObject({ status: 0, output: "" });
  });

  it("loses no packet while another node's key is rotated", async () => {
    const ping = await startPing(await mesh.pod("b"), (await mesh.pod("vm")).address, { intervalMs: 100 });
    mesh.node("a").keyVersion = 2;
    await mesh.up();
    expect(await ping.stop()).toMatchObject({ lost: 0 });
  });

  it("comes back from a reboot with its modules loaded, and leaves nothing behind", async () => {
    await mesh.discardPod("vm");
    await mesh.host("vm").reboot();
    await eventually(async () => expect(await mesh.brokenPairs()).toEqual([]), { timeout: 180_000 });
    expect(await mesh.host("vm").run("sysctl -n net.bridge.bridge-nf-call-iptables")).toBe("1\n");

    await mesh.discardPod("vm");
    await mesh.stack.destroy();
    expect((await networkOf(mesh.host("vm"))).filter((line) => /kube|172\.18|fd00:18|10\.9\./i.test(line))).toEqual([]);
  });
});
