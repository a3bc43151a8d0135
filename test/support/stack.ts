import { readFileSync, writeFileSync } from "node:fs";
import { cp, mkdir, mkdtemp, rm, symlink, writeFile } from "node:fs/promises";
import os from "node:os";
import path from "node:path";
import { repoPath } from "../../tools/paths";
import { blankStack, passphrase, SecretConfig, type BlankStack } from "./pulumi/blank-stack";
import { linkComponents, projectFor, shippedConfig } from "./pulumi/project";
import { parsePreview, type Bag, type Preview, type ResourceState } from "./pulumi/results";
import { start, type Running, type RunResult } from "../../tools/run";
import type { PluginName } from "../../tools/toolchain/plugins";
import { environmentOf, pulumiToolchain } from "../../tools/toolchain/pulumi";

export { nameOf, type Diagnostic, type Preview, type ResourceState, type Step } from "./pulumi/results";

export interface StackOptions {
  /** The network namespace in which Pulumi runs. Without one, a test may only preview, or dial loopback. */
  namespace?: string;
  /** A .js or .ts file, which may import "pulumi-podnet" and @pulumi/*, or a project folder. By default the ready stack. */
  program?: string;
  /** In place of `program`: the text of a CommonJS program. */
  source?: string;
  /** In place of `program`: the `resources`, `outputs` and so on of a Pulumi YAML program. */
  yaml?: Bag;
  /** The stack's name, by default "test". A project folder's Pulumi.<name>.yaml is the base of the config. */
  name?: string;
  config?: Bag;
  /** For the default Kubernetes provider: a path, or the text. */
  kubeconfig?: string;
  /** By default all. */
  plugins?: readonly PluginName[];
  /** Have ts-node check a TypeScript program's types, which takes seconds. */
  typeCheck?: boolean;
  env?: NodeJS.ProcessEnv;
}

export interface CallOptions {
  args?: readonly string[];
  env?: NodeJS.ProcessEnv;
  /** Show the CLI's output as it comes. */
  echo?: boolean;
}

/** Marks a string, at any depth of a stack's config, to be stored encrypted. */
export function secret(plaintext: string): SecretConfig {
  return new SecretConfig(plaintext);
}

/** A stack of the real Pulumi CLI, with a file back end of its own. */
export class TestStack {
  private readonly running = new Set<Running>();

  private constructor(
    /** The temporary project folder. */
    readonly dir: string,
    readonly project: string,
    readonly name: string,
    /** What a shell in `dir` needs to work on this stack. `undefined` stands for a variable to unset. */
    readonly env: NodeJS.ProcessEnv,
    private readonly launcher: string[],
    private readonly blank: BlankStack,
    private readonly baseConfig: Bag,
  ) {}

  static async create(options: StackOptions = {}): Promise<TestStack> {
    const { name = "test", namespace, source } = options;
    const toolchain = await pulumiToolchain(options);
    const dir = await mkdtemp(path.join(os.tmpdir(), "podnet-stack-"));
    const inside = (...parts: string[]) => path.join(dir, ...parts);

    if (source !== undefined) await writeFile(inside("index.js"), source);
    const program = source === undefined ? path.resolve(options.program ?? repoPath()) : inside("index.js");
    const project = options.yaml ? { name: "podnet", runtime: "yaml", ...options.yaml } : projectFor(program);
    await writeFile(inside("Pulumi.yaml"), JSON.stringify(project, null, 2));

    const ambient = environmentOf(toolchain);
    const library = await linkComponents(project, dir, ambient.PATH);
    await mkdir(inside("home"));
    await symlink(path.join(toolchain.home, "plugins"), inside("home", "plugins"));

    const env = {
      ...withoutAmbientSettings(),
      ...ambient,
      ...library,
      PULUMI_HOME: inside("home"),
      PULUMI_BACKEND_URL: `file://${inside("backend")}`,
      PULUMI_CONFIG_PASSPHRASE: passphrase,
      PULUMI_NODEJS_TRANSPILE_ONLY: String(!options.typeCheck),
      KUBECONFIG: await kubeconfigFile(options.kubeconfig, inside("kubeconfig")),
    };
    const blank = await blankStack(toolchain.cli, project.name, name, env);
    await cp(blank.backend, inside("backend"), { recursive: true });

    const launcher = [...(namespace ? ["ip", "netns", "exec", namespace] : []), toolchain.cli];
    const base = options.program ? shippedConfig(program, name) : {};
    const stackEnv = { ...env, PULUMI_STACK: name, ...options.env };
    return new TestStack(dir, project.name, name, stackEnv, launcher, blank, base).configure(options.config ?? {});
  }

