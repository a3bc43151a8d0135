// A draft is made of parts, so that one which does not fit can be taken out again.
import { groupBy, lookUp } from "../../core/records";
import type { Change } from "../../core/shape";
import type { Source } from "./sources";

/** The args that stand for an object, or for one field of an object that the component shares with others. */
export interface Part {
  readonly source: Source;
  readonly field?: string;
  readonly args: readonly Change[];
}

/** Lists an object, or one field of it, as not carried over. */
export type LeaveOut = (source: Source, reason: string, field?: string) => void;

export function treeOf(changes: readonly Change[]): unknown {
  const whole = changes.find(([path]) => path.length === 0);
  if (whole) return whole[1];
  const branches = groupBy(changes, ([[step], value]) => (value === undefined ? undefined : step));
  return Object.fromEntries(
    branches.map((branch) => [branch[0][0][0], treeOf(branch.map(([path, value]) => [path.slice(1), value]))]),
  );
}

const irregularWords: Readonly<Record<string, string>> = { UseNodeIP: "useNodeIp", NodeIP: "nodeIp" };

/** Calico's word for a choice, as the args spell it. */
export const wordOf = (word: string): string =>
  lookUp(irregularWords, word) ?? word.charAt(0).toLowerCase() + word.slice(1);

/** A default is left out of the args. */
export const unless = <Value>(usual: Value, value: Value): Value | undefined => (value === usual ? undefined : value);
