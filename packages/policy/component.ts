// A component, read back from the summary that it registers as its inputs.
import type { CalicoSpec } from "../calico/spec";
import type { ContivSpec } from "../contiv/spec";
import { isRecord } from "../core/records";
import { valueAt } from "../core/shape";
import { componentType, summaryVersion } from "../core/summary";
import type { KubenetSpec } from "../kubenet/spec";
import type { MultusSpec } from "../multus/spec";
import { unknownPaths } from "./inputs";

export interface Specs {
  KubenetMesh: KubenetSpec;
  CalicoNetwork: CalicoSpec;
  ContivNetwork: ContivSpec;
  MultusAttachments: MultusSpec;
}

export type Kind = keyof Specs;

export type Component<Of extends Kind = Kind> = {
  [K in Of]: {
    readonly kind: K;
    readonly name: string;
    readonly spec: Specs[K];
    /** Each node's `host`. It may be unknown, or a secret, so no message quotes it. */
    readonly endpoints: Record<string, unknown>;
  };
}[Of];

export const kinds: readonly Kind[] = ["KubenetMesh", "CalicoNetwork", "ContivNetwork", "MultusAttachments"];

export const kindOf = (type: string | undefined): Kind | undefined =>
  kinds.find((kind) => componentType(kind) === type);

export const titleOf = ({ kind, name }: { kind: string; name: string }): string => `${kind} ${JSON.stringify(name)}`;

/** @returns The component, or why it cannot be read, in words that follow its title. */
export function readComponent(kind: Kind, name: string, inputs: unknown): Component | string {
  const [version, spec, endpoints] = ["summaryVersion", "spec", "endpoints"].map((key) => valueAt(inputs, [key]));
  if (typeof version !== "number") {
    return "has no summary in its inputs. Use @pulumi/pulumi 3.202 or later, and unset PULUMI_NODEJS_SKIP_COMPONENT_INPUTS.";
  }
  if (version !== summaryVersion) {
    return `has a summary of version ${version}, and only ${summaryVersion} can be read here. Use the program's release of pulumi-podnet.`;
  }
  if (spec === undefined) return "has refused its args. Correct them.";
  if (!isRecord(spec) || !isRecord(spec.nodes) || unknownPaths(spec).length > 0) {
    return "has a summary that was altered. Keep transforms away from its inputs.";
  }
  return { kind, name, spec, endpoints: isRecord(endpoints) ? endpoints : {} } as unknown as Component;
}
