// What a change does to the traffic that flows, and the words in which `podnet diff` tells of it.
import { isRecord } from "../records";
import { listWords } from "../report";
import type { Difference } from "./differences";
import type { Instance } from "./instance";
import type { ObjectType } from "./object";

/** How traffic is interrupted, or undefined if it is not. */
export type Effect = string | undefined;

/** @param staying The nodes that are there before and after. */
export type Judge = (difference: Difference, staying: ReadonlySet<string>) => Effect;

/** The first pattern that fits a setting's path decides: see `startsLike`. A setting that none fits is `unjudged`. */
export type EffectTable = readonly (readonly [pattern: string, effect: Effect | Judge])[];

export interface Effects<Spec> {
  readonly settings: EffectTable;
  /** Rows that come before `settings`, for changes whose effect depends on the rest of the two specs. */
  settingsBetween?(before: Spec, after: Spec): EffectTable;
  readonly wording?: Wording;

  /** What it holds besides its nodes, for the line that tells of its creation or removal. */
  contents?(spec: Spec): string[];
  /** How traffic is interrupted when it is created. */
  readonly creation?: Effect;
  /** How traffic is interrupted, if it is created on top of software that runs already. */
  takeOver?(spec: Spec): Effect;
  /** That software's name, if it is not the component's own. */
  readonly predecessor?: string;
  /** How traffic is interrupted when it is removed. */
  readonly removal: Effect;
  /** Whether all of it keeps running when it leaves the stack. */
  outlivesTheStack?(spec: Spec): boolean;
  /** Tells a renamed node from one that goes and one that comes. */
  renames?(before: Instance<Spec>, after: Instance<Spec>): Renames<Spec>;

  /** What an update means in which only a secret input differs. */
  readonly secretChange?: SecretChange;
  /** Its local Commands that log in to hosts, by the last part of their names. */
  readonly hostCommands?: readonly string[];
  /** The small components under it, by the names of their classes. */
  readonly parts?: Readonly<Record<string, Part>>;

  /** Undefined for a type of object that does not configure this network. */
  objects?(type: ObjectType): ObjectEffects | undefined;
  /** Its DaemonSets that traffic flows through, so that it pauses while they restart. */
  readonly forwarders?: readonly string[];
  /** What a restart of any other of its workloads does to traffic. */
  readonly restart?: Effect;
  /** The fields of its objects that may be secret or unknown, so that only the objects show their changes. */
  readonly inputFields?: { readonly names: readonly string[]; readonly effect: Effect };
}

/** How the spec's paths are put into words. */
export interface Wording {
  /** The records whose entries are things with a name, by their path: `{ "bgp.peers": "BGP peer" }`. */
  readonly nouns?: Readonly<Record<string, string>>;
  /** Patterns of free text, which may hold a credential. A pull request has more readers than a preview. */
  readonly withheld?: readonly string[];
  /** The keys that follow from others, and so are not told. */
  readonly derived?: readonly string[];
  /** The keys under which the spec groups what the args do not. */
  readonly groups?: readonly string[];
}

export interface Renames<Spec> {
  /** The new name of each renamed node, by its old one. */
  readonly names: ReadonlyMap<string, string>;
  /** The old component, as if its nodes had always had their new names. */
  readonly before: Instance<Spec>;
}

export interface SecretChange {
  readonly text: string;
  readonly interruption: Effect;
}

/** A part has the settings of one entry that may be unknown in a preview, and so cannot be in the spec. */
export interface Part {
  /** The key of the args that holds the entries. */
  readonly key: string;
  /** Its inputs that are settings of the entry. */
  readonly inputs: readonly string[];
  secretChange?(entry: string): SecretChange;
}

/** For a hand-written Kubernetes object. */
export interface ObjectEffects {
  readonly add: Effect;
  readonly change: Effect;
  /** For a kind that others select by its labels. */
  readonly relabel?: Effect;
  readonly remove: Effect;
}

export const harmless = undefined;
export const unjudged = "Its effect is not known, so it counts as an interruption.";
export const sessionsReset = "BGP sessions are reset, and their routes may be withdrawn meanwhile.";
export const networkLost = "Pods lose this network.";
export const podsRestart = "Every pod must be restarted.";

export const unlessAdded =
  (effect: string): Judge =>
  ({ before }) =>
    before === undefined ? harmless : effect;

export const unlessOn =
  (effect: string): Judge =>
  ({ after }) =>
    after === true ? harmless : effect;

export const ifOn =
  (effect: string): Judge =>
  ({ after }) =>
    after === true ? effect : harmless;

/** For a list, to which it is harmless to add. */
export const ifShortened =
  (effect: string): Judge =>
  ({ before, after }) =>
    [before ?? []].flat().every((item) => [after].flat().includes(item)) ? harmless : effect;

/** What is adopted outlives its removal, and an offline node has no traffic. */
export const unlessIdle =
  (effect: string): Judge =>
  ({ before }) => {
    const isIdle =
      isRecord(before) && (before.adopt === true || (isRecord(before.host) && before.host.offline === true));
    return before === undefined || isIdle ? harmless : effect;
  };

/** For `contents`: "zones a and b", or nothing. */
export function named(noun: string, entries: object): string[] {
  const names = Object.keys(entries);
  return names.length > 0 ? [`${noun}${names.length > 1 ? "s" : ""} ${listWords(names)}`] : [];
}

/** For `contents`. */
export const podRanges = ({ podCidr, podCidrV6 }: { podCidr?: string; podCidrV6?: string }): string[] =>
  [podCidr, podCidrV6].flatMap((range) => (range === undefined ? [] : `pods in ${range}`));
