import { sortedEntries } from "../../core/records";
import type { ShellValue } from "../../core/scripts";
import type { MultusAttachmentArgs } from "../args";
import type { MultusSpec } from "../spec";
import { masterOptions, type Placement, placementsOf } from "../spec/attachment";
import { mergeNeeds, type MultusNeed, type MultusPlannedNeed } from "./needs";
import { subnetsOf } from "./ranges";

function kernelNeedsOf(attachment: MultusAttachmentArgs): MultusNeed[] {
  const { bridge, bond, ipam } = attachment;
  const modules = [
    ...(["macvlan", "ipvlan", "bridge", "macvtap"] as const).filter((link) => attachment[link]),
    ...(bond ? ["bonding"] : []),
    ...(masterOptions(attachment)?.vlanId === undefined ? [] : ["8021q"]),
  ];
  // The plugins turn IPv6 on inside a pod, but not on the bridge that is to hold its gateway.
  const gateway = bridge && (bridge.isGateway === true || bridge.isDefaultGateway) ? bridge.bridge : "-";
  return [
    ...modules.map((subject) => ({ kind: "module" as const, subject })),
    ...(subnetsOf(ipam).some(({ family }) => family === 6) ? [{ kind: "ipv6" as const, subject: gateway }] : []),
  ];
}

const placementsIn = (spec: MultusSpec): Placement[] =>
  sortedEntries(spec.attachments).flatMap(([name, given]) => placementsOf(name, given));

/** For the check pod. Over SSH, the first step tests these before it changes the host. */
export const kernelNeeds = (spec: MultusSpec): MultusPlannedNeed[] =>
  mergeNeeds(
    placementsIn(spec).flatMap(({ name, node, attachment }) =>
      kernelNeedsOf(attachment).map((need) => ({
        ...need,
        attachment: name,
        ...(node !== undefined && { nodes: [node] }),
      })),
    ),
  );

function asObstacle({ kind, subject }: MultusNeed): string {
  if (kind === "module") return `module ${subject}`;
  return subject === "-" ? "ipv6" : `gateway ${subject}`;
}

/** What the container runtime of every node must read. */
export const runtimeNeeds = (spec: MultusSpec): Record<string, ShellValue> => ({
  multus_plugin: spec.multus && (spec.multus.flavor === "thick" ? "multus-shim" : "multus"),
  bin_dir: spec.cniBinDir,
  config_dir: spec.cniConfigDir,
});

/** The variables of host/obstacles.sh, which the first step and `podnet status` share. */
export function hostNeeds(spec: MultusSpec): (node: string) => Record<string, ShellValue> {
  const placements = placementsIn(spec);
  return (node) => {
    // Each need once, so that a later attachment of the same kind runs no step again.
    const users = new Map<string, string>();
    for (const { name, attachment } of placements.filter((placed) => (placed.node ?? node) === node)) {
      for (const need of kernelNeedsOf(attachment).map(asObstacle)) users.set(need, users.get(need) ?? name);
    }
    return {
      ...runtimeNeeds(spec),
      kernel_needs: [...users].map(([need, name]) => `${name} ${need}`).join("\n"),
    };
  };
}
