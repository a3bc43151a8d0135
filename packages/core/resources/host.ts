import { remote, type types } from "@pulumi/command";
import * as pulumi from "@pulumi/pulumi";
import type { HostArgs, SshArgs } from "../hosts";
import { deleteLoader, type HostScript, loader, type ShellValue, stepInput } from "../scripts";
import { connectionTo } from "./connection";
import { withoutStackTraces } from "./stack-traces";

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
  /** Shell variables for the script, beside `node` and `owner`. A secret one makes the whole of stdin secret. */
  readonly variables?: Record<string, pulumi.Input<ShellValue>>;
  /** @default 120 */
  readonly timeoutSeconds?: number;
  /** For a step that prints a secret. */
  readonly secretOutput?: boolean;
}

/**
 * One machine, and the lifecycle of what a component does on it.
 *
 * Steps only ever create or update: they have no `delete` and no triggers, so no replacement can wipe a live host.
 * The one `delete` belongs to the cleanup, which has no `create` and therefore dials only on removal.
 */
export class Host {
  readonly offline: boolean;
  private readonly connection: types.input.remote.ConnectionArgs;

  constructor(private readonly setup: HostSetup) {
    this.offline = setup.args.offline ?? false;
    this.connection = connectionTo(setup.node, setup.args, setup.ssh, setup.parent);
  }

  /** This machine as the holder of a role. Its steps live on when the role passes to another node. */
  inRole(role: string): Host {
    return new Host({ ...this.setup, role });
  }

  /** An idempotent step. While the host is offline it keeps its last output, which is empty if it never ran. */
  step(name: string, args: StepArgs, opts: pulumi.CustomResourceOptions = {}): remote.Command {
    const work = this.offline ? { stdin: "offline" } : this.work(args);
    const secrecy = args.secretOutput ? { logging: remote.Logging.None } : {};
    return this.command(
      name,
      { ...work, ...secrecy },
      {
        ...opts,
        ...(args.secretOutput && { additionalSecretOutputs: ["stdout"] }),
        ...(this.offline && { ignoreChanges: ["*"] }),
      },
    );
  }

  /**
   * What runs when the node leaves. Let it depend on the first step and the later steps on it: a host that was never
   * reached then leaves nothing to delete, and one where a later step failed is still cleaned.
   */
  cleanup(name: string, args: StepArgs, opts: pulumi.CustomResourceOptions = {}): remote.Command {
    return this.command(name, this.offline ? {} : { delete: loader, stdin: this.stdin(args) }, opts);
  }

  /**
   * Something that lives elsewhere and is only written from this host, which must not be offline. One script makes it,
   * updates it and, with `verb=delete`, removes it. A replacement deletes first, or it would end with the thing gone.
   */
  object(name: string, args: StepArgs, opts: pulumi.CustomResourceOptions = {}): remote.Command {
    const work = { ...this.work(args), delete: deleteLoader };
    return this.command(name, work, { ...opts, deleteBeforeReplace: true });
  }

  private work(args: StepArgs): Pick<remote.CommandArgs, "create" | "stdin"> {
    const stdin = this.stdin(args, { ssh_host: this.connection.host, instance_id: this.setup.args.instanceId });
    // The provider previews an unknown secret as no change. This way the command is unknown whenever one of them is.
    return { create: pulumi.unsecret(pulumi.all([stdin, this.connection]).apply(() => loader)), stdin };
  }

  private stdin(
    { script, variables, timeoutSeconds = 120 }: StepArgs,
    machine?: StepArgs["variables"],
  ): pulumi.Output<string> {
    const { component, node } = this.setup;
    const owner = `${pulumi.getProject()}/${pulumi.getStack()}/${component}/${node}`;
    return pulumi
      .output({ node, owner, ...machine, ...variables })
      .apply((known) => stepInput(script, timeoutSeconds, known));
  }

  private command(name: string, args: Partial<remote.CommandArgs>, opts: pulumi.CustomResourceOptions): remote.Command {
    const { component, node, role = node, parent } = this.setup;
    // Stock sshd refuses the variables that would carry the previous output.
    const all = { connection: this.connection, addPreviousOutputInEnv: false, ...args };
    return withoutStackTraces(() => new remote.Command(`${component}/${role}/${name}`, all, { parent, ...opts }));
  }
}
