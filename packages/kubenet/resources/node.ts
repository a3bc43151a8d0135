import type { remote } from "@pulumi/command";
import * as pulumi from "@pulumi/pulumi";
import { canonicalHost } from "../../core/addresses";
import { hostAddress } from "../../core/fields";
import type { SshArgs } from "../../core/hosts";
import { entryOf } from "../../core/records";
import { whenKnown } from "../../core/resources/checked";
import { Host } from "../../core/resources/host";
import type { Hub } from "../../core/resources/hub";
import { compress } from "../../core/scripts";
import { componentType } from "../../core/summary";
import type { KubenetNodeArgs } from "../args";
import { foreignRoutes } from "../plan/firewall";
import type { KubenetPlan } from "../plan";
import { presharedKeyLines } from "../plan/preshared-keys";
import type { RosterEntry } from "../plan/roster";
import type { KubenetNodeSpec } from "../spec";
import { prepareVariables, type StepScripts, stepScripts } from "./scripts";
import type { Views } from "../plan/view";
import { KubenetKey, watchPodSettings } from "./parts";

interface NodeSetup {
  readonly mesh: string;
  readonly name: string;
  readonly args: KubenetNodeArgs;
  readonly ssh: SshArgs | undefined;
  readonly plan: KubenetPlan;
}

/** What every node's second step waits for. */
export interface Deployment {
  readonly hub: Hub;
  readonly views: pulumi.Output<Views>;
  readonly presharedKey: pulumi.Output<string> | undefined;
}

/** One machine of the mesh. The mesh takes all nodes through each of the steps together. */
export class KubenetNode extends pulumi.ComponentResource {
  /** Undefined while the host has never been online. */
  readonly entry: pulumi.Output<RosterEntry | undefined>;
  private readonly spec: KubenetNodeSpec;
  private readonly host: Host;
  private readonly scripts: StepScripts;
  private readonly cleanup: remote.Command;

  constructor(
    private readonly setup: NodeSetup,
    opts: pulumi.ComponentResourceOptions,
  ) {
    const { mesh, name, args, ssh, plan } = setup;
    const { podCidr, podCidrV6, tunnelAddress } = entryOf(plan.nodes, name);
    const { endpoint, siteEndpoint, instanceId } = args;
    super(
      componentType("KubenetNode"),
      `${mesh}/${name}`,
      { podCidr, tunnelAddress, endpoint, siteEndpoint, instanceId },
      opts,
    );

    this.spec = entryOf(plan.spec.nodes, name);
    this.host = new Host({ component: mesh, node: name, args, ssh, parent: this });
    this.scripts = stepScripts(plan.spec.adopt);

    const { bridge, mtu, cniNetworkName, adopt } = plan.spec;
    // Long enough to wait for cloud-init and the package lock.
    const step = { script: this.scripts.prepare, variables: prepareVariables(plan, name), timeoutSeconds: 900 };
    const key = new KubenetKey(
      `${mesh}/${name}/key`,
      { version: this.spec.keyVersion, host: this.host, step },
      { parent: this },
    );
    this.cleanup = this.host.cleanup(
      "cleanup",
      { script: this.scripts.cleanup, variables: { adopt } },
      { dependsOn: key.step },
    );
    this.entry = this.rosterEntry(key);

    const subnets = [podCidr, podCidrV6].filter(Boolean).join(" and ");
    watchPodSettings(
      `${mesh}/${name}/pod-settings`,
      { settings: `subnet ${subnets}, mtu ${mtu}, bridge ${bridge}, network ${cniNetworkName}`, witness: this.cleanup },
      { parent: this, ignoreChanges: this.host.offline ? ["*"] : undefined },
    );
  }

  apply({ hub, views, presharedKey }: Deployment): remote.Command {
    const { name, plan } = this.setup;
    const { adopt } = plan.spec;
    const opts = { dependsOn: [this.cleanup, hub.resource] };
    // Hands the host back if it was taken over, and else finds that it owns nothing there.
    if (this.spec.leaveToAnsible)
      return this.host.step("apply", { script: this.scripts.cleanup, variables: { adopt } }, opts);

    const variables = this.host.offline
      ? {}
      : {
          attempt: hub.attempt,
          adopt,
          key_version: this.spec.keyVersion,
          public_key: views.apply((all) => all.publicKeyOf(name)),
          lans: foreignRoutes(plan.spec, name).join(" "),
          packed_view: views.apply((all) => compress(all.of(name))),
          preshared_keys: presharedKey?.apply((key) => presharedKeyLines(plan, name, key).join("\n")),
        };
    return this.host.step("apply", { script: this.scripts.apply, variables }, opts);
  }

  /** Undefined for a host that has no program of ours to probe with. */
  verify(applied: Hub): remote.Command | undefined {
    if (this.spec.leaveToAnsible) return undefined;
    const step = { script: this.scripts.verify, variables: { attempt: applied.attempt }, timeoutSeconds: 300 };
    const verify = this.host.step("verify", step, { dependsOn: applied.resource });
    // Packets flow, so the step passes, and its output would scroll by unseen.
    verify.stdout.apply(async (printed) => {
      const [notice] = /^The zone link is down.*/m.exec(printed) ?? [];
      if (notice && !this.host.offline) await pulumi.log.warn(`${notice} (when this node was last verified)`, this);
    });
    return verify;
  }

  private rosterEntry(key: KubenetKey): pulumi.Output<RosterEntry | undefined> {
    const { name, args } = this.setup;
    const checked = (field: "host" | "endpoint" | "siteEndpoint") =>
      whenKnown(args[field], hostAddress.optional(), ["nodes", name, field], this);
    const given = { host: checked("host"), endpoint: checked("endpoint"), siteEndpoint: checked("siteEndpoint") };
    return pulumi.output({ ...given, report: key.report }).apply(({ report, host, endpoint, siteEndpoint }) => {
      if (!report) return undefined;
      const { publicKey, defaultAddress, lanAddresses } = report;
      return {
        publicKey,
        host,
        endpoint: this.spec.behindNat ? undefined : canonicalHost(endpoint ?? defaultAddress),
        siteEndpoint: this.spec.site === undefined ? undefined : canonicalHost(siteEndpoint ?? defaultAddress),
        lanAddresses: lanAddresses.length > 0 ? lanAddresses : undefined,
      };
    });
  }
}
