// Guesses the typed args of a configuration from the plugins' option names, and keeps the guess only if its plan agrees.
import { isRecord, lookUp, withoutUndefined } from "../../core/records";
import { tidy } from "../../core/tidy";
import type { MultusAttachmentArgs } from "../args";
import { attachmentShape } from "../args/attachment";
import { cniConfig, defaultCniVersion } from "../plan/cni-config";
import { resourceNameOf } from "../spec/attachment";
import { distributions } from "../spec/distributions";
import { listOf } from "../spec/json";
import { differingKeys, type Json, type Meaning, meaningOf } from "../spec/meaning";
import { asWritten, camelCase } from "./spelling";

const renamed = (options: unknown): Json =>
  Object.fromEntries(Object.entries(isRecord(options) ? options : {}).map(([key, value]) => [camelCase(key), value]));

/** A single range goes to the top. */
const withRanges = (options: Json, ranges: Json[]): Json =>
  ranges.length > 1 ? { ranges, ...options } : { ...ranges[0], ...options };

function ipamGuess(ipam: unknown): Json | undefined {
  if (!isRecord(ipam)) return undefined;
  const { type, routes, ranges, ipRanges, ...options } = renamed(ipam);
  const all = listOf(ranges ?? ipRanges).flat();
  return withoutUndefined({ [camelCase(String(type))]: withRanges(options, all.map(renamed)), routes });
}

const asFlag = (value: unknown): boolean | undefined => (value === undefined ? undefined : value === 1);

/** Their other options repeat those of the link. */
const onlyMirrors = ({ bridge, socketFile, configurationPath, ...own }: Json): Json => own;

/** The options of the plugins whose args have another form than their own. */
const reshaped: Readonly<Record<string, (options: Json) => Json>> = {
  flannel: ({ delegate, ...own }) => ({ ...own, ...renamed(delegate) }),
  "ovs-mirror-producer": onlyMirrors,
  "ovs-mirror-consumer": onlyMirrors,
  bond: ({ links, allSlavesActive, tlbDynamicLb, ...own }) => ({
    ...own,
    links: listOf(links).map((link) => renamed(link).name),
    allSlavesActive: asFlag(allSlavesActive),
    tlbDynamicLb: asFlag(tlbDynamicLb),
  }),
};

function guessOf({ name, cniVersion, plugins }: Meaning, { name: objectName, resourceName }: Original): Json {
  const parts = plugins.map(({ type, ipam, capabilities, ...given }, position): [string, Json] => {
    const options = lookUp(reshaped, String(type))?.(renamed(given)) ?? renamed(given);
    return [camelCase(String(type)), withoutUndefined(position === 0 ? { ...options, resourceName } : options)];
  });
  const [link, ...chained] = parts;
  return withoutUndefined({
    ...Object.fromEntries(link ? [link] : []),
    ipam: ipamGuess(plugins[0]?.ipam),
    ...Object.fromEntries(chained),
    cniVersion: cniVersion === defaultCniVersion ? undefined : cniVersion,
    cniNetworkName: name === objectName ? undefined : name,
  });
}

const capabilitiesIn = ({ plugins }: Meaning): string[] => [
  ...new Set(
    plugins
      .filter(({ type }, position) => position === 0 || type === "tuning")
      .flatMap(({ capabilities }) => (isRecord(capabilities) ? Object.keys(capabilities) : [])),
  ),
];

/** What a NetworkAttachmentDefinition says of its network. */
export interface Original {
  readonly name: string;
  readonly config: string;
  readonly resourceName?: string;
}

export type Typing =
  { readonly typed: MultusAttachmentArgs } | { readonly typed?: undefined; readonly lacks: string[] };

/** The typed args that give the same configuration, or else the keys that they cannot state. */
export function typedArgs(original: Original): Typing {
  const { name, config, resourceName } = original;
  const meaning = meaningOf(config, name);
  if (!meaning) return { lacks: ["spec.config"] };
  const guess = tidy(attachmentShape, guessOf(meaning, original));
  const issues = attachmentShape.safeParse(guess).error?.issues ?? [];
  if (issues.length > 0) {
    const keysOf = (issue: (typeof issues)[number]) =>
      issue.code === "unrecognized_keys" ? issue.keys.map((key) => [...issue.path, key]) : [issue.path];
    return {
      lacks: asWritten(
        config,
        issues.flatMap(keysOf).map((path) => path.join(".")),
      ),
    };
  }
  const plain = guess as MultusAttachmentArgs;
  if (plain.raw) return { lacks: ["type"] };
  if (resourceNameOf(plain) !== resourceName) return { lacks: ["resourceName"] };
  const lacksOf = (args: MultusAttachmentArgs) =>
    differingKeys(config, cniConfig(name, args, distributions.kubeadm.cniConfigDir), name);
  if (lacksOf(plain).length === 0) return { typed: plain };
  const declaring = { ...plain, capabilities: capabilitiesIn(meaning) };
  const lacks = lacksOf(declaring);
  if (lacks.length === 0)
    return attachmentShape.safeParse(declaring).success ? { typed: declaring } : { lacks: ["capabilities"] };
  // Typed args exclude the gateway of whereabouts from its range.
  const givesGateway = plain.ipam?.whereabouts?.gateway !== undefined && lacks.join() === "plugins[0].ipam.ipRanges";
  return { lacks: givesGateway ? ["ipam.gateway without an exclude for it"] : asWritten(config, lacks) };
}
