import { type HostScript, hostScript, ownerFiles, type ShellValue } from "../scripts";

/** What is wrong on a host, as the host itself sees it. */
export interface Health {
  readonly faults: string[];
  /** The nodes whose pods it cannot reach. */
  readonly deadPeers: string[];
  /** Whether the last rollout that it took part in was confirmed on it. */
  readonly confirmed?: boolean;
}

/** How `podnet status` looks at a host of one component. */
export interface Inspection<Spec = unknown> {
  /** Made by `inspectionScript`. */
  readonly script: HostScript;
  variablesOf(spec: Spec): (node: string) => Record<string, ShellValue>;
  /** Reads what the script printed beside its `fault` and `installed` lines. */
  read?(answer: string): Health;
}

/** @param paths Files that define `on_inspect`, which must change nothing. core/host/inspect.sh has helpers for it. */
export const inspectionScript = (...paths: string[]): HostScript =>
  hostScript([...ownerFiles.toTake, "core/host/session.sh", "core/host/inspect.sh", ...paths]);
