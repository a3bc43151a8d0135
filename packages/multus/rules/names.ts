// The rules for what the cluster and the nodes call an attachment.
import { duplicates, sortedEntries } from "../../core/records";
import { quoted, type Report } from "../../core/report";
import type { MultusSpec } from "../spec";
import { differsByNode } from "../spec/attachment";
import { objectNameOf, resourceNameKey } from "../spec/names";

const maxLabelName = 63;

export function checkNames({ attachments }: MultusSpec, report: Report): void {
  const objects = sortedEntries(attachments).map(([key, given]) => ({ key, given, name: objectNameOf(key, given) }));
  for (const { key, given, name } of objects) {
    const here = report.at(key);
    if (given.annotations?.[resourceNameKey] !== undefined)
      here.problem(["annotations", resourceNameKey], "is the link's resourceName. Set it there.");
    if (given.nodes && given.objectName !== undefined && name.length > maxLabelName)
      here.problem(["objectName"], `is too long for the label of its nodes. Use up to ${maxLabelName} characters.`);
    if (differsByNode(given) && (given.cniNetworkName ?? name) !== name)
      here.problem(["cniNetworkName"], `would hide the nodes' files, which Multus knows as ${name}. Remove it.`);
  }
  for (const [first, ...others] of duplicates(objects, ({ given, name }) => `${given.namespace}/${name}`)) {
    for (const { key, given, name } of others) {
      const cause = `is the object ${quoted(`${given.namespace}/${name}`)}, and so is ${first.key}.`;
      report.problem([key], `${cause} Give it another objectName or namespace.`);
    }
  }
  const files = objects
    .filter(({ given }) => differsByNode(given))
    .flatMap((object) => Object.keys(object.given.nodes ?? {}).map((node) => ({ ...object, node })));
  for (const [first, { key, name, node }] of duplicates(files, ({ name, node }) => `${node}/${name}`)) {
    const cause = `needs a file called ${name}, and so does ${first.key}, for Multus finds it by name alone.`;
    report.problem([key, "nodes", node], `${cause} Give one of them another objectName.`);
  }
}
