import { sortedEntries } from "../../core/records";
import type { ShellValue } from "../../core/scripts";
import type { MultusAttachmentArgs } from "../args";
import type { MultusSpec } from "../spec";
import { masterOptions, placementsOf } from "../spec/attachment";
import { subnetsOf } from "./ranges";

function kernelNeedsOf(attachment: MultusAttachmentArgs): string[] {
  const { bridge, ipam } = attachment;
  const modules = [
    ...(["macvlan", "ipvlan", "bridge", "macvtap"] as const).filter((link) => attachment[link]),
    ...(attachment.bond ? ["bonding"] : []),
    ...(masterOptions(attachment)?.vlanId === undefined ? [] : ["8021q"]),
  ];
  // The plugins turn IPv6 on inside a pod, but not on the bridge that is to hold its gateway.
  const ipv6 = bridge && (bridge.isGateway === true || bridge.isDefaultGateway) ? `gateway ${bridge.bridge}` : "ipv6";
  return [
    ...modules.map((module) => `module ${module}`),
    ...(subnetsOf(ipam).some(({ family }) => family === 6) ? [ipv6] : []),
  ];
}

/** What the container runtime of every node must read. */
export const runtimeNeeds = (spec: MultusSpec): Record<string, ShellValue> => ({
  multus_plugin: spec.multus && (spec.multus.flavor === "thick" ? "multus-shim" : "multus"),
  bin_dir: spec.cniBinDir,
  config_dir: spec.cniConfigDir,
});

/** The variables of host/obstacles.sh, which the first step and `podnet status` share. */
export function hostNeeds(spec: MultusSpec): (node: string) => Record<string, ShellValue> {
  const placements = sortedEntries(spec.attachments).flatMap(([name, given]) => placementsOf(name, given));
  return (node) => {
    // Each need once, so that a later attachment of the same kind runs no step again.
    const users = new Map<string, string>();
    for (const { name, attachment } of placements.filter((placed) => (placed.node ?? node) === node)) {
      for (const need of kernelNeedsOf(attachment)) users.set(need, users.get(need) ?? name);
    }
    return {
      ...runtimeNeeds(spec),
      kernel_needs: [...users].map(([need, name]) => `${name} ${need}`).join("\n"),
    };
  };
}
