import * as pulumi from "@pulumi/pulumi";
import { lookUp, mapRecord } from "../../core/records";
import type { Report } from "../../core/report";
import { enforce } from "../../core/resources/checked";
import { claimCluster, guardInstallation, recordInstallation } from "../../core/resources/cluster-owner";
import { construct, guardedBy } from "../../core/resources/component";
import { type Dependency, whenDone } from "../../core/resources/step";
import { componentType } from "../../core/summary";
import type { MultusAttachmentsArgs, MultusPodNetwork } from "../args";
import { multus } from "../definition";
import { annotationsFor, checkAnnotationRequest, checkSelectorRequest, selectorFor } from "../plan/pod-networks";
import type { MultusSpec } from "../spec";
import { createAgents, createCheck, createRights } from "./agents";
import type { Context } from "./context";
import { createDefinitions } from "./definitions";
import { setUpHosts } from "./hosts";
import { guardNeeds, guardPrimaryNetwork } from "./needs-check";
import { createTestPod, labelNodes } from "./objects";
import { guardRuntimes } from "./runtime-check";

/** What a pod needs in order to use one attachment. */
export interface MultusAttachmentOutputs {
  /** The namespace of the NetworkAttachmentDefinition. */
  readonly namespace: string;
  /** For a pod that joins this attachment alone. */
  readonly annotations: Record<string, string>;
  /** Empty unless the attachment is limited to some nodes. */
  readonly nodeSelector: Record<string, string>;
}

interface Parts {
  readonly spec: MultusSpec;
  readonly definitions: Record<string, pulumi.Resource>;
  /** What every attachment relies on. */
  readonly shared: Dependency[];
}

// Not a field: Pulumi's schema inference takes every field for an output.
const partsOf = new WeakMap<MultusAttachments, Parts>();

/** The value is known in a preview, and what uses it is made after the attachments and deleted before them. */
function whenReady<T extends object>(
  value: T,
  names: readonly string[],
  { definitions, shared }: Parts,
): pulumi.Output<T> {
  const resources = [...names.flatMap((name) => lookUp(definitions, name) ?? []), ...shared];
  return whenDone(resources).apply(() => value);
}

function partsFor(component: MultusAttachments, method: string, check: (spec: MultusSpec) => Report): Parts {
  const parts = partsOf.get(component);
  if (!parts) throw new Error(`${method} needs the MultusAttachments that this program made.`);
  const report = check(parts.spec);
  enforce({ report, spec: report.ok ? parts.spec : undefined }, `The call of ${method}`, component);
  return parts;
}

function guarded(context: Context): Context {
  const { multus: installsMultus, images } = context.spec;
  const loss =
    "Multus, and would delete it. To hand Multus over, first run `up` with the resource option retainOnDelete, and " +
    "then set install to false. To replace it with another Multus, remove the component first.";
  return guardedBy(
    context,
    installsMultus ? claimCluster(context, "multus") : guardInstallation(context, loss),
    images.whereabouts ? claimCluster(context, "whereabouts") : undefined,
  );
}

/**
 * Second networks for pods, through Multus.
 *
 * @example
 * const multus = new MultusAttachments("extra", {
 *   version: "4.3.0",
 *   attachments: {
 *     storage: { macvlan: { master: "eno2" }, ipam: { whereabouts: { range: "10.56.0.0/24" } } },
 *   },
 * });
 */
export class MultusAttachments extends pulumi.ComponentResource {
  /** @internal */
  static readonly __pulumiType = componentType("MultusAttachments");

  /** For each attachment, what a pod needs in order to use it. */
  readonly attachments: pulumi.Output<Record<string, MultusAttachmentOutputs>>;

  constructor(name: string, args: MultusAttachmentsArgs, opts?: pulumi.ComponentResourceOptions) {
    const { type, inputs, contextOf } = construct(multus, name, args);
    super(type, name, inputs, opts);
    const context = guarded(contextOf(this));
    const { spec } = context;

    const rights = createRights(context);
    const hosts = setUpHosts(context, rights.multus?.resources ?? []);
    const steps = Object.values(hosts);
    const claimed = steps.map(({ cleanup }) => cleanup.passed);
    const afterRuntimes = guardedBy(context, guardRuntimes(context, rights.multus, claimed));
    const afterPrimary = guardedBy(afterRuntimes, guardPrimaryNetwork(afterRuntimes, rights.multus));
    const agents = createAgents(afterPrimary, rights, claimed);
    const applied = steps.map(({ apply }) => apply.passed);
    if (spec.multus) recordInstallation(context, agents, opts?.retainOnDelete === true);
    const needsMet = guardNeeds(afterPrimary, rights.multus ?? rights.whereabouts, { hosts: applied, agents });
    const check = createCheck(guardedBy(afterPrimary, needsMet), applied);
    // After the check, so that a change which the nodes cannot serve leaves the working definition in place.
    const definitions = createDefinitions(context, [...rights.crds, ...check], hosts);
    const shared = [...agents, ...(check.length > 0 ? check : applied), ...labelNodes(context, definitions, hosts)];
    createTestPod(context, [...shared, ...Object.values(definitions)]);

    const { attachments } = spec;
    const parts = { spec, definitions, shared };
    partsOf.set(this, parts);
    const outputs = mapRecord(attachments, ({ namespace }, attachment) => ({
      namespace,
      annotations: annotationsFor([{ name: attachment }], attachments),
      nodeSelector: selectorFor([attachment], attachments),
    }));
    this.attachments = whenReady(outputs, Object.keys(attachments), parts);
    this.registerOutputs({ attachments: this.attachments });
  }

  /**
   * The annotations of a pod that joins these networks.
   *
   * @example multus.podAnnotations([{ name: "storage", interface: "san0" }])
   */
  podAnnotations(networks: MultusPodNetwork[]): pulumi.Output<Record<string, string>> {
    const parts = partsFor(this, "podAnnotations", (spec) => checkAnnotationRequest(networks, spec));
    return whenReady(
      annotationsFor(networks, parts.spec.attachments),
      networks.map(({ name }) => name),
      parts,
    );
  }

  /** The `nodeSelector` of a pod that uses all of these attachments. */
  nodeSelector(names: string[]): pulumi.Output<Record<string, string>> {
    const parts = partsFor(this, "nodeSelector", ({ attachments }) => checkSelectorRequest(names, attachments));
    return whenReady(selectorFor(names, parts.spec.attachments), names, parts);
  }
}
