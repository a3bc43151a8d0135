// A program cannot read its stack's state. These Commands run nothing, and hand back what an earlier `up` gave them.
import { local } from "@pulumi/command";
import * as pulumi from "@pulumi/pulumi";

export interface Remembered {
  /** The text that the record already had, which is that of its first `up`. */
  readonly first: pulumi.Output<string>;
  /** Unknown until that `up`, and known from then on. */
  readonly deployed: pulumi.Output<string>;
}

export function remember(name: string, text: pulumi.Input<string>, opts: pulumi.CustomResourceOptions): Remembered {
  const record = new local.Command(name, { stdin: text }, { ...opts, ignoreChanges: ["stdin"] });
  // The provider makes up an id in a preview too, so only `stdout` tells whether the record exists yet.
  return { first: record.stdin.apply((echoed) => echoed ?? ""), deployed: record.stdout };
}
