import * as pulumi from "@pulumi/pulumi";
import { canonicalHost } from "../../core/addresses";
import { hostAddress } from "../../core/fields";
import type { SshArgs } from "../../core/hosts";
import { entryOf, withoutUndefined } from "../../core/records";
import { whenKnown } from "../../core/resources/checked";
import { Host, type StepArgs } from "../../core/resources/host";
import type { Hub } from "../../core/resources/hub";
import { type Step, whenDone } from "../../core/resources/step";
import { compress } from "../../core/scripts";
import type { HostAccess } from "../../core/ssh/access";
import { componentType } from "../../core/summary";
import type { KubenetNodeArgs } from "../args";
import type { KubenetPlan } from "../plan";
import { presharedKeyLines } from "../plan/preshared-keys";
import type { Roster, RosterEntry } from "../plan/roster";
import type { KubenetNodeSpec } from "../spec";
import { prepareVariables, stageVariables, type StepScripts, stepScripts } from "../plan/scripts";
import type { Views } from "../plan/view";
import { KubenetKey, watchPodSettings } from "./parts";

interface NodeSetup {
  readonly mesh: string;
  readonly name: string;
  readonly args: KubenetNodeArgs;
  readonly ssh: SshArgs | undefined;
  readonly plan: KubenetPlan;
}

type Addresses = Record<"host" | "endpoint" | "siteEndpoint", pulumi.Input<string | undefined>>;

/** What every node's second step waits for. */
export interface Deployment {
  readonly hub: Hub;
  readonly roster: pulumi.Output<Roster>;
  readonly views: pulumi.Output<Views>;
  readonly presharedKey: pulumi.Output<string> | undefined;
}

/** What a preview shows of a node: its subnet, and what its args set. Its key shows `keyVersion`. */
function shownInputs({ name, args, plan }: NodeSetup): pulumi.Inputs {
  const { index, keyVersion, host: facts, ...settings } = entryOf(plan.spec.nodes, name);
  const { host, endpoint, siteEndpoint, instanceId, offline } = args;
  const given = Object.entries(settings).filter(([key]) => key in withoutUndefined(args));
  const { podCidr } = entryOf(plan.nodes, name);
  return { podCidr, host, endpoint, siteEndpoint, instanceId, offline, ...Object.fromEntries(given) };
}

/** One machine of the mesh. The mesh takes all nodes through each of the steps together. */
export class KubenetNode extends pulumi.ComponentResource {
  /** Undefined while the host has never been online. */
  readonly entry: pulumi.Output<RosterEntry | undefined>;
  /** Unknown until the node's first `up`. */
  readonly deployed: pulumi.Output<unknown>;
  readonly cleanup: Step;
  /** Hidden from the SDK, which searches a step and its parents for unknowns, and would walk the whole plan each time. */
  readonly #setup: NodeSetup;
  private readonly spec: KubenetNodeSpec;
  private readonly host: Host;
  private readonly scripts: StepScripts;
  private readonly claim: pulumi.Output<string>;
  private readonly firstStepId: pulumi.Output<string>;
  private readonly handBack: StepArgs;

