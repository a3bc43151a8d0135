import { z } from "zod";
import { dnsLabel, dnsSubdomain, flag } from "../../core/fields";
import { labelsShape } from "../../core/manifests/labels";
import { object, type Shape } from "../../core/shape";
import { net } from "../rules/upstream/policy-fields";

/**
 * A list of addresses that policy rules select by label. It becomes a NetworkSet if it has a `namespace`, and otherwise
 * a GlobalNetworkSet.
 *
 * @example
 * { nets: ["198.51.100.0/24"], labels: { site: "office" } }
 */
export interface CalicoNetworkSetArgs {
  /** The set's networks or single addresses, IPv4 or IPv6. */
  readonly nets: string[];
  /** The labels that a rule's `selector` matches. */
  readonly labels?: Record<string, string>;
  /** The set's namespace, which must already exist. */
  readonly namespace?: string;
  /**
   * The set's name in the cluster.
   * @default the key
   */
  readonly objectName?: string;
  /**
   * Whether to take over an existing set. An adopted set stays in the cluster when you remove this entry.
   * @default the component's `adopt`
   */
  readonly adopt?: boolean;
}

export const networkSetShape: Shape<CalicoNetworkSetArgs> = object({
  nets: z.array(net),
  labels: labelsShape.optional(),
  namespace: dnsLabel.optional(),
  objectName: dnsSubdomain.optional(),
  adopt: flag.optional(),
});

/** An IPReservation: addresses of a pool that Calico gives only to a pod that asks for them. */
export interface CalicoReservationArgs {
  /** The networks or single addresses to reserve. A pod that already has one of these addresses keeps it. */
  readonly cidrs: string[];
  /**
   * Whether to take over an existing IPReservation. An adopted one stays in the cluster when you remove this entry.
   * @default the component's `adopt`
   */
  readonly adopt?: boolean;
}

export const reservationShape: Shape<CalicoReservationArgs> = object({ cidrs: z.array(net), adopt: flag.optional() });
