import { type Difference, startsLike } from "../../core/insights/differences";
import { type Effect, type EffectTable, harmless, unjudged } from "../../core/insights/effects";

/** The settings that have one name in all components. */
const common: EffectTable = [
  ["verify|installPackages|cniPlugins|adopt", harmless],
  ["nodes * host *", harmless],
];

/** A setting that no table knows counts as an interruption, so that a new one cannot slip through. */
export function effectOf(
  settings: EffectTable,
  difference: Difference,
  staying: ReadonlySet<string> = new Set(),
): Effect {
  const row = [...common, ...settings].find(([pattern]) => startsLike(difference.path, pattern));
  if (!row) return unjudged;
  const [, effect] = row;
  return typeof effect === "function" ? effect(difference, staying) : effect;
}
