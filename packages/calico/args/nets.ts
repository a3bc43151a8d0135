import { z } from "zod";
import { dnsLabel, dnsSubdomain, flag } from "../../core/fields";
import { labelsShape } from "../../core/manifests/labels";
import { object, type Shape } from "../../core/shape";
import { net } from "../rules/upstream/policy-fields";

/**
 * Addresses that rules select by label: a NetworkSet if it has a `namespace`, and else a GlobalNetworkSet.
 *
 * @example
 * { nets: ["198.51.100.0/24"], labels: { site: "office" } }
 */
export interface CalicoNetworkSetArgs {
  /** Networks or addresses, of either family. */
  readonly nets: string[];
  /** What a rule's `selector` sees. */
  readonly labels?: Record<string, string>;
  /** The namespace that it is in, which must exist. */
  readonly namespace?: string;
  /**
   * Its name in the cluster.
   * @default the key
   */
  readonly objectName?: string;
  /**
   * The set exists already: take it over, and leave it on removal.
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
  /** Networks or addresses. A pod that has one of them already keeps it. */
  readonly cidrs: string[];
  /**
   * The reservation exists already: take it over, and leave it on removal.
   * @default the component's `adopt`
   */
  readonly adopt?: boolean;
}

export const reservationShape: Shape<CalicoReservationArgs> = object({ cidrs: z.array(net), adopt: flag.optional() });