  /** Replaces the config. A key without a namespace is the project's. See `secret`. */
  configure(config: Bag): this {
    const entries = [...Object.entries(this.baseConfig), ...Object.entries(config)];
    const qualified = entries.map(
      ([key, value]) => [key.includes(":") ? key : `${this.project}:${key}`, value] as const,
    );
    writeFileSync(
      path.join(this.dir, `Pulumi.${this.name}.yaml`),
      this.blank.settingsFile(Object.fromEntries(qualified)),
    );
    return this;
  }

  /** Replaces the program of a stack that was made with `yaml`. */
  rewrite(yaml: Bag): this {
    writeFileSync(
      path.join(this.dir, "Pulumi.yaml"),
      JSON.stringify({ name: this.project, runtime: "yaml", ...yaml }, null, 2),
    );
    return this;
  }

  /** From now on, the program finds "pulumi-podnet" in this folder. At first that is the checkout. */
  async useLibrary(folder: string): Promise<void> {
    const link = path.join(this.dir, "modules", "pulumi-podnet");
    await rm(link);
    await symlink(folder, link);
  }

  /** Moves resources, with their children, to a new stack of this project that has the same config. */
  async moveTo(name: string, urns: readonly string[]): Promise<void> {
    await this.succeed(["stack", "init", name, "--no-select"], {});
    await this.succeed(["config", "cp", "--dest", name], {});
    await this.succeed(["state", "move", "--yes", "--source", this.name, "--dest", name, ...urns], {});
  }

  async preview(options: CallOptions = {}): Promise<Preview> {
    const { stdout, output } = await this.succeed(["preview", "--json", "--show-sames"], options);
    return parsePreview(stdout, output);
  }

  /** The preview as a person reads it, with each property's diff. */
  async previewText(options: CallOptions = {}): Promise<string> {
    return (await this.succeed(["preview", "--diff"], options)).output;
  }

  /** Returns what the CLI printed. */
  async up(options: CallOptions = {}): Promise<string> {
    return (await this.succeed(unattended("up"), options)).output;
  }

  async destroy(options: CallOptions = {}): Promise<string> {
    return (await this.succeed(unattended("destroy"), options)).output;
  }

  /** What a preview that must fail printed. Throws if it succeeds; so do the next two. */
  previewFailure(options: CallOptions = {}): Promise<string> {
    return this.fail(["preview"], options);
  }

  upFailure(options: CallOptions = {}): Promise<string> {
    return this.fail(unattended("up"), options);
  }

  destroyFailure(options: CallOptions = {}): Promise<string> {
    return this.fail(unattended("destroy"), options);
  }

  /** Starts an `up` that the test can watch with `output()` and signal with `child.kill(…)`. */
  startUp(options: CallOptions = {}): Running {
    return this.start(unattended("up"), options);
  }

  /** Any other command, such as `["cancel", "--yes"]`, whatever its exit status. */
  pulumi(args: readonly string[], options: CallOptions = {}): Promise<RunResult> {
    return this.start(args, options).done;
  }

  podnet(...args: string[]): Promise<RunResult> {
    return this.runBesidePulumi([process.execPath, repoPath("dist/cli/main.js"), ...args]);
  }

