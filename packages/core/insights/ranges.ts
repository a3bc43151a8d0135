import { type Cidr, parseCidr } from "../addresses";
import type { Path } from "../report";
import type { Covers, Instance } from "./instance";

/** An address range that a component takes for itself. */
export interface Claim {
  /** A key of the args, or a key and the name of a zone, pool, network or attachment. */
  readonly path: Path;
  readonly cidr: Cidr;
}

export interface Ranges<Spec> {
  /**
   * The cluster's own ranges come first, and those inside them later.
   * @param sibling Another component of the same kind, if the claims are to be compared with that one's.
   */
  claims(spec: Spec, sibling?: Spec): Claim[];
  /** For a kind of which two may share a range: what is wrong between them. It replaces the comparison of claims. */
  collisions?(earlier: Instance<Spec>, later: Instance<Spec>, covers: Covers): string[];
}

export const claim = (path: Path, cidr: Cidr | undefined): Claim[] => (cidr ? [{ path, cidr }] : []);

const clusterKeys = ["podCidr", "podCidrV6", "serviceCidr", "serviceCidrV6"] as const;

/** The ranges of the pods and of the services. */
export const clusterClaims = (spec: Partial<Record<(typeof clusterKeys)[number], string>>): Claim[] =>
  clusterKeys.flatMap((key) => claim([key], parseCidr(spec[key])));
