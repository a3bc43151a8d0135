import { lookUp } from "../../../core/records";
import type { Report } from "../../../core/report";
import { object } from "../../../core/shape";
import type { CalicoRelease } from "./releases";
import { felixChoicesAbsent, felixFields, felixFieldsAbsent } from "./felix-fields";

/** The spec of a FelixConfiguration. */
export type FelixSettings = Readonly<Record<string, unknown>>;

export const felixShape = object(felixFields);

/** A choice in the one letter case that calicoctl takes. Any other value stays as it is. */
export const felixSpelling = (value: unknown, field: string): unknown =>
  (typeof value === "string" ? lookUp(felixFields, field)?.safeParse(value).data : undefined) ?? value;

const maxRouteTables = 0xffff;

function checkRelease(settings: FelixSettings, release: CalicoRelease, report: Report): void {
  for (const [field, value] of Object.entries(settings)) {
    if (felixFieldsAbsent[release].includes(field)) {
      report.problem([field], `is not a setting of Calico ${release}. Leave it out.`);
    } else if (lookUp(felixChoicesAbsent[release], field)?.includes(value)) {
      report.problem([field], `${JSON.stringify(value)} is not a choice in Calico ${release}. Choose another.`);
    }
  }
}

export function checkFelixSettings(settings: FelixSettings, report: Report, release?: CalicoRelease): void {
  if (release) checkRelease(settings, release, report);
  const ranges = settings.routeTableRanges as readonly { min: number; max: number }[] | undefined;
  if (!ranges) return;
  if (settings.routeTableRange !== undefined) {
    report.problem(["routeTableRange"], "cannot go with routeTableRanges. Keep only that.");
  }
  if (ranges.reduce((sum, { min, max }) => sum + max - min + 1, 0) > maxRouteTables) {
    report.problem(["routeTableRanges"], `cover more than ${maxRouteTables} tables. Narrow them.`);
  }
}
