// The small resources of a mesh's tree.
import { local } from "@pulumi/command";
import * as pulumi from "@pulumi/pulumi";
import type { Host, StepArgs, TrackedStep } from "../../core/resources/host";
import { isKnown } from "../../core/resources/outputs";
import { componentType } from "../../core/summary";
import { type HostReport, parseHostReport } from "../plan/roster";
import type { KubenetExternalPeerSpec, KubenetSpec, KubenetZoneSpec } from "../spec";

/** Shows in a preview the settings that hold for all nodes. */
export class KubenetSettings extends pulumi.ComponentResource {
  constructor(name: string, spec: KubenetSpec, listenPort: number | undefined, opts: pulumi.ComponentResourceOptions) {
    const { nodes, zones, externalPeers, ...settings } = spec;
    super(componentType("KubenetSettings"), name, { ...settings, listenPort }, opts);
  }
}

/** A direct link. Its members' steps do the work; this shows it, and changes to it, in a preview. */
export class KubenetZone extends pulumi.ComponentResource {
  constructor(name: string, zone: KubenetZoneSpec, opts: pulumi.ComponentResourceOptions) {
    super(componentType("KubenetZone"), name, zone, opts);
  }
}

/** Shows in a preview which key may enter the mesh. It can be unknown, so the spec does not hold it. */
export class KubenetExternalPeer extends pulumi.ComponentResource {
  constructor(
    name: string,
    args: KubenetExternalPeerSpec & { publicKey: pulumi.Input<string> },
    opts: pulumi.ComponentResourceOptions,
  ) {
    super(componentType("KubenetExternalPeer"), name, args, opts);
  }
}

/** A node's key pair. The private half is made on the host by the first step, and never leaves it. */
export class KubenetKey extends pulumi.ComponentResource {
  readonly step: TrackedStep;
  /** Undefined while the host has never been online. */
  readonly report: pulumi.Output<HostReport | undefined>;

  constructor(
    name: string,
    args: { version: number; host: Host; step: StepArgs },
    opts: pulumi.ComponentResourceOptions,
  ) {
    super(componentType("KubenetKey"), name, { version: args.version }, opts);
    this.step = args.host.step("prepare", args.step, { parent: this });
    this.report = this.step.answer.apply(parseHostReport);
  }
}

/**
 * Records what a pod is given when it starts, and warns in a preview that changes it.
 *
 * @param attempt That of the node's first step, which is unknown while the node is new.
 * @returns A value that is unknown until the node's first `up`, and known from then on.
 */
export function watchPodSettings(
  name: string,
  { settings, attempt }: { settings: string; attempt: pulumi.Output<string> },
  { parent, offline }: { parent: pulumi.Resource; offline: boolean },
): pulumi.Output<unknown> {
  // The record keeps the first `environment` that it is given. Its `stdout` is known exactly if the settings stay.
  const record = new local.Command(
    name,
    { stdin: settings, environment: attempt.apply((first) => ({ FIRST_ATTEMPT: first })) },
    { parent, ignoreChanges: offline ? ["*"] : ["environment"] },
  );
  const deployed = record.environment;
  deployed.apply(async () => {
    if (!pulumi.runtime.isDryRun() || (await isKnown(record.stdout))) return;
    await pulumi.log.warn(
      `This node's pods must be restarted after \`up\`, to get their new settings: ${settings}.`,
      parent,
    );
  });
  return deployed;
}
