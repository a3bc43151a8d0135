// What the objects tell of the Calico that runs: its version, its place, its datastore and who looks after it.
import { z } from "zod";
import type { Manifest, Manifests } from "../../core/importer";
import { textOf } from "../../core/records";
import { valueAt } from "../../core/shape";
import { nodeName } from "../manifests/node";
import { releaseOf } from "../rules/upstream/releases";
import { apiGroup, type Source, storageGroup } from "./sources";

const variable = z.object({ name: z.string(), value: z.unknown().transform(textOf).optional() });
const container = z.object({ name: z.string(), image: z.string().nullish(), env: z.array(variable).nullish() });
const agentShape = z.object({
  spec: z.object({ template: z.object({ spec: z.object({ containers: z.array(container) }) }) }),
});

const operatorShape = z.object({
  spec: z
    .object({ calicoNetwork: z.object({ ipPools: z.array(z.object({ cidr: z.string() })).nullish() }).nullish() })
    .nullish(),
});

interface VersionSign {
  readonly manifest: Manifest;
  readonly version: string;
}

export interface Installation {
  readonly versions: readonly VersionSign[];
  readonly namespace?: string;
  /** The ranges of the pools that it makes by itself. */
  readonly poolRanges: readonly string[];
  readonly hasOperator: boolean;
  /** The object that shows that the datastore is etcd. */
  readonly etcdSign?: Manifest;
}

const textAt = ({ body }: Manifest, ...path: string[]): string => textOf(valueAt(body, path)) ?? "";

function versionSigns(manifest: Manifest, text: string | null | undefined): VersionSign[] {
  const [, version] = /(?:^|:)v?(3\.\d+\.\d+)/.exec(text?.split("/").at(-1) ?? "") ?? [];
  return version === undefined ? [] : [{ manifest, version }];
}

const hasOperatorsMark = ({ manifest, controller }: Source): boolean =>
  controller?.includes("Tigera") === true ||
  Object.keys(valueAt(manifest.body, ["metadata", "annotations"]) ?? {}).some((key) =>
    key.startsWith("operator.tigera.io/"),
  );

export function readInstallation(manifests: Manifests, sources: readonly Source[]): Installation {
  const daemonSets = manifests.take("apps", "DaemonSet", ({ name }) => name === nodeName || name === "canal");
  const configs = manifests.take("", "ConfigMap", ({ name }) => name === "calico-config");
  const operators = manifests.take("operator.tigera.io", "Installation");
  const facts = [storageGroup, apiGroup].flatMap((group) => manifests.take(group, "ClusterInformation"));
  for (const manifest of [...daemonSets, ...configs, ...operators])
    manifests.leaveOut(manifest, "tells how Calico is installed, but its settings do not become args.");

  const agents = daemonSets.map((manifest) => {
    const containers = manifests.read(manifest, agentShape)?.spec.template.spec.containers;
    const { image, env } = containers?.find(({ name }) => name === nodeName) ?? {};
    return { manifest, image, env: env ?? [] };
  });
  const variables = agents.flatMap(({ env }) => env);
  const operatorPools = operators.flatMap(
    (one) => manifests.read(one, operatorShape)?.spec?.calicoNetwork?.ipPools ?? [],
  );
  return {
    versions: [
      ...facts.flatMap((one) => versionSigns(one, textAt(one, "spec", "calicoVersion"))),
      ...agents.flatMap(({ manifest, image }) => versionSigns(manifest, image)),
      ...operators.flatMap((one) => versionSigns(one, textAt(one, "status", "calicoVersion"))),
    ],
    namespace: [...daemonSets, ...configs][0]?.namespace ?? (operators.length > 0 ? "calico-system" : undefined),
    poolRanges: [
      ...variables.flatMap(({ name, value }) => (/^CALICO_IPV[46]POOL_CIDR$/.test(name) && value) || []),
      ...operatorPools.map(({ cidr }) => cidr),
    ],
    hasOperator:
      operators.length > 0 ||
      daemonSets.some((one) => textAt(one, "metadata", "ownerReferences", "0", "kind") === "Installation") ||
      facts.some((one) => textAt(one, "spec", "clusterType").split(",").includes("operator")) ||
      sources.some(hasOperatorsMark),
    etcdSign:
      configs.find((one) => textAt(one, "data", "etcd_endpoints")) ??
      agents.find(({ env }) => env.some(({ name }) => name === "ETCD_ENDPOINTS"))?.manifest,
  };
}

/** Undefined once it has said what to give. */
export function versionOf({ versions }: Installation, given: unknown, manifests: Manifests): string | undefined {
  const wanted = textOf(given);
  const option = "--set calico.version=VERSION";
  const [first] = versions;
  const other = versions.find(({ version }) => version !== first?.version);
  if (wanted !== undefined) {
    const sign = versions.find(({ version }) => releaseOf(version) !== releaseOf(wanted));
    if (sign)
      manifests.assumed.push(`calico.version: is ${wanted}, although the ${sign.manifest.kind} says ${sign.version}.`);
    return wanted;
  }
  if (!first) {
    const cure = `Give it with ${option}, or add clusterinformations to what kubectl gets.`;
    manifests.problems.push(`calico.version: the objects do not tell which Calico runs. ${cure}`);
  } else if (other) {
    const cause = `is of Calico ${other.version}, and the ${first.manifest.kind} of ${first.version}.`;
    manifests.refuse(other.manifest, `${cause} Let the upgrade finish, or choose with ${option}.`);
  } else if (!releaseOf(first.version)) {
    const cure = `Upgrade it first. For a new cluster, add --no-adopt and ${option}.`;
    manifests.refuse(first.manifest, `is of Calico ${first.version}, and the component knows 3.31 to 3.33. ${cure}`);
  } else return first.version;
  return undefined;
}
