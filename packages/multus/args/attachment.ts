import { z } from "zod";
import { dnsLabel, dnsSubdomain, flag, interfaceName, ipAddress, matching } from "../../core/fields";
import { annotationsShape, labelsShape } from "../../core/manifests/labels";
import { object, record, type Shape } from "../../core/shape";
import { type MultusSbrArgs, type MultusTuningArgs, sbrShape, tuningShape } from "./chained";
import { interfaceAddress, mac } from "./fields";
import { ipamShape, type MultusIpamArgs } from "./ipam";
import { hostLocalRangeShape, type MultusHostLocalRangeArgs } from "./ipam/host-local";
import { linkShape, type MultusLinkArgs } from "./links";
import {
  mirrorConsumerShape,
  mirrorProducerShape,
  type MultusMirrorConsumerArgs,
  type MultusMirrorProducerArgs,
} from "./mirrors";

export const MultusCniVersion = {
  V010: "0.1.0",
  V020: "0.2.0",
  V030: "0.3.0",
  V031: "0.3.1",
  V040: "0.4.0",
  V100: "1.0.0",
  V110: "1.1.0",
} as const;
export type MultusCniVersion = (typeof MultusCniVersion)[keyof typeof MultusCniVersion];

/** One node's own addresses. Each key set here overrides the same key of `ipam.hostLocal`. */
export interface MultusNodeRangeArgs extends MultusHostLocalRangeArgs {
  /** Replaces the attachment's whole list of `ranges` on this node. */
  readonly ranges?: MultusHostLocalRangeArgs[];
}

const nodeRangeShape: Shape<MultusNodeRangeArgs> = object({
  ...hostLocalRangeShape.fields,
  ranges: z.array(hostLocalRangeShape).optional(),
});

/**
 * One node's settings for an attachment. If either key is set, each of the attachment's nodes gets its configuration as
 * a file over SSH.
 */
export interface MultusAttachmentNodeArgs {
  /** This node's NIC, for macvlan, ipvlan, vlan and `hostDevice.device`. */
  readonly master?: string;
  /** The addresses that this node gives out. No other node on the link may have them. */
  readonly hostLocal?: MultusNodeRangeArgs;
}

const attachmentNodeShape: Shape<MultusAttachmentNodeArgs> = object({
  master: interfaceName.optional(),
  hostLocal: nodeRangeShape.optional(),
});

/** An additional network for pods. Set exactly one link, such as `macvlan` or `bridge`. */
export interface MultusAttachmentArgs extends MultusLinkArgs {
  /**
   * The namespace of the NetworkAttachmentDefinition. It must exist.
   * @default "default"
   */
  readonly namespace?: string;
  /**
   * The name of the NetworkAttachmentDefinition. Set it if the name has a dot, or if two namespaces have attachments
   * with the same name.
   * @default its key in `attachments`
   */
  readonly objectName?: string;
  /** More labels for the NetworkAttachmentDefinition. */
  readonly labels?: Record<string, string>;
  /** More annotations for the NetworkAttachmentDefinition. */
  readonly annotations?: Record<string, string>;
  /**
   * Takes over an existing NetworkAttachmentDefinition. The object stays in the cluster when the attachment is removed.
   * @default the component's `adopt`
   */
  readonly adopt?: boolean;
  /** Where the interface's addresses come from. Without `ipam`, the interface has no address. */
  readonly ipam?: MultusIpamArgs;
  /** Sysctls and link settings, applied once the interface is made. */
  readonly tuning?: MultusTuningArgs;
  /** Source-based routing, which sends replies out through the interface that the request came in on. */
  readonly sbr?: MultusSbrArgs;
  /** Copies the pod's packets to mirrors of its `ovs` bridge. */
  readonly ovsMirrorProducer?: MultusMirrorProducerArgs;
  /** Gives the pod the packets that mirrors of its `ovs` bridge have copied. */
  readonly ovsMirrorConsumer?: MultusMirrorConsumerArgs;
  /**
   * The version of the CNI specification that the plugins are called with.
   * @default "0.4.0"
   */
  readonly cniVersion?: MultusCniVersion;
  /**
   * The `name` in the CNI configuration, under which host-local keeps its record.
   * @default the object's name
   */
  readonly cniNetworkName?: string;
  /**
   * The CNI capabilities to declare, such as "ips", "mac" or "deviceID". They are declared on the link, except that
   * "mac" goes to `tuning` if that is set. Without them, Multus still passes a pod's `ips` and `mac` on, by a
   * deprecated method.
   * @default "ips" and "mac", on each plugin that takes them
   */
  readonly capabilities?: string[];
  /**
   * Limits the attachment to these nodes, keyed by their Kubernetes names. The nodes get the label that `nodeSelector`
   * selects.
   * @example { w1: {}, w2: { master: "enp3s0" } }
   */
  readonly nodes?: Record<string, MultusAttachmentNodeArgs>;
}

const cniNetworkName = matching(
  /^[a-z0-9][\w.-]*$/i,
  "is not a CNI network's name. Start with a letter or a digit, and go on with those and _ . - only.",
);

const capability = matching(/^[a-z][\w./-]*$/i, "is not a capability. Write it like ips or portMappings.");

export const attachmentShape: Shape<MultusAttachmentArgs> = object({
  namespace: dnsLabel.optional(),
  objectName: dnsSubdomain.optional(),
  labels: labelsShape.optional(),
  annotations: annotationsShape.optional(),
  adopt: flag.optional(),
  ...linkShape.fields,
  ipam: ipamShape.optional(),
  tuning: tuningShape.optional(),
  sbr: sbrShape.optional(),
  ovsMirrorProducer: mirrorProducerShape.optional(),
  ovsMirrorConsumer: mirrorConsumerShape.optional(),
  cniVersion: z.enum(MultusCniVersion).optional(),
  cniNetworkName: cniNetworkName.optional(),
  capabilities: z.array(capability).optional(),
  nodes: record(dnsSubdomain, attachmentNodeShape).optional(),
});

/** The plugins that run after the link. */
export const chainedKeys = ["tuning", "sbr", "ovsMirrorProducer", "ovsMirrorConsumer"] as const;

/** An attachment that a pod joins, and the pod's settings for that interface. */
export interface MultusPodNetwork {
  /** A key of `attachments`. */
  readonly name: string;
  /**
   * The interface's name in the pod.
   * @default net1, net2 and so on
   */
  readonly interface?: string;
  /**
   * Fixed addresses with prefix lengths, such as 10.56.0.5/24. Needs `ipam.static`, or `ipam.hostLocal` for a single
   * address.
   */
  readonly ips?: string[];
  /** The interface's MAC address. Needs `macvlan`, `bridge`, `sriov`, `ovs`, `macvtap` or `tuning`. */
  readonly mac?: string;
  /**
   * Moves the pod's default route to these gateways, one for each address family. Multus 4.2.2 to 4.3.0 ignores this.
   */
  readonly defaultRoute?: string[];
}

export const podNetworkShape: Shape<MultusPodNetwork> = object({
  name: z.string(),
  interface: interfaceName.optional(),
  ips: z.array(interfaceAddress).optional(),
  mac: mac.optional(),
  defaultRoute: z.array(ipAddress()).optional(),
});
