// The objects that are lists of networks. Calico skips an entry that it cannot read.
import { z } from "zod";
import { object } from "../../../core/shape";
import { net } from "./policy-fields";

export interface NetworkSetSpec {
  readonly nets: readonly string[];
}

export interface IpReservationSpec {
  readonly reservedCIDRs: readonly string[];
}

export const networkSetShape = object({ nets: z.array(net).optional() });

export const ipReservationShape = object({ reservedCIDRs: z.array(net).optional() });

/** Calico puts this label on all that is in a namespace. */
export const namespaceLabel = "projectcalico.org/namespace";
