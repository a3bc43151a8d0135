import { randomUUID } from "node:crypto";
import { remote } from "@pulumi/command";
import * as pulumi from "@pulumi/pulumi";
import { answerIn, noAnswer } from "../scripts";
import { plainError } from "./checked";
import { isKnown } from "./outputs";

/** Something to list in `dependsOn`: a resource, or a step's `passed`. */
export type Dependency = pulumi.Input<pulumi.Resource>;

/** Resolves once all are done, and is known in every preview. */
export const whenDone = (dependencies: readonly Dependency[]): pulumi.Output<unknown> =>
  pulumi.all(dependencies.map((each) => pulumi.output<pulumi.Resource>(each).urn));

interface StepSetup {
  readonly name: string;
  readonly node: string;
  readonly args: remote.CommandArgs;
  readonly offline: boolean;
  /** stdout is a secret only for what may lie around the answer. */
  readonly revealsAnswer: boolean;
}

const thisRun = randomUUID();

/**
 * A script that is run on a host, and counts only once the host has said that it passed. An exit status of 0 does not
 * say so: a login with a forced command gives that too.
 */
export class Step {
  readonly command: remote.Command;
  /** What the script printed. While the host is offline it is the last answer, which is empty if there was none. */
  readonly answer: pulumi.Output<string>;
  /** What must wait for the step depends on this. */
  readonly passed: pulumi.Output<pulumi.Resource>;

  constructor(
    private readonly setup: StepSetup,
    private readonly opts: pulumi.CustomResourceOptions,
  ) {
    this.command = new remote.Command(setup.name, setup.args, opts);
    const answer = this.answerOf(this.command, () => this.retry(1));
    this.answer = setup.revealsAnswer ? pulumi.unsecret(answer) : answer;
    const answered: pulumi.Input<unknown> = pulumi.runtime.isDryRun() ? isKnown(this.answer) : this.answer;
    this.passed = pulumi.all<unknown>([this.command.urn, answered]).apply(() => this.command);
  }

  private answerOf(command: remote.Command, otherwise: () => pulumi.Output<string>): pulumi.Output<string> {
    // `stdout` is missing where `--target` has left a new step out.
    const stdout = command.stdout as pulumi.Output<string | undefined>;
    return pulumi.all([command.create, stdout]).apply(([create, printed]) => {
      const answer = answerIn(printed ?? "");
      if (answer !== undefined || printed === undefined) return pulumi.output(answer ?? "");
      // Steps of format 1 were given no verb, and did not frame their answers.
      if (!create?.includes("verb=")) return pulumi.output(printed);
      return this.setup.offline ? pulumi.output("") : otherwise();
    });
  }

  /**
   * The engine has stored a step that never ran as done, and would not run it again once the login is mended. So each
   * `up` adds a copy, until one has an answer. The copies go at the step's next change.
   */
  private retry(count: number): pulumi.Output<string> {
    const { name, node, args } = this.setup;
    const ignoreChanges = [...(this.opts.ignoreChanges ?? []), "triggers"];
    const copy = new remote.Command(
      `${name}/retry-${count}`,
      { ...args, delete: undefined, triggers: [thisRun] },
      { ...this.opts, ignoreChanges, protect: false },
    );
    return this.answerOf(copy, () =>
      pulumi.all([copy.triggers, copy.stdout]).apply(([triggers, printed]) => {
        if (triggers?.[0] !== thisRun) return this.retry(count + 1);
        throw plainError(noAnswer(node, printed), this.command);
      }),
    );
  }
}
