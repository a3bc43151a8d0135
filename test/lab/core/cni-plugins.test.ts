// Where a host's CNI plugins come from. The code runs as in a step, with no engine.
import { afterAll, beforeAll, beforeEach, describe, expect, it } from "vitest";
import {
  cniPluginFiles,
  type CniPluginsArgs,
  cniPluginsSpec,
  cniPluginVariables,
} from "../../../packages/core/cni-plugins";
import { type CniMirror, serveCniPlugins } from "../../support/cni-release";
import { runHostCode } from "../../support/host-code";
import { type Host, Lab } from "../../support/lab";
import { linuxRoot, skipped } from "../../support/skip";

const done = { status: 0, stderr: "" };
const both = "provide_cni_plugins /opt/cni/bin /run/ledger loopback portmap";

describe.skipIf(skipped("CNI plugins on a host", linuxRoot))("the reference CNI plugins", () => {
  let lab: Lab, host: Host, mirror: CniMirror;
  let older: Required<CniPluginsArgs>, newer: Required<CniPluginsArgs>;

  const provide = (release?: CniPluginsArgs, code = both, installs = false) =>
    runHostCode(host, ["core/host/packages.sh", ...cniPluginFiles], code, {
      install_packages: installs,
      ...cniPluginVariables(cniPluginsSpec(release)),
    });
  const versions = (folder = "/opt/cni/bin") => host.run(`tail -qn 1 ${folder}/loopback ${folder}/portmap | xargs`);
  const files = () => host.run("find /opt/cni /var/tmp -mindepth 1 -printf '%p %l\\n' | sort");

  beforeAll(async () => {
    lab = await Lab.create();
    host = await lab.addHost("a");
    mirror = await serveCniPlugins(host, ["1.9.0", "1.10.0"], ["loopback", "portmap"]);
    [older, newer] = [await mirror.release("1.9.0"), await mirror.release("1.10.0")];
  });
  beforeEach(() => host.run("rm -rf /opt/cni /run/ledger; mkdir /opt/cni"));
  afterAll(() => lab.dispose());

  it("follow the arg from the package through two releases and back, and leave nothing on removal", async () => {
    const bare = await files();
    await provide();
    const packaged = await files();
    expect(packaged).toContain("/opt/cni/bin/portmap /usr/lib/cni/portmap\n");

    expect(await provide(older)).toMatchObject(done);
    expect(await versions()).toBe("1.9.0 1.9.0\n");
    expect(await provide({ ...newer, version: "v1.10.0" })).toMatchObject(done);
    expect(await versions()).toBe("1.10.0 1.10.0\n");
    expect(await files()).not.toContain("1.9.0");
    expect(await host.run("/opt/cni/bin/loopback 2>&1")).toContain("CNI loopback");

    expect(await provide()).toMatchObject(done);
    expect(await files()).toBe(packaged);
    expect(await provide(newer, `${both}; remove_cni_plugins /run/ledger`)).toMatchObject(done);
    expect(await files()).toBe(bare);
  });

  it("are downloaded once for two folders and two runs, and work wherever their folder is mounted", async () => {
    const before = mirror.downloads();
    const twice = `${both}; ${both.replace("/bin", "/other")}`;
    expect([await provide(newer, twice), await provide(newer, twice)]).toMatchObject([done, done]);
    await host.run("rm -r /opt/cni/bin; mv /opt/cni/other /opt/cni/elsewhere");
    expect(await versions("/opt/cni/elsewhere")).toBe("1.10.0 1.10.0\n");
    expect(mirror.downloads() - before).toBe(1);
  });

  it("take their checksum from the library, or else from beside the tarball", async () => {
    expect((await provide({ version: "1.10.0", url: newer.url })).stderr).toMatch(/, not (ce8603d6|4f25d7f1)/);
    expect(await provide({ version: "1.9.0", url: older.url })).toMatchObject(done);
    expect(await versions()).toBe("1.9.0 1.9.0\n");
  });

  it("stay as they are when a release is wrong, absent, incomplete or cut short", async () => {
    await provide(older);
    const before = await files();
    await host.writeFile("/srv/cut", "HTTP/1.1 200 OK\r\nContent-Length: 9000\r\n\r\nhalf");
    await host
      .spawn("exec socat -d -d TCP-LISTEN:8082,fork 'SYSTEM:read -r _; cat /srv/cut' 2>&1")
      .waitFor(/listening/);
    const failures: [CniPluginsArgs, RegExp, string?][] = [
      [{ ...newer, sha256: older.sha256 }, /has the SHA-256 \w+, not \w+\. Nothing was installed/],
      [{ ...newer, sha256: { s390x: "0".repeat(64) } }, /cniPlugins\.sha256 has no checksum for a..64\. Add it/],
      [{ ...newer, version: "9.9.9" }, /cannot download .*v9\.9\.9\.tgz .*404.*URL of a mirror/],
      [{ version: "9.9.9", url: newer.url }, /cannot download .*\.sha256 .*Or set cniPlugins\.sha256/],
      [{ ...newer, url: `http://${host.address}:8082/cut.tgz` }, /cannot download .*cut\.tgz/],
      [newer, /has no CNI plugin tap\. Put it in \/opt\/cni\/bin/, `${both} tap`],
    ];
    for (const [release, error, code] of failures) {
      expect(await provide(release, code)).toMatchObject({ status: 1, stderr: expect.stringMatching(error) as string });
      expect(await files()).toBe(before);
    }
  });

  it("never replace or remove what others have put there", async () => {
    await host.run("mkdir /opt/cni/bin; cd /opt/cni/bin; ln -s /usr/lib/cni/loopback; echo theirs >portmap");
    const before = await files();
    expect((await provide(newer)).stderr).toContain("/opt/cni/bin/portmap cannot be run");
    await host.run("chmod +x /opt/cni/bin/portmap");
    expect(await provide(newer)).toMatchObject(done);
    expect(await files()).toBe(before);

    await host.run("rm /opt/cni/bin/*");
    await provide(older);
    await host.run("cd /opt/cni/bin; ln -sf /bin/true loopback; rm portmap; cp /bin/true portmap");
    expect(await provide(newer, `${both}; remove_cni_plugins /run/ledger`)).toMatchObject(done);
    expect(await host.run("ls -A /opt/cni/bin; readlink /opt/cni/bin/loopback")).toBe("loopback\nportmap\n/bin/true\n");
  });

  it("move only to a stated release if there is no ledger, since another component may have chosen them", async () => {
    const unnoted = both.replace("/run/ledger", "/dev/null");
    for (const release of [undefined, older, newer, undefined])
      expect(await provide(release, unnoted)).toMatchObject(done);
    expect(await versions()).toBe("1.10.0 1.10.0\n");
  });

  it("name a folder that is read-only", async () => {
    await host.run("mount -t tmpfs -o ro none /opt/cni");
    const { stderr } = await provide(newer);
    await host.run("umount /opt/cni");
    expect(stderr).toContain("cannot put the CNI plugins loopback portmap in /opt/cni/bin, which is read-only");
  });

  it("need the arg on a host that has no package of them, and give way to the package in its own folder", async () => {
    await host.run("dpkg --purge containernetworking-plugins >/dev/null");
    const cure = 'Or set cniPlugins to { version: "1.10.0" }';
    expect((await provide(undefined, both, true)).stderr).toContain(cure);
    expect((await provide(undefined, `have() { false; }; ${both}`, true)).stderr).toContain(cure);

    const twice = `${both}; ${both.replace("/opt/cni/bin", "/usr/lib/cni")}`;
    expect(await provide(newer, twice)).toMatchObject(done);
    expect((await provide(undefined, twice)).stderr).toContain(cure);
    expect(await versions("/usr/lib/cni")).toBe("1.10.0 1.10.0\n");

    await host.serveDebs(["containernetworking-plugins"]);
    expect(await provide(undefined, twice, true)).toMatchObject(done);
    expect(await host.run("readlink -f /opt/cni/bin/portmap")).toBe("/usr/lib/cni/portmap\n");
    expect(await host.run("ls -A /opt/cni/bin /usr/lib/cni")).not.toContain(".podnet");
  });
});
