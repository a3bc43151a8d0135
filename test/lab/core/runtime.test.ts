// Asking the container runtime for its folders. containerd is Debian's; CRI-O and containerd 2 are STAND-INS that print
// their configuration as upstream's do. Debian 12 has mawk, and 13 has gawk.
import { afterAll, afterEach, beforeAll, describe, expect, it } from "vitest";
import { runHostCode } from "../../support/host-code";
import { eventually, type Host, Lab } from "../../support/lab";
import { linuxRoot, skipped } from "../../support/skip";

const debians = "containerd /etc/cni/net.d /usr/lib/cni";
const folders = (name: string) => `containerd /${name}/net.d /${name}/bin`;
/** With its own socket and data, so that it can run beside another. */
const configOf = (name: string) => `version = 2
root = "/run/${name}/root"
state = "/run/${name}/state"
[grpc]
address = "/run/${name}/containerd.sock"
[plugins."io.containerd.grpc.v1.cri".cni]
bin_dir = "/${name}/bin/"
conf_dir = "/${name}/net.d"
`;

describe.skipIf(skipped("the container runtime's folders", linuxRoot)).each([12, 13] as const)(
  "on Debian %i",
  (debian) => {
    let lab: Lab, host: Host;

    const run = (code: string) => runHostCode(host, ["core/host/runtime.sh"], `set -f; ask_runtime; ${code}`);
    async function answer(): Promise<string> {
      const { stdout, stderr } = await run("echo $runtime $runtime_config_dir $runtime_bin_dirs");
      return stdout + stderr;
    }
    const dropIn = (command: string) =>
      host.writeFile(
        "/run/systemd/system/containerd.service.d/own.conf",
        `[Service]\nExecStart=\nExecStart=${command}\n`,
      );
    const start = (command: string, options = "") =>
      host.run(`systemd-run --quiet --collect --unit other --service-type notify ${options} ${command}`);
    /** A runtime that is enabled, and only prints this. */
    async function addStandIn(name: string, text: string): Promise<void> {
      await host.writeFile(`/srv/${name}`, `#!/bin/sh\ncat <<'END'\n${text}\nEND\n`, "755");
      const unit = `[Service]\nExecStart=/srv/${name}\n[Install]\nWantedBy=multi-user.target\n`;
      await host.writeFile(`/etc/systemd/system/${name}.service`, unit);
      await host.run(["systemctl", "enable", "--quiet", name]);
    }

    beforeAll(async () => {
      lab = await Lab.create();
      host = await lab.addHost("a", { debian });
    });
    afterEach(() =>
      host.run(`systemctl stop containerd; systemctl stop other 2>/dev/null || :; cd /etc/systemd/system
      rm -rf /run/systemd/system/containerd.service.d /var/lib/rancher /var/lib/kubelet
      for unit in containerd crio k3s rke2-agent; do rm -f $unit.service multi-user.target.wants/$unit.service; done
      systemctl daemon-reload; systemctl reset-failed`),
    );
    afterAll(() => lab.dispose());

    it("containerd counts once it runs or is enabled, also after an upgrade has replaced its file", async () => {
      expect(await answer()).toBe("");
      expect(await run("runtime_reads_plugins_in /any; runtime_reads_configs_in /any")).toMatchObject({ status: 0 });
      await host.run("systemctl enable --quiet containerd");
      expect(await answer()).toBe(debians);
      await host.run("systemctl disable --quiet containerd; systemctl start containerd");
      expect(await answer()).toBe(debians);
      await host.run("cd /usr/bin; cp containerd new; mv new containerd");
      expect(await answer()).toBe(debians);
    });

    it("its --config and its imports are followed, whether it runs or not, and a broken one is named", async () => {
      await host.writeFile("/srv/own/main.toml", 'version = 2\nimports = ["/srv/own/part.toml"]\n');
      await host.writeFile("/srv/own/part.toml", configOf("own"));
      await dropIn("/usr/bin/containerd --log-level warn --config /srv/own/main.toml");
      await host.run("systemctl enable --quiet containerd");
      expect(await answer()).toBe(folders("own"));
      await host.run("systemctl start containerd");
      expect(await answer()).toBe(folders("own"));
      await host.writeFile("/srv/own/part.toml", "[broken");
      expect(await answer()).toMatch(/^a: cannot tell .*main\.toml config dump` fails \(.*TOML.*\)\. Mend/);
    });

    it("one that serves Docker counts for nothing, and hides no other", async () => {
      await host.writeFile("/srv/docker.toml", 'disabled_plugins = ["cri"]\n');
      await dropIn("/usr/bin/containerd -c=/srv/docker.toml");
      await host.run("systemctl daemon-reload; systemctl enable --quiet --now containerd");
      expect(await answer()).toBe("");
      await host.writeFile("/srv/second config.toml", configOf("second"));
      await start("containerd -c 'second config.toml'", "--working-directory /srv");
      expect(await answer()).toBe(folders("second"));
      await host.writeFile("/var/lib/kubelet/config.yaml", "containerRuntimeEndpoint: unix:///run/cri-dockerd.sock\n");
      expect(await answer()).toBe("");
    });

    it.each([
      ["k3s", "k3s", "data/current/bin"],
      ["rke2", "rke2-agent", "bin"],
    ])("the one of %s wins over the system's, whether it runs or not", async (name, unit, link) => {
      const home = `/var/lib/rancher/${name}`;
      const config = `${home}/agent/etc/containerd/config.toml`;
      await host.writeFile(config, configOf(name));
      await host.run(`systemctl start containerd; mkdir -p ${home}/data/1a/bin; cd ${home}/data/1a/bin
      cp /usr/bin/containerd ${name}; ln -s ${name} containerd; mkdir -p "$(dirname ${home}/${link})"; ln -s "$PWD" ${home}/${link}`);
      expect(await answer()).toBe(debians);
      await addStandIn(unit, "");
      expect(await answer()).toBe(folders(name));

      await host.run(["systemctl", "disable", "--quiet", unit]);
      // Like that of k3s, the first shows no arguments.
      await (name === "k3s"
        ? start(`${home}/${link}/containerd`, `--property BindReadOnlyPaths=${config}:/etc/containerd/config.toml`)
        : start(`${home}/${link}/containerd -c ${config}`));
      expect(await answer()).toBe(folders(name));
    });

    it("a program that another user calls containerd is not run", async () => {
      await host.run("install -D /bin/sleep /srv/guest/containerd");
      await host.run("systemd-run --quiet --collect --unit other --uid guest /srv/guest/containerd 600");
      await eventually(() => host.run("pgrep -x containerd"));
      expect(await answer()).toBe("");
    });

    it("a folder may be reached through a link, and so may one file", async () => {
      await host.run(`systemctl start containerd; mkdir -p /srv/links; ln -s /usr/lib/cni /srv/links/bin
      ln -s /opt/cni/bin/calico /usr/lib/cni/calico`);
      const asked = ["/srv/links/bin", "/opt/cni/bin calico", "/opt/cni/bin multus", "/opt/cni/bin"];
      const code = asked.map((words) => `runtime_reads_plugins_in ${words} && echo yes || echo no`).join("; ");
      expect((await run(code)).stdout).toBe("yes\nyes\nno\nno");
    });

    it("containerd 2 has a list of folders, which bin_dir overrules", async () => {
      const dump = (binDir: string) => `version = 3
disabled_plugins = []
[plugins]
    [plugins.'io.containerd.cri.v1.runtime'.cni]
      bin_dir = '${binDir}'
      bin_dirs = ['/a/bin', '/opt/cni/bin']
      conf_dir = '/a/net.d'
  [plugins.'io.containerd.image-verifier.v1.bindir']
    bin_dir = '/opt/containerd/image-verifier/bin'`;
      await addStandIn("containerd", dump(""));
      expect(await answer()).toBe(`${folders("a")} /opt/cni/bin`);
      await addStandIn("containerd", dump("/a/bin"));
      expect(await answer()).toBe(folders("a"));
    });

    it("CRI-O's defaults may be comments or left out, and the kubelet chooses between two runtimes", async () => {
      await addStandIn(
        "crio",
        '[crio.network]\n\n# network_dir = "/a/net.d/"\n\n# plugin_dirs = [\n# \t"/a/bin/",\n# ]',
      );
      expect(await answer()).toBe("crio /a/net.d /a/bin");
      await addStandIn(
        "crio",
        '[crio.network]\nplugin_dirs = [\n\t"/a/bin",\n\t"/b/bin/",\n]\n[crio.nri]\nnri_plugin_dir = "/c"',
      );
      const own = "crio /etc/cni/net.d /a/bin /b/bin";
      expect(await answer()).toBe(own);
      await host.run("systemctl start containerd");
      expect(await answer()).toBe(debians);
      const flags = 'KUBELET_KUBEADM_ARGS="--container-runtime-endpoint=unix:///var/run/crio/crio.sock"\n';
      await host.writeFile("/var/lib/kubelet/kubeadm-flags.env", flags);
      expect(await answer()).toBe(own);
    });
  },
);
