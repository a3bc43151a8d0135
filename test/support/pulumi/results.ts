// What the CLI reports and stores, as far as tests read it.

export type Bag = Record<string, unknown>;

export interface ResourceState {
  urn: string;
  type: string;
  id?: string;
  custom: boolean;
  parent?: string;
  inputs?: Bag;
  outputs?: Bag;
  dependencies?: string[];
}

export interface Step {
  op: string;
  urn: string;
  /** The last part of the URN. */
  name: string;
  type: string;
  oldState?: ResourceState;
  newState?: ResourceState;
  diffReasons?: string[];
  replaceReasons?: string[];
  detailedDiff?: Record<string, { kind: string }> | null;
}

export interface Diagnostic {
  urn?: string;
  severity: string;
  message: string;
}

export interface Preview {
  /** Every step, also those that change nothing. */
  steps: Step[];
  diagnostics: Diagnostic[];
  /** The messages of the diagnostics that are warnings. */
  warnings: string[];
  /** Sorted "op name" of each step that changes something, apart from the stack's and the default providers' own. */
  changes: string[];
  /** All that the CLI printed. */
  text: string;
}

/** The Kubernetes plugin that can be built is older than its SDK. That warning is about the toolchain, not the program. */
const olderPlugin = "resource plugin kubernetes is expected to have version";

export function nameOf(urn: string): string {
  return urn.split("::").slice(3).join("::");
}

function typeOf(urn: string): string {
  return urn.split("::")[2]?.split("$").at(-1) ?? "";
}

export function parsePreview(json: string, text: string): Preview {
  const digest = JSON.parse(json) as { steps?: Omit<Step, "name" | "type">[]; diagnostics?: Diagnostic[] };
  const steps = (digest.steps ?? []).map((step) => ({ ...step, name: nameOf(step.urn), type: typeOf(step.urn) }));
  const diagnostics = (digest.diagnostics ?? []).filter(({ message }) => !message.includes(olderPlugin));
  const isBookkeeping = ({ type, name }: Step) =>
    type === "pulumi:pulumi:Stack" || (type.startsWith("pulumi:providers:") && name.startsWith("default"));
  const changes = steps.filter((step) => !["same", "read", "discard"].includes(step.op) && !isBookkeeping(step));
  return {
    steps,
    diagnostics,
    warnings: diagnostics.filter(({ severity }) => severity === "warning").map(({ message }) => message),
    changes: changes.map(({ op, name }) => `${op} ${name}`).sort(),
    text,
  };
}
