// Compares an attachment that is to be adopted with the live NetworkAttachmentDefinition.
import { lookUp, sortedEntries } from "../../core/records";
import { listWords, type Report } from "../../core/report";
import { valueAt } from "../../core/shape";
import type { DefinitionManifest } from "../manifests/attachment";
import { differingKeys } from "../spec/meaning";
import { checkAttachmentConfig } from "./raw";
import { resourceNameKey } from "../spec/names";

/** Manages the fields of adopted objects, and goes on doing so once they are the stack's own. */
export const fieldManager = "pulumi-podnet-multus";

export interface LiveDefinition {
  readonly metadata?: {
    readonly name?: string;
    readonly labels?: Readonly<Record<string, string>>;
    readonly annotations?: Readonly<Record<string, string>>;
    readonly managedFields?: readonly { readonly manager?: string; readonly fieldsV1?: unknown }[];
  };
  readonly spec?: { readonly config?: string };
}

/** Once an object has been taken over, the args are free to change it. */
export const isTakenOver = ({ metadata }: LiveDefinition): boolean =>
  metadata?.managedFields?.some(({ manager }) => manager === fieldManager) ?? false;

/** A patch cannot remove what another manager holds too. */
function checkLastingResource(wanted: DefinitionManifest, { metadata }: LiveDefinition, report: Report): void {
  if (lookUp(wanted.annotations, resourceNameKey) !== undefined) return;
  const field = ["f:metadata", "f:annotations", `f:${resourceNameKey}`];
  if (!metadata?.managedFields?.some(({ manager, fieldsV1 }) => manager !== fieldManager && valueAt(fieldsV1, field)))
    return;
  const command = `kubectl annotate -n ${wanted.namespace} net-attach-def ${wanted.name} ${resourceNameKey}-`;
  report.problem([], `has no resourceName, but the one that another tool has set would stay. First run: ${command}`);
}

function differingMarks(wanted: DefinitionManifest, { metadata }: LiveDefinition): string[] {
  const differing = (kind: "labels" | "annotations") =>
    sortedEntries(wanted[kind]).flatMap(([key, value]) => (lookUp(metadata?.[kind], key) === value ? [] : key));
  const losesResource = metadata?.annotations?.[resourceNameKey] && !lookUp(wanted.annotations, resourceNameKey);
  return [
    ...differing("labels").map((key) => `the label ${key}`),
    ...[...differing("annotations"), ...(losesResource ? [resourceNameKey] : [])].map((key) => `the annotation ${key}`),
  ];
}

/** A patch previews as a create, with no diff. So the take-over itself must change nothing that works. */
export function checkAdopted(wanted: DefinitionManifest, live: LiveDefinition, report: Report): void {
  if (isTakenOver(live)) {
    checkLastingResource(wanted, live, report);
    return;
  }
  const config = live.spec?.config ?? "";
  const [keys, marks] = [differingKeys(config, wanted.config, wanted.name), differingMarks(wanted, live)];
  if (keys.length + marks.length === 0) return;
  const cause = `differs from the live ${wanted.namespace}/${wanted.name} in ${listWords([...keys, ...marks])}.`;
  const resourceName = live.metadata?.annotations?.[resourceNameKey];
  // No args can state a configuration that fails the checks, so it can only be taken over mended.
  const isFaulty = config !== "" && !checkAttachmentConfig(config, { resourceName, onOneNode: true }).ok;
  if (isFaulty && marks.length === 0) report.warn([], `${cause} The live one fails the checks, and is overwritten.`);
  else report.problem([], `${cause} Take it over as \`podnet import\` prints it, and change it in a later \`up\`.`);
}
