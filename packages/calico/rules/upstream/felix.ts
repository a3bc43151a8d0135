import type { Report } from "../../../core/report";
import { object } from "../../../core/shape";
import type { CalicoRelease } from "./releases";
import { felixFields, felixFieldsAbsent } from "./felix-fields";

/** The spec of a FelixConfiguration. */
export type FelixSettings = Readonly<Record<string, unknown>>;

export const felixShape = object(felixFields);

const maxRouteTables = 0xffff;

export function checkFelixSettings(settings: FelixSettings, report: Report, release?: CalicoRelease): void {
  for (const field of release ? felixFieldsAbsent[release] : []) {
    if (settings[field] !== undefined)
      report.problem([field], `is not a setting of Calico ${release ?? ""}. Leave it out.`);
  }
  const ranges = settings.routeTableRanges as readonly { min: number; max: number }[] | undefined;
  if (!ranges) return;
  if (settings.routeTableRange !== undefined) {
    report.problem(["routeTableRange"], "cannot go with routeTableRanges. Keep only that.");
  }
  if (ranges.reduce((sum, { min, max }) => sum + max - min + 1, 0) > maxRouteTables) {
    report.problem(["routeTableRanges"], `cover more than ${maxRouteTables} tables. Narrow them.`);
  }
}
