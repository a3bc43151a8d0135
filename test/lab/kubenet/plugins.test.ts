import { afterAll, beforeAll, describe, expect, it } from "vitest";
import { type CniMirror, serveCniPlugins } from "../../support/cni-release";
import type { Host } from "../../support/lab";
import { LabMesh } from "../../support/mesh";
import { linuxRoot, skipped } from "../../support/skip";

describe.skipIf(skipped("a mesh with upstream's plugins", linuxRoot))("Debian's containerd with no plugins", () => {
  let mesh: LabMesh, host: Host, mirror: CniMirror;
  const versions = () => host.run("tail -qn 1 /opt/cni/bin/bridge /usr/lib/cni/bridge | xargs");

  beforeAll(async () => {
    mesh = await LabMesh.create({ a: 1 });
    host = mesh.host("a");
    mirror = await serveCniPlugins(host, ["1.8.0", "1.9.0"], ["bridge", "host-local", "loopback", "portmap"]);
    await host.run("dpkg --purge containernetworking-plugins; systemctl start containerd");
  });
  afterAll(() => mesh.dispose());

  it("gets each release in its own folder too, where a pod that mounts that folder alone can run it", async () => {
    for (const version of ["1.8.0", "1.9.0"]) {
      mesh.args.cniPlugins = await mirror.release(version);
      await mesh.up();
      expect(await versions()).toBe(`${version} ${version}\n`);
    }
    expect(await host.run("readlink -f /usr/lib/cni/bridge")).toMatch(/^\/usr\/lib\/cni\//);
  });

  it("keeps the release until the package can take its place", async () => {
    mesh.args.cniPlugins = undefined;
    expect(await mesh.configured.upFailure()).toContain("Or set cniPlugins");
    expect(await versions()).toBe("1.9.0 1.9.0\n");

    await host.serveDebs();
    await mesh.up();
    expect(await host.run("readlink -f /opt/cni/bin/bridge")).toBe("/usr/lib/cni/bridge\n");
    expect((await mesh.pod("a")).address).toBe("172.18.1.2");
  });

  it("is warned of a release that the package's plugins would hide", async () => {
    mesh.args.cniPlugins = await mirror.release("1.9.0");
    expect(await mesh.up()).toContain("containerd has plugins of its own in /usr/lib/cni");
  });
});
