// The reference CNI plugins from upstream's tarball: the arg, its defaults, and what a host step is given.
import { architecture, matching, plainUrl, sha256 } from "./fields";
import { lookUp, sortedEntries, sortedRecord } from "./records";
import type { ShellValue } from "./scripts";
import { object, record, type Shape } from "./shape";

/** A release of the reference CNI plugins, which each host downloads in place of the distribution's package. */
export interface CniPluginsArgs {
  /**
   * The release of containernetworking/plugins.
   * @example "1.10.0"
   */
  readonly version: string;
  /**
   * The tarball. `{version}` and `{arch}` stand for `1.10.0` and `amd64`.
   * @default upstream's release on GitHub
   */
  readonly url?: string;
  /**
   * The tarball's checksum for each architecture: `{ amd64: "…" }`.
   * @default built in for 1.10.0 on amd64 and arm64; else read from the `.sha256` file beside the tarball
   */
  readonly sha256?: Record<string, string>;
}

export const cniPluginsShape: Shape<CniPluginsArgs> = object({
  version: matching(/^v?\d+\.\d+\.\d+([+-][\w.-]+)?$/, 'is not a release. Write it like "1.10.0".'),
  url: plainUrl.optional(),
  sha256: record(architecture, sha256).optional(),
});

const upstreamUrl =
  "https://github.com/containernetworking/plugins/releases/download/v{version}/cni-plugins-linux-{arch}-v{version}.tgz";

const knownSums: Record<string, Record<string, string>> = {
  "1.10.0": {
    amd64: "ce8603d6a1bd448efba5bd6dc44f38dce349f821aa57e1bb354b52628ebf1853",
    arm64: "4f25d7f136be368746185fba6557d799cf3e1890f7556d450744ea20d300d68c",
  },
};

export function cniPluginsSpec(args: CniPluginsArgs | undefined): Required<CniPluginsArgs> | undefined {
  return (
    args && { version: args.version.replace(/^v/, ""), url: args.url ?? upstreamUrl, sha256: sortedRecord(args.sha256) }
  );
}

/** What a script needs for `provide_cni_plugins`, after packages.sh. */
export const cniPluginFiles = ["download", "cni-links", "cni-plugins"].map((name) => `core/host/${name}.sh`);

export function cniPluginVariables(release: Required<CniPluginsArgs> | undefined): Record<string, ShellValue> {
  if (!release) return {};
  const isStated = Object.keys(release.sha256).length > 0;
  return {
    plugins_version: release.version,
    plugins_url: release.url.replaceAll("{version}", release.version),
    plugins_sums: sortedEntries(isStated ? release.sha256 : lookUp(knownSums, release.version))
      .map((entry) => entry.join(" "))
      .join("\n"),
    plugins_sums_stated: isStated,
  };
}
