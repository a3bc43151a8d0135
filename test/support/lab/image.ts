import { existsSync, readdirSync, readFileSync } from "node:fs";
import { writeFile } from "node:fs/promises";
import path from "node:path";
import { run } from "../../../tools/run";
import { cached } from "../../../tools/toolchain/cache";
import { ensureSystemPackages } from "../../../tools/toolchain/system";

const systemPackages = [
  "mmdebstrap",
  "systemd-container",
  "iproute2",
  "nftables",
  "openssh-client",
  "iputils-ping",
  "procps",
  "socat",
];

/** The Debian releases that a host can have. */
export const debianReleases = [12, 13] as const;
export type DebianRelease = (typeof debianReleases)[number];

/** The release of the host at that position in a mixed cluster: 12, 13, 12 and so on. */
export const mixedRelease = (position: number): DebianRelease => (position % 2 === 0 ? 12 : 13);

const suites = { 12: "bookworm", 13: "trixie" };

/** Installs what a lab needs on this machine, and returns a release's root file system. Quick once it has run. */
export async function prepareLab(release: DebianRelease = 12): Promise<string> {
  await ensureSystemPackages(systemPackages);
  const script = path.join(__dirname, "build-image.sh");
  const suite = suites[release];
  const folder = await cached(`debian-${release}`, readFileSync(script, "utf8"), async (tmpDir) =>
    run("sh", [script, path.join(tmpDir, "root"), suite, ...(await sourcesFor(suite, tmpDir))]),
  );
  return path.join(folder, "root");
}

/** Installs QEMU, and returns Debian's cloud kernel and a layer with its modules. */
export async function prepareVirtualMachine(): Promise<{ kernel: string; layer: string }> {
  await ensureSystemPackages(["qemu-system-x86", "e2fsprogs", "kmod"]);
  const script = path.join(__dirname, "build-kernel.sh");
  const folder = await cached("cloud-kernel", readFileSync(script, "utf8"), (tmpDir) =>
    run("sh", [script, tmpDir, ...debianSources()]),
  );
  return { kernel: path.join(folder, "vmlinuz"), layer: path.join(folder, "layer") };
}

/** A folder with the files of a package of Debian 12, and of all that it depends on. */
export async function extractPackage(name: string): Promise<string> {
  const options = ["--quiet", "--variant=extract", `--include=${name}`, "bookworm"];
  const folder = await cached(`files-of-${name}`, options, (tmpDir) =>
    run("mmdebstrap", [...options, path.join(tmpDir, "root"), ...debianSources()]),
  );
  return path.join(folder, "root");
}

/** Copies `debianSources` into the folder, with their mirror and keyring but for this suite. */
function sourcesFor(suite: string, folder: string): Promise<string[]> {
  return Promise.all(
    debianSources().map(async (file) => {
      const copy = path.join(folder, path.basename(file));
      await writeFile(copy, readFileSync(file, "utf8").replace(/(?<=\s)bookworm\b/g, suite));
      return copy;
    }),
  );
}

/** This machine's own apt sources for bookworm. With none, mmdebstrap picks Debian's default mirror. */
function debianSources(): string[] {
  const folder = "/etc/apt/sources.list.d";
  const files = existsSync(folder) ? readdirSync(folder).map((name) => path.join(folder, name)) : [];
  return ["/etc/apt/sources.list", ...files]
    .filter((file) => /\.(list|sources)$/.test(file) && existsSync(file))
    .filter((file) => /^(deb .*\/debian\/? |Suites:(.* )?)bookworm(\s|$)/m.test(readFileSync(file, "utf8")))
    .slice(0, 1);
}
