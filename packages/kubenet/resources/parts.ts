// The small resources of a mesh's tree.
import { local, type remote } from "@pulumi/command";
import * as pulumi from "@pulumi/pulumi";
import type { Host, StepArgs } from "../../core/resources/host";
import { componentType } from "../../core/summary";
import { type HostReport, parseHostReport } from "../plan/roster";
import type { KubenetZoneSpec } from "../spec";

/** A direct link. Its members' steps do the work; this shows it, and changes to it, in a preview. */
export class KubenetZone extends pulumi.ComponentResource {
  constructor(name: string, zone: KubenetZoneSpec, opts: pulumi.ComponentResourceOptions) {
    super(componentType("KubenetZone"), name, zone, opts);
  }
}

/** Shows in a preview which key may enter the mesh. It can be unknown, so the spec does not hold it. */
export class KubenetExternalPeer extends pulumi.ComponentResource {
  constructor(name: string, args: { publicKey: pulumi.Input<string> }, opts: pulumi.ComponentResourceOptions) {
    super(componentType("KubenetExternalPeer"), name, args, opts);
  }
}

/** A node's key pair. The private half is made on the host by the first step, and never leaves it. */
export class KubenetKey extends pulumi.ComponentResource {
  readonly step: remote.Command;
  /** Undefined while the host has never been online. */
  readonly report: pulumi.Output<HostReport | undefined>;

  constructor(
    name: string,
    args: { version: number; host: Host; step: StepArgs },
    opts: pulumi.ComponentResourceOptions,
  ) {
    super(componentType("KubenetKey"), name, { version: args.version }, opts);
    this.step = args.host.step("prepare", args.step, { parent: this });
    this.report = this.step.stdout.apply(parseHostReport);
  }
}

async function isKnown(output: pulumi.Output<unknown>): Promise<boolean> {
  let known = false;
  // `apply` runs on known values only, and `isSecret` waits for it either way.
  await pulumi.isSecret(output.apply(() => (known = true)));
  return known;
}

/**
 * Records what a pod is given when it starts, and warns in a preview that changes it.
 * A program cannot read the old state. But in a preview, a Command's output is known exactly if it stays as it is,
 * so `witness`, a Command of the node that seldom changes, tells a changed record from a new one.
 */
export function watchPodSettings(
  name: string,
  { settings, witness }: { settings: string; witness: remote.Command },
  opts: pulumi.CustomResourceOptions,
): void {
  const record = new local.Command(name, { stdin: settings }, opts);
  witness.stdout.apply(async () => {
    if (!pulumi.runtime.isDryRun() || (await isKnown(record.stdout))) return;
    await pulumi.log.warn(
      `This node's pods must be restarted after \`up\`, to get their new settings: ${settings}.`,
      opts.parent,
    );
  });
}