  /** Runs a `pulumi up` that a user is told to paste, unattended. */
  paste(line: string): Promise<RunResult> {
    return this.runBesidePulumi(["sh", "-c", `${line} --yes --skip-preview`]);
  }

  /** The stack's outputs, with secrets in clear. */
  async outputs<T = Bag>(): Promise<T> {
    const stored = this.state().find(({ type }) => type === "pulumi:pulumi:Stack")?.outputs ?? {};
    if (!JSON.stringify(stored).includes('"ciphertext"')) return stored as T;
    return JSON.parse((await this.succeed(["stack", "output", "--json", "--show-secrets"], {})).stdout) as T;
  }

  /** The resources as they are stored, with secrets encrypted. */
  state(): ResourceState[] {
    const file = JSON.parse(this.stateText()) as { checkpoint: { latest?: { resources?: ResourceState[] } } };
    return file.checkpoint.latest?.resources ?? [];
  }

  /** The state file itself, to measure it or to search it for secrets. */
  stateText(): string {
    return readFileSync(path.join(this.dir, "backend", ".pulumi", "stacks", this.project, `${this.name}.json`), "utf8");
  }

  /** Ends any call that still runs, and removes the project with its state. It destroys no resource. */
  async dispose(): Promise<void> {
    for (const { child } of this.running) child.kill("SIGKILL");
    await Promise.allSettled([...this.running].map(({ done }) => done));
    await rm(this.dir, { recursive: true, force: true });
  }

  /** In the project's folder, and in the namespace that Pulumi runs in. */
  private runBesidePulumi(argv: readonly string[]): Promise<RunResult> {
    const [command = "", ...args] = this.launcher.slice(0, -1).concat(argv);
    return start(command, args, { cwd: this.dir, env: this.env }).done;
  }

  private start(args: readonly string[], options: CallOptions): Running {
    const [command = "", ...prefix] = this.launcher;
    const all = [...prefix, "--non-interactive", "--color=never", ...args, ...(options.args ?? [])];
    const call = start(command, all, { cwd: this.dir, env: { ...this.env, ...options.env }, echo: options.echo });
    this.running.add(call);
    call.child.on("close", () => this.running.delete(call));
    return call;
  }

  private async succeed(args: string[], options: CallOptions): Promise<RunResult> {
    const result = await this.pulumi(args, options);
    if (result.code !== 0) throw new Error(`pulumi ${args.join(" ")} failed:\n${explain(result)}`);
    return result;
  }

  private async fail(args: string[], options: CallOptions): Promise<string> {
    const { code, output } = await this.pulumi(args, options);
    if (code === 0) throw new Error(`pulumi ${args.join(" ")} should have failed, but succeeded:\n${output}`);
    return output;
  }
}

function unattended(command: "up" | "destroy"): string[] {
  return [command, "--yes", "--skip-preview"];
}

/** In a JSON preview the diagnostics would drown among the steps. */
function explain({ stdout, stderr, output }: RunResult): string {
  try {
    return [...parsePreview(stdout, output).diagnostics.map(({ message }) => message), stderr].join("\n");
  } catch {
    return output;
  }
}

/** Keeps the developer's own back end, keys, proxies and Node options out of a test. */
function withoutAmbientSettings(): NodeJS.ProcessEnv {
  const ambient = /^(PULUMI_|KUBERNETES_|SSH_AUTH_SOCK$|NODE_OPTIONS$|(https?|all|grpc)_proxy$)/i;
  const names = Object.keys(process.env).filter((name) => ambient.test(name));
  return Object.fromEntries(names.map((name) => [name, undefined]));
}

/** With no kubeconfig given, the path names no file, so that the developer's own cluster is never reached. */
async function kubeconfigFile(kubeconfig: string | undefined, ownFile: string): Promise<string> {
  if (kubeconfig === undefined) return ownFile;
  if (!/[\n{]/.test(kubeconfig)) return path.resolve(kubeconfig);
  await writeFile(ownFile, kubeconfig, { mode: 0o600 });
  return ownFile;
}
