import { textRule } from "../../../core/fields";

/** The minor releases whose objects this library knows. It installs 3.31 and 3.32, and only configures 3.33. */
export type CalicoRelease = "3.31" | "3.32" | "3.33";

export function releaseOf(version: string): CalicoRelease | undefined {
  return /^v?(3\.3[123])\.(0|[1-9]\d*)$/.exec(version)?.[1] as CalicoRelease | undefined;
}

const minorOf = (version: string): number => Number(version.split(".")[1]);

/** Going back within a minor release is none. */
export const isDowngrade = (from: string, to: string): boolean => minorOf(to) < minorOf(from);

export const versionRule = textRule((text) =>
  releaseOf(text)
    ? undefined
    : "is not a supported Calico version. Give a release of 3.31 or 3.32, like 3.32.1, or of 3.33 with install: false.",
);