  constructor(setup: NodeSetup, opts: pulumi.ComponentResourceOptions) {
    const { mesh, name, args, ssh, plan } = setup;
    const { podCidr, podCidrV6 } = entryOf(plan.nodes, name);
    super(componentType("KubenetNode"), `${mesh}/${name}`, shownInputs(setup), opts);

    this.#setup = setup;
    this.spec = entryOf(plan.spec.nodes, name);
    this.host = new Host({ component: mesh, node: name, args, ssh, parent: this });
    this.scripts = stepScripts(plan.spec.adopt);

    const { bridge, mtu, cniNetworkName, adopt } = plan.spec;
    const addresses = this.checkedAddresses();
    const step = {
      script: this.scripts.prepare,
      variables: {
        ...prepareVariables(plan, name),
        endpoint: addresses.endpoint,
        site_endpoint: addresses.siteEndpoint,
      },
      // Long enough to wait for cloud-init and the package lock.
      timeoutSeconds: 900,
    };
    const key = new KubenetKey(
      `${mesh}/${name}/key`,
      { version: this.spec.keyVersion, host: this.host, step },
      { parent: this },
    );
    const script = this.scripts.cleanup;
    const variables = { adopt, leave_to_ansible: this.spec.leaveToAnsible, other_owners: adopt ? "replace" : "refuse" };
    this.cleanup = this.host.cleanup(key.step, "cleanup", { script, variables });
    this.claim = key.step.claim;
    this.firstStepId = key.step.id;
    this.handBack = { script, variables: { ...variables, verb: "delete", claim: this.claim } };
    this.entry = this.rosterEntry(key, addresses);
    key.report.apply(async (report) => {
      for (const warning of report?.warnings ?? []) await pulumi.log.warn(warning, this);
    });

    const subnets = [podCidr, podCidrV6].filter(Boolean).join(" and ");
    const settings = `subnet ${subnets}, mtu ${mtu}, bridge ${bridge}, network ${cniNetworkName}`;
    this.deployed = watchPodSettings(
      `${mesh}/${name}/pod-settings`,
      { settings, attempt: key.step.attempt },
      { parent: this, offline: this.host.offline },
    );
  }

  apply({ hub, views, presharedKey }: Deployment): Step {
    const { name, plan } = this.#setup;
    const opts = { dependsOn: [this.cleanup.passed] };
    // Hands the host back if it was taken over, and else finds that it owns nothing there.
    if (this.spec.leaveToAnsible) return this.host.stepAfter(hub, "apply", this.handBack, opts);

    const variables = this.host.offline
      ? {}
      : {
          ...stageVariables(plan, name),
          claim: this.claim,
          public_key: views.apply((all) => all.publicKeyOf(name)),
          packed_view: views.apply((all) => compress(all.of(name))),
          preshared_keys: presharedKey?.apply((key) => presharedKeyLines(plan, name, key).join("\n")),
        };
    return this.host.stepAfter(hub, "apply", { script: this.scripts.apply, variables }, opts);
  }

  /** Undefined for a host that has no program of ours to probe with. */
  verify(applied: Hub): Step | undefined {
    if (this.spec.leaveToAnsible) return undefined;
    const verify = this.host.stepAfter(applied, "verify", { script: this.scripts.verify, timeoutSeconds: 300 });
    if (!this.host.offline) verify.answer.apply((answer) => this.warnOf(answer.split("\n").filter(Boolean)));
    return verify;
  }

  /** What verifying has to say when packets flow. It would scroll by unseen. */
  async warnOf(notices: readonly string[]): Promise<void> {
    for (const notice of notices) await pulumi.log.warn(`${notice} (when this node was last verified)`, this);
  }

  /** What an atomic rollout logs in with, once the host is claimed. It changes when the first step is replaced. */
  get access(): pulumi.Output<HostAccess> {
    return pulumi
      .all([this.host.access, this.claim, this.firstStepId, whenDone([this.cleanup.passed])])
      .apply(([{ variables, ...access }, claim, id]): HostAccess => ({
        ...access,
        variables: { ...variables, claim, first_step: id },
      }));
  }

  /** It stays known while the mesh changes. Otherwise a preview would replace whatever has it among its triggers. */
  readyAfter(last: pulumi.Input<pulumi.Resource>): pulumi.Output<boolean> {
    return pulumi.all([this.deployed, whenDone([last])]).apply(() => !this.host.offline);
  }

  private checkedAddresses(): Addresses {
    const { name, args } = this.#setup;
    const checked = (field: keyof Addresses) =>
      whenKnown(args[field], hostAddress.optional(), ["nodes", name, field], this);
    return { host: checked("host"), endpoint: checked("endpoint"), siteEndpoint: checked("siteEndpoint") };
  }

  private rosterEntry(key: KubenetKey, given: Addresses): pulumi.Output<RosterEntry | undefined> {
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
