import { type Finding, formatPath } from "../../core/report";
import { parsePath } from "../findings";
import type { Imported } from "./output";

/** What has become of a source, of whichever kind. */
export interface Outcome {
  readonly imported: Imported;
  readonly leftOut: readonly string[];
  readonly assumed: readonly string[];
  readonly warnings: readonly string[];
  readonly problems: readonly string[];
  /** The error for when nothing is imported. */
  readonly whyEmpty: string;
}

export const describeFinding = (configKey: string, { path, message }: Finding): string =>
  `${formatPath([configKey, ...parsePath(path)])}: ${message}`;
