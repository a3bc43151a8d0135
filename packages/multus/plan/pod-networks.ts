// What a pod needs in order to use attachments.
import { z } from "zod";
import { lookUp } from "../../core/records";
import { Report } from "../../core/report";
import { checkShape, object } from "../../core/shape";
import type { MultusPodNetwork } from "../args";
import { podNetworkShape } from "../args/attachment";
import { checkCommonNode, checkDefaultRouteWorks, checkName, checkPodNetworks } from "../rules/pod-networks";
import type { MultusAttachmentSpec, MultusSpec } from "../spec";
import { objectNameOf } from "../spec/names";

type Attachments = MultusSpec["attachments"];

/** The label of the nodes that an attachment is limited to. */
export const nodeLabel = (key: string, attachment: MultusAttachmentSpec): string =>
  `${attachment.namespace}.multus.podnet/${objectNameOf(key, attachment)}`;

export function checkAnnotationRequest(
  networks: readonly MultusPodNetwork[],
  { attachments, multus }: MultusSpec,
): Report {
  const report = new Report();
  const usable = checkShape(object({ networks: z.array(podNetworkShape) }), { networks }, report);
  if (!usable) return report;
  checkPodNetworks(usable.networks, attachments, report.at("networks"));
  checkDefaultRouteWorks(usable.networks, multus?.version, report.at("networks"));
  return report;
}

export function checkSelectorRequest(names: readonly string[], attachments: Attachments): Report {
  const report = new Report().at("names");
  for (const [position, name] of names.entries()) checkName(name, attachments, report.at(position));
  checkCommonNode(names, attachments, report);
  return report.root;
}

/** Always with the namespace, so that the pod may be in any. */
export function annotationsFor(
  networks: readonly MultusPodNetwork[],
  attachments: Attachments,
): Record<string, string> {
  const selections = networks.map((network) => ({
    name: objectNameOf(network.name, lookUp(attachments, network.name)),
    namespace: lookUp(attachments, network.name)?.namespace,
    interface: network.interface,
    ips: network.ips?.length ? network.ips : undefined,
    mac: network.mac,
    "default-route": network.defaultRoute,
  }));
  return selections.length === 0 ? {} : { "k8s.v1.cni.cncf.io/networks": JSON.stringify(selections) };
}

export const selectorFor = (names: readonly string[], attachments: Attachments): Record<string, string> =>
  Object.fromEntries(
    names.flatMap((name) => {
      const attachment = lookUp(attachments, name);
      return attachment?.nodes ? [[nodeLabel(name, attachment), "true"]] : [];
    }),
  );
