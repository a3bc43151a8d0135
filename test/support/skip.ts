import { appendFileSync } from "node:fs";

export interface Requirement {
  met: boolean;
  /** Completes the sentence "It needs …". */
  needs: string;
  /** No registry has what is needed, so even CI may skip. Only the test of Calico's own programs says this. */
  unobtainableInCi?: boolean;
}

export function requirement(met: boolean, needs: string, options: { unobtainableInCi?: boolean } = {}): Requirement {
  return { met, needs, ...options };
}

/** What every lab needs: network namespaces, mounts and containers. */
export const linuxRoot = requirement(process.platform === "linux" && process.getuid?.() === 0, "Linux and root");

/**
 * Whether `what` has to be skipped, as in `describe.skipIf(skipped("the mesh on real hosts", linuxRoot))`.
 * A skip is named with its reason. Under CI=true it throws instead.
 */
export function skipped(what: string, ...requirements: Requirement[]): boolean {
  const unmet = requirements.filter(({ met }) => !met);
  if (unmet.length === 0) return false;

  const reason = `${what}: it needs ${unmet.map(({ needs }) => needs).join(", and ")}`;
  if (process.env.CI === "true" && !unmet.every(({ unobtainableInCi }) => unobtainableInCi)) {
    throw new Error(`Under CI=true a skip is a failure. Cannot run ${reason}.`);
  }
  // The runner behind `npm test` collects the skips of all workers in this file, for its summary.
  const log = process.env.PODNET_SKIP_LOG;
  if (log) appendFileSync(log, `${reason}\n`);
  else process.stderr.write(`Skipped ${reason}.\n`);
  return true;
}
