import { chmod, copyFile, readdir, readFile, rename } from "node:fs/promises";
import path from "node:path";
import { run, which } from "../run";
import { cached } from "./cache";
import { canUseCondaForge, condaPrograms } from "./conda";
import { say } from "./progress";

interface Recipe {
  /** Minutes of a cold build on two cores. */
  minutes: number;
  /** What `go build` is given. By default, the `tool` lines of the module's go.mod. */
  target?: string;
  linkerFlags?: string;
  /** Go names a binary after its folder; these get the name under which they are known. */
  renames?: Record<string, string>;
  /** Scripts that ship with the program, as paths in a Go module. */
  scripts?: { module: string; file: string }[];
}

/** Each has a module of its own in go/, because their dependencies conflict. */
const recipes = {
  pulumi: { minutes: 3, linkerFlags: "-X github.com/pulumi/pulumi/sdk/v3/go/common/version.Version=v3.219.0" },
  "language-hosts": {
    minutes: 1,
    scripts: [
      { module: "github.com/pulumi/pulumi/sdk/v3", file: "nodejs/dist/pulumi-analyzer-policy" },
      { module: "github.com/pulumi/pulumi/sdk/v3", file: "python/cmd/pulumi-language-python-exec" },
    ],
  },
  "python-sdk": { minutes: 1, target: "." },
  kubernetes: { minutes: 10, target: ".", renames: { kubernetes: "pulumi-resource-kubernetes" } },
  "cni-plugins": { minutes: 1 },
  etcd: { minutes: 1, renames: { server: "etcd" } },
  multus: { minutes: 2, renames: { "passthru-cni": "passthru" } },
  whereabouts: { minutes: 2, renames: { cmd: "whereabouts", controlloop: "ip-control-loop" } },
  "ovs-cni": {
    minutes: 1,
    renames: { plugin: "ovs", "mirror-producer": "ovs-mirror-producer", "mirror-consumer": "ovs-mirror-consumer" },
  },
  "kube-network-policies": { minutes: 2, renames: { standard: "netpol" } },
} satisfies Record<string, Recipe>;

export type GoProgram = keyof typeof recipes;

export function canGetGo(): boolean {
  return which("go") !== undefined || canUseCondaForge();
}

/** The user's own Go, or else conda-forge's. */
async function goCommand(): Promise<string> {
  return which("go") ?? path.join(await condaPrograms("go-nocgo", "1.26"), "go");
}

/** The folder of a program's static binaries, built from published Go modules when first asked for. */
export async function goProgram(name: GoProgram): Promise<string> {
  const recipe: Recipe = recipes[name];
  const cwd = path.join(__dirname, "go", name);
  const sources = await Promise.all((await readdir(cwd)).sort().map((file) => readFile(path.join(cwd, file), "utf8")));
  const { minutes, ...inputs } = recipe;

  return cached(`go-${name}`, [inputs, sources], async (folder) => {
    if (!canGetGo())
      throw new Error(`Building ${name} needs Go. Install it from https://go.dev/dl/ and run this again.`);
    say(`The first build of ${name} takes about ${minutes} min on two cores.`);
    const command = await goCommand();
    // A Go that is older than go.mod asks for fetches the right one, which some packagers turn off by default.
    const env = { CGO_ENABLED: "0", GOWORK: "off", GOTOOLCHAIN: process.env.GOTOOLCHAIN ?? "auto" };
    const go = (...args: string[]) => run(command, args, { cwd, env });
    const linkerFlags = `-s -w ${recipe.linkerFlags ?? ""}`.trim();
    await go("build", "-buildvcs=false", "-ldflags", linkerFlags, "-o", folder + path.sep, recipe.target ?? "tool");

    for (const [from, to] of Object.entries(recipe.renames ?? {})) {
      await rename(path.join(folder, from), path.join(folder, to));
    }
    for (const { module, file } of recipe.scripts ?? []) {
      const moduleFolder = (await go("list", "-m", "-f", "{{.Dir}}", module)).trim();
      const script = path.join(folder, path.basename(file));
      await copyFile(path.join(moduleFolder, file), script);
      await chmod(script, 0o755);
    }
  });
}
