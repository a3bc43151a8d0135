import { local } from "@pulumi/command";
import * as pulumi from "@pulumi/pulumi";
import { withoutStackTraces } from "./stack-traces";

/** Prints something new at every run, in sh and in cmd.exe alike. */
const printAttempt = "echo $(date +%s).$$.%RANDOM%";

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

  constructor(name: string, text: pulumi.Input<string>, opts: pulumi.CustomResourceOptions) {
    const args = {
      // The provider previews an unknown secret as no change. This way the command is unknown whenever the text is.
      create: pulumi.unsecret(pulumi.output(text).apply(() => printAttempt)),
      stdin: text,
      logging: local.Logging.None,
      addPreviousOutputInEnv: false,
    };
    const hub = withoutStackTraces(() => new local.Command(name, args, opts));
    this.text = hub.stdin.apply((echoed) => echoed ?? "");
    this.attempt = hub.stdout;
    this.resource = hub;
    // A preview makes up an id for what it would create, and a saved plan must not hold that.
    this.id = hub.stdout.apply(() => hub.id);
  }
}
