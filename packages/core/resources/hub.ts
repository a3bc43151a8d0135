import { local } from "@pulumi/command";
import * as pulumi from "@pulumi/pulumi";

/**
 * A point that many steps pass through. It runs nothing.
 *
 * N steps that each depend on N others put N² edges into the state; through a hub they put 2N.
 */
export class Hub {
  /** The text that went in, depending on the hub alone. */
  readonly text: pulumi.Output<string>;
  /**
   * New whenever the text changes, even back to an earlier value. A failed step keeps its old inputs, so without
   * this among them, reverting the program would end green on a half-changed host.
   */
  readonly attempt: pulumi.Output<string>;
  /** For `dependsOn`. */
  readonly resource: pulumi.Resource;

  constructor(name: string, text: pulumi.Input<string>, opts: pulumi.CustomResourceOptions) {
    const hub = new local.Command(name, { stdin: text }, { ...opts, replaceOnChanges: ["stdin"] });
    this.text = hub.stdin.apply((echoed) => echoed ?? "");
    this.attempt = hub.id;
    this.resource = hub;
  }
}
