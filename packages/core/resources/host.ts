import { remote, type types } from "@pulumi/command";
import * as pulumi from "@pulumi/pulumi";
import { digest } from "../checksum";
import type { HostArgs, SshArgs } from "../hosts";
import { type HostScript, loader, type ShellValue, stepInput } from "../scripts";
import type { HostAccess } from "../ssh/access";
import { urnOf } from "./component";
import { connectionTo, sudoPasswordOf } from "./connection";
import { Hub } from "./hub";
import { isKnown, unknownWith } from "./outputs";
import { withoutStackTraces } from "./stack-traces";
import { type Dependency, Step, whenDone } from "./step";

export interface HostSetup {
  /** The component's name. */
  readonly component: string;
  readonly node: string;
  readonly args: HostArgs;
  /** The component's `ssh`. */
  readonly ssh: SshArgs | undefined;
  readonly parent: pulumi.Resource;
  /** Stands for the node in the names of resources. */
  readonly role?: string;
}

export interface StepArgs {
  readonly script: HostScript;
  /** Shell variables for the script, beside those that every step gets. A secret one makes the whole of stdin secret. */
  readonly variables?: Record<string, pulumi.Input<ShellValue>>;
  /** @default 120 */
  readonly timeoutSeconds?: number;
  /** For a step that prints a secret. */
  readonly secretOutput?: boolean;
}

/** A step that has an attempt id of its own, and that a cleanup can follow. */
export interface TrackedStep extends Pick<Step, "command" | "answer" | "passed"> {
  readonly attempt: pulumi.Output<string>;
  /** New when the step is replaced. Unknown while it has not run, as a preview makes one up. */
  readonly id: pulumi.Output<string>;
  /** The ID and the place of the claim that its cleanup keeps on the host. core/host/owner.sh describes both. */
  readonly claim: pulumi.Output<string>;
}

type Variables = StepArgs["variables"];
type Options = Omit<pulumi.CustomResourceOptions, "dependsOn"> & { readonly dependsOn?: Dependency[] };

/**
 * One machine, and the lifecycle of what a component does on it: a first step, the cleanup, and the later steps.
 *
 * Steps have no `delete` and no triggers, so no replacement of one can wipe a live host. Each has an attempt id among
 * its inputs, so that it runs again when a failed change is reverted. The one `delete` belongs to the cleanup, whose
 * claim on the host tells a removal from a replacement.
 */
export class Host {
  readonly offline: boolean;
  private readonly connection: types.input.remote.ConnectionArgs;
  private readonly sudoPassword: pulumi.Output<string> | undefined;

  constructor(private readonly setup: HostSetup) {
    this.offline = setup.args.offline ?? false;
    this.connection = connectionTo(setup.node, setup.args, setup.ssh, setup.parent);
    this.sudoPassword = sudoPasswordOf(setup.node, setup.args, setup.ssh, setup.parent);
  }

  /** This machine as the holder of a role. Its steps live on when the role passes to another node. */
  inRole(role: string): Host {
    return new Host({ ...this.setup, role });
  }

  /** For a program that logs in by itself: the way in, and the variables that every script is given. */
  get access(): pulumi.Output<HostAccess> {
    const { connection: login, sudoPassword, commonVariables: variables } = this;
    const access = pulumi.output({ login, sudoPassword, variables });
    return pulumi.secret(access);
  }

  /** An idempotent step. */
  step(name: string, args: StepArgs, opts: Options = {}): TrackedStep {
    return this.tracked(name, args, opts, {});
  }

  /** A step that takes its attempt id from a hub, as do the same steps of other nodes. That saves a resource on each. */
  stepAfter(hub: Hub, name: string, args: StepArgs, opts: Options = {}): Step {
    return this.run(name, args, { attempt: hub.attempt }, opts);
  }

  /** A step that runs once and never again: the stack's state holds what it printed. */
  stepOnce(name: string, args: StepArgs, opts: Options = {}): Step {
    return this.run(name, args, {}, { ...opts, ignoreChanges: ["*"] });
  }

  /**
   * Claims the host after its first step, and cleans it when the node leaves. The script starts with `keep_claims`.
   * Let the later steps depend on it: a host that was never reached then leaves nothing to delete, and one where a
   * later step failed is still cleaned.
   */
  cleanup(first: TrackedStep, name: string, args: StepArgs, opts: Options = {}): Step {
    // The first step's id too: `--replace` of that alone may be meant for a machine that has lost its mark.
    const given = { claim: first.claim, attempt: pulumi.interpolate`${first.attempt} ${first.id}` };
    const work = this.offline ? offline : { ...this.work(args, given), delete: loader("delete") };
    if (this.offline) void this.warnIfNeverReached(first);
    return this.register(name, work, { ...opts, dependsOn: [first.passed, ...(opts.dependsOn ?? [])] });
  }

