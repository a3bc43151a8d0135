// Kubespray's releases. Each is known by its minor number: 18 is 2.18.

/** What each release's first tag installs by default: the patch of Kubernetes, and the minor of Calico 3. */
const releases: Readonly<Record<number, readonly [kubernetesPatch: number, calico: number]>> = {
  7: [3, 1],
  8: [3, 1],
  9: [5, 4],
  10: [1, 4],
  11: [3, 7],
  12: [3, 7],
  13: [5, 13],
  14: [8, 15],
  15: [7, 16],
  16: [7, 17],
  17: [5, 19],
  18: [5, 20],
  19: [7, 22],
  20: [6, 23],
  21: [6, 24],
  22: [5, 25],
  23: [5, 25],
  24: [6, 26],
  25: [5, 27],
  26: [4, 28],
  27: [4, 29],
  28: [5, 29],
  29: [5, 30],
  30: [3, 30],
  31: [4, 31],
};

const known = Object.keys(releases).map(Number);
export const oldestRelease = Math.min(...known);
export const newestRelease = Math.max(...known);

const nearestKnown = (release: number): number => Math.min(Math.max(release, oldestRelease), newestRelease);

/** The minor of Calico 3 that a release installs by default. */
export const calicoOf = (release: number): number => releases[nearestKnown(release)]?.[1] ?? 0;

/** The releases that something fits, and among them the one or two whose default it is. */
export interface Span {
  readonly from: number;
  readonly to: number;
  readonly likely?: readonly number[];
}

/** 2.N installs Kubernetes 1.(N+4), and so can the next two. */
export function spanOfKubernetes(version: string): Span | undefined {
  const [, prefix, minor, patch] = /^(v?)1\.(\d+)\.(\d+)/.exec(version) ?? [];
  if (minor === undefined) return undefined;
  const release = nearestKnown(Number(minor) - 4);
  // An earlier patch was the default of the main branch, on its way from the release before.
  const isBetween = Number(patch) < (releases[Number(minor) - 4]?.[0] ?? 0);
  const first = nearestKnown(isBetween ? release - 1 : release);
  // 2.28 dropped the v.
  const from = prefix === "" && release >= 26 ? Math.max(first, 28) : first;
  return { from, to: nearestKnown(release + 2), likely: [first, release] };
}

/** A release has the checksums of up to four minors of Calico before its own. */
export function spanOfCalico(version: string): Span | undefined {
  const [, major, written] = /^v?([0-3])\.(\d+)/.exec(version) ?? [];
  if (written === undefined) return undefined;
  const minor = major === "3" ? Number(written) : 0;
  const lastUpTo = (limit: number) => known.findLast((release) => calicoOf(release) <= limit) ?? oldestRelease;
  const next = known.find((release) => calicoOf(release) >= minor) ?? newestRelease;
  return { from: lastUpTo(minor - 1), to: lastUpTo(minor + 4), likely: [next, lastUpTo(minor)] };
}

/** What `--kubespray` takes: `old`, `current` or a release. */
export function releaseNamed(name: string): number | undefined {
  if (name === "old") return 15;
  if (name === "current") return newestRelease;
  const [, minor] = /^v?2\.(\d+)(\.\d+)?$/.exec(name) ?? [];
  return minor === undefined ? undefined : Number(minor);
}
