// The address ranges that a component takes for itself.
import { parseSubnet } from "../contiv/args/ranges";
import { type Cidr, formatCidr, parseCidr } from "../core/addresses";
import { sortedEntries } from "../core/records";
import { formatPath, type Path } from "../core/report";
import { claimsOf as meshClaims } from "../kubenet/rules/ranges";
import { placementsOf } from "../multus/plan/attachment";
import { subnetsOf } from "../multus/plan/ranges";
import type { Component, Specs } from "./component";

export interface Claim {
  /** A key of the args, or a key and the name of a zone, pool, network or attachment. */
  readonly path: Path;
  readonly cidr: Cidr;
}

export const describeClaim = ({ path, cidr }: Claim): string => `${formatPath(path)} (${formatCidr(cidr)})`;

const claim = (path: Path, cidr: Cidr | undefined): Claim[] => (cidr ? [{ path, cidr }] : []);

const clusterRanges = (spec: Pick<Specs["CalicoNetwork"], "podCidr" | "podCidrV6" | "serviceCidr" | "serviceCidrV6">) =>
  (["podCidr", "podCidrV6", "serviceCidr", "serviceCidrV6"] as const).flatMap((key) =>
    claim([key], parseCidr(spec[key])),
  );

export const poolClaims = ({ pools }: Specs["CalicoNetwork"]): Claim[] =>
  sortedEntries(pools).flatMap(([name, { cidr }]) => claim(["pools", name], parseCidr(cidr)));

const contivClaims = (spec: Specs["ContivNetwork"]): Claim[] => [
  ...clusterRanges(spec),
  ...claim(["globals", "privateSubnet"], parseCidr(spec.globals.privateSubnet)),
  ...sortedEntries(spec.networks).flatMap(([name, { subnet, subnetV6 }]) => [
    ...claim(["networks", name], parseSubnet(subnet)?.network),
    ...claim(["networks", name], parseCidr(subnetV6)),
  ]),
];

const attachmentClaims = ({ attachments }: Specs["MultusAttachments"]): Claim[] =>
  sortedEntries(attachments).flatMap(([name, given]) =>
    placementsOf(name, given)
      .flatMap(({ attachment }) => subnetsOf(attachment.ipam))
      .map((cidr) => ({ path: ["attachments", name], cidr })),
  );

/** The cluster's own ranges come first, and those inside them later. */
export function claimsOf(component: Component): Claim[] {
  switch (component.kind) {
    case "KubenetMesh":
      // A network behind a node is someone else's: the mesh only routes to it.
      return meshClaims(component.spec).flatMap(({ use, path, cidr }) =>
        use === "lan" ? [] : claim(path.slice(0, 2), cidr),
      );
    case "CalicoNetwork":
      return [...clusterRanges(component.spec), ...poolClaims(component.spec)];
    case "ContivNetwork":
      return contivClaims(component.spec);
    case "MultusAttachments":
      return attachmentClaims(component.spec);
  }
}