  /**
   * Something that lives elsewhere and is only written from this host, which must not be offline. One script makes it,
   * updates it and removes it. A replacement deletes first, or it would end with the thing gone.
   */
  object(name: string, args: StepArgs, opts: Options = {}): TrackedStep {
    return this.tracked(name, args, { ...opts, deleteBeforeReplace: true }, { delete: loader("delete") });
  }

  /** A new node, or a live one that Pulumi takes for new. Only the user can tell which, and the second has no claim. */
  private async warnIfNeverReached({ command }: TrackedStep): Promise<void> {
    const { node, parent } = this.setup;
    const warn = () =>
      pulumi.log.warn(
        `${node} is offline and has never been reached under this name, so it is not part of the network. ` +
          "If it is a live host that this `up` renames, moves or replaces, it may lose its network: " +
          "do that while it is online, and set offline in an `up` of its own.",
        parent,
      );
    if (await isKnown(command.create)) command.create.apply((create) => (create ? undefined : warn()));
    else await warn();
  }

  private tracked(name: string, args: StepArgs, opts: Options, extra: Partial<remote.CommandArgs>): TrackedStep {
    // Not `opts.parent`: a child follows an alias's name only if its own starts with its parent's, and the id must.
    const { parent } = this.setup;
    const leafAfter = isKnown(whenDone(opts.dependsOn ?? []));
    const fullName = this.nameOf(name);
    const inputs = this.offline ? offline.stdin : this.stdin(args, {}).apply(digest);
    const hub = new Hub(`${fullName}/attempt`, inputs, { parent, leafAfter, ...this.whileOffline });
    const claim = pulumi.all([hub.id, urnOf(parent)]).apply(([id, urn]) => `${digest(id)} ${digest(urn + fullName)}`);
    const { command, answer, passed } = this.run(name, args, { attempt: hub.attempt, claim }, opts, extra);
    const id = pulumi.unsecret(answer).apply(() => command.id);
    return { command, answer, passed, attempt: hub.attempt, id, claim };
  }

  private run(
    name: string,
    args: StepArgs,
    given: Variables,
    opts: Options,
    extra?: Partial<remote.CommandArgs>,
  ): Step {
    const work = this.offline ? offline : { ...this.work(args, given), ...extra };
    return this.register(
      name,
      { ...work, ...(args.secretOutput && { logging: remote.Logging.None }) },
      { ...opts, ...(args.secretOutput && { additionalSecretOutputs: ["stdout"] }), ...this.whileOffline },
    );
  }

  private get whileOffline(): Options {
    return this.offline ? { ignoreChanges: ["*"] } : {};
  }

  private work(args: StepArgs, given: Variables): Partial<remote.CommandArgs> {
    const stdin = this.stdin(args, given, this.sudoPassword);
    const create = unknownWith(pulumi.all([stdin, this.connection]), loader("create"));
    return { create, update: loader("update"), stdin };
  }

  private get commonVariables(): NonNullable<Variables> {
    const { component, node, args } = this.setup;
    const owner = `${pulumi.getProject()}/${pulumi.getStack()}/${component}/${node}`;
    return { node, owner, ssh_host: this.connection.host, instance_id: args.instanceId };
  }

  private stdin(
    { script, variables, timeoutSeconds = 120 }: StepArgs,
    given: Variables,
    sudoPassword?: pulumi.Output<string>,
  ): pulumi.Output<string> {
    return pulumi
      .output({ values: { ...this.commonVariables, ...given, ...variables }, sudoPassword })
      .apply((known) => stepInput(script, timeoutSeconds, known.values, known.sudoPassword));
  }

  private nameOf(step: string): string {
    const { component, node, role = node } = this.setup;
    return `${component}/${role}/${step}`;
  }

  private register(name: string, work: Partial<remote.CommandArgs>, opts: Options): Step {
    const { node, parent } = this.setup;
    // Stock sshd refuses the variables that would carry the previous output. stdout is the answer, and not for people.
    const args = {
      connection: this.connection,
      addPreviousOutputInEnv: false,
      logging: remote.Logging.Stderr,
      ...work,
    };
    // A login that echoes its input would put the password into the state.
    const hidden = this.sudoPassword && { additionalSecretOutputs: ["stdout", "stderr"] };
    const revealsAnswer = hidden !== undefined && !opts.additionalSecretOutputs;
    const setup = { name: this.nameOf(name), node, args, offline: this.offline, revealsAnswer };
    return withoutStackTraces(() => new Step(setup, { parent, hideDiffs, ...opts, ...hidden }));
  }
}

/** A packed script tells a reader nothing. The readable change is on the component. */
const hideDiffs = ["stdin"];

/** With no command, the provider does not dial. */
const offline = { stdin: "offline" };
