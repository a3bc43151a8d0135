import { local } from "@pulumi/command";
import * as pulumi from "@pulumi/pulumi";
import { unknownWith, withoutDependencies } from "./outputs";
import { withoutStackTraces } from "./stack-traces";

/** Prints something new at every run, in sh and in cmd.exe alike. */
const printAttempt = "echo $(date +%s).$$.%RANDOM%";

interface HubOptions extends pulumi.CustomResourceOptions {
  /** For a hub that gives one step its attempt id: it runs after this, and depends on nothing in the state. */
  readonly leafAfter?: Promise<unknown>;
}

/**
 * A point that steps pass through, and that gives them an attempt id.
 *
 * N steps that each depend on N others put N² edges into the state; through a hub they put 2N.
 */
export class Hub {
  /** The text that went in, depending on the hub alone. */
  readonly text: pulumi.Output<string>;
  /**
   * New whenever the text changes, even back to an earlier value. Pulumi keeps a failed step's old inputs, so without
   * this among them, reverting the program would skip that step and end green on a half-changed host.
   *
   * The hub is updated for it, and never replaced: `protect` forbids a replacement, and a saved plan insists on one.
   */
  readonly attempt: pulumi.Output<string>;
  /** The same for as long as the hub is in the state, under whatever name. */
  readonly id: pulumi.Output<string>;
  readonly resource: pulumi.Resource;

  constructor(name: string, text: pulumi.Input<string>, { leafAfter, ...opts }: HubOptions) {
    const input = pulumi.output(text);
    const args = {
      create: unknownWith(input, printAttempt),
      stdin: leafAfter ? pulumi.output(leafAfter.then(() => withoutDependencies(input))) : input,
      logging: local.Logging.None,
    };
    const hub = withoutStackTraces(() => new local.Command(name, args, { hideDiffs: ["stdin"], ...opts }));
    this.text = hub.stdin.apply((echoed) => echoed ?? "");
    this.attempt = hub.stdout;
    this.resource = hub;
    // A preview makes up an id for what it would create, and a saved plan must not hold that.
    this.id = hub.stdout.apply(() => hub.id);
  }
}
