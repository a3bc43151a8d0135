import type { CniPluginsArgs } from "../../packages/core/cni-plugins";
import type { Host } from "./lab";

export interface CniMirror {
  /** The args for a release that it has, with the checksum. */
  release(version: string): Promise<Required<CniPluginsArgs>>;
  /** How many tarballs it has been asked for. */
  downloads(): number;
}

/**
 * Serves STAND-INS for upstream's releases, named and laid out as those are. They hold Debian's plugins, with the version
 * appended to each file, so that `tail -n 1` tells the releases apart.
 */
export async function serveCniPlugins(host: Host, versions: string[], plugins: string[]): Promise<CniMirror> {
  await host.run(`
    for version in ${versions.join(" ")}; do
      mkdir -p /srv/cni/$version; cd /srv/cni/$version
      for plugin in ${plugins.join(" ")}; do cp /usr/lib/cni/$plugin .; printf '\\n%s\\n' $version >>$plugin; done
      file=cni-plugins-linux-$(dpkg --print-architecture)-v$version.tgz
      tar -c . | gzip -1 >../$file; cd ..; sha256sum $file >$file.sha256
    done`);
  const server = host.spawn("exec python3 -u -m http.server --directory /srv/cni 8081 2>&1");
  await server.waitFor(/Serving/);
  return {
    async release(version) {
      const sum = (await host.run(`cat /srv/cni/*-v${version}.tgz.sha256`)).slice(0, 64);
      const url = `http://${host.address}:8081/cni-plugins-linux-{arch}-v{version}.tgz`;
      return { version, url, sha256: { amd64: sum, arm64: sum } };
    },
    downloads: () => server.output().match(/\.tgz HTTP/g)?.length ?? 0,
  };
}
