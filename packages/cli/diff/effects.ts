import { type Difference, startsLike } from "../../core/insights/differences";
import { type Effect, type EffectTable, harmless, unjudged } from "../../core/insights/effects";

/** The settings that have one name in all components. */
const common: EffectTable = [
  ["verify|installPackages|cniPlugins", harmless],
  ["nodes * host *", harmless],
];

/** Those of them on which a component may know better. */
const defaults: EffectTable = [["adopt", harmless]];

/** A setting that no table knows counts as an interruption, so that a new one cannot slip through. */
export function effectOf(
  settings: EffectTable,
  difference: Difference,
  staying: ReadonlySet<string> = new Set(),
): Effect {
  const row = [...common, ...settings, ...defaults].find(([pattern]) => startsLike(difference.path, pattern));
  if (!row) return unjudged;
  const [, effect] = row;
  return typeof effect === "function" ? effect(difference, staying) : effect;
}
