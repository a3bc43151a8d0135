import { object } from "../../../core/shape";
import type { CalicoRelease } from "./releases";
import { felixFields, felixFieldsAbsent } from "./felix-fields";
import type { Faults } from "./fields";

/** The spec of a FelixConfiguration. */
export type FelixSettings = Readonly<Record<string, unknown>>;

export const felixShape = object(felixFields);

const maxRouteTables = 0xffff;

export function checkFelixSettings(settings: FelixSettings, faults: Faults, release?: CalicoRelease): void {
  for (const field of release ? felixFieldsAbsent[release] : []) {
    if (settings[field] !== undefined)
      faults.problem(field, `is not a setting of Calico ${release ?? ""}. Leave it out.`);
  }
  const ranges = settings.routeTableRanges as readonly { min: number; max: number }[] | undefined;
  if (!ranges) return;
  if (settings.routeTableRange !== undefined) {
    faults.problem("routeTableRange", "cannot go with routeTableRanges. Keep only that.");
  }
  if (ranges.reduce((sum, { min, max }) => sum + max - min + 1, 0) > maxRouteTables) {
    faults.problem("routeTableRanges", `cover more than ${maxRouteTables} tables. Narrow them.`);
  }
}
