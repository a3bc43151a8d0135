// The args that take Calico's objects over as they are, and leave Calico itself to whatever has installed it.
import { isDeepStrictEqual } from "node:util";
import type { Importer, ImportWishes, Manifests } from "../../core/importer";
import { groupBy, textOf } from "../../core/records";
import { listWords } from "../../core/report";
import type { Change } from "../../core/shape";
import { type CalicoRelease, releaseOf } from "../rules/upstream/releases";
import { Entries } from "./entries";
import { type Installation, readInstallation, versionOf } from "./installation";
import { differingFields } from "./meaning";
import { nodeParts, readNodes, reflectorParts } from "./nodes";
import { type Part, treeOf, unless } from "./parts";
import { idOf, Proof } from "./proof";
import { rangesOf } from "./ranges";
import { settingsParts } from "./settings";
import { apiGroup, isPolicy, readSources, type Source, withoutForeign } from "./sources";

/** Calico 3.31's client stores a policy of the default tier under a prefix. */
function withStoredName(source: Source, release: CalicoRelease): Source {
  const { manifest, kind, name, spec } = source;
  const isInDefaultTier = isPolicy(kind) && (spec.tier ?? "default") === "default";
  const getsPrefix = release === "3.31" && manifest.group === apiGroup && isInDefaultTier && !name.includes(".");
  return getsPrefix ? { ...source, name: `default.${name}` } : source;
}

/** One object may be there in both API groups. */
function distinct(sources: readonly Source[], manifests: Manifests): Source[] {
  return groupBy(sources, idOf).map(([first, ...others]) => {
    for (const { manifest, kind, spec, labels } of others) {
      const fields = differingFields(kind, first.spec, spec);
      if (kind.endsWith("Set") && !isDeepStrictEqual(first.labels, labels)) fields.push("its labels");
      if (fields.length > 0)
        manifests.refuse(
          manifest,
          `is also at ${first.manifest.place}, and differs in ${listWords(fields)}. Keep one.`,
        );
    }
    return first;
  });
}

function refuseUnsafeTakeOver(
  { etcdSign, hasOperator }: Installation,
  wishes: ImportWishes,
  manifests: Manifests,
): void {
  if (!wishes.adopt) return;
  const etcd = "a preview cannot compare the objects in etcd. Import Kubespray's inventory, or add --no-adopt.";
  if (etcdSign) manifests.refuse(etcdSign, `Calico's datastore is etcd, and ${etcd}`);
  else if (wishes.given.etcd !== undefined) manifests.problems.push(`calico.etcd: ${etcd}`);
  if (hasOperator && installs(wishes))
    manifests.problems.push(
      "calico.install: the Tigera operator runs this Calico, and would undo a take-over. Leave it out.",
    );
}

const installs = ({ given }: ImportWishes): boolean => /^(true|yes|on)$/i.test(textOf(given.install) ?? "");

/** An installation decides what the args leave out, so these are stated as Calico has them. */
function installationArgs(parts: readonly Part[]): Change[] {
  const stated = (field: string) => parts.find((part) => part.field === field)?.source.spec[field];
  const hasPeers = parts.some(({ source }) => source.kind === "BGPPeer");
  return [
    [["bgp", "nodeMesh"], hasPeers && stated("nodeToNodeMeshEnabled") === undefined ? true : undefined],
    [["wireguard"], stated("wireguardEnabled") === true || stated("wireguardEnabledV6") === true || undefined],
  ];
}

function tellAssumptions(parts: readonly Part[], wishes: ImportWishes, { assumed }: Manifests): void {
  if (installs(wishes)) {
    const effect = wishes.adopt ? "calico-node rolls once, and the preview names" : "the objects do not give";
    assumed.push(`calico.install: ${effect} the settings of its pods that the args lack.`);
  } else {
    const cure = "To have the component run it, --set calico.install=true.";
    assumed.push(`calico.install: is false, so calico-node and the CRDs stay with whatever installs them. ${cure}`);
  }
  if (wishes.adopt && parts.some(({ source }) => source.manifest.group === apiGroup))
    assumed.push(
      "calico: the objects of projectcalico.org/v3 are stored in crd.projectcalico.org, and not in etcd or in CRDs of v3.",
    );
}

function draft(manifests: Manifests, wishes: ImportWishes): object | undefined {
  const { adopt, given } = wishes;
  if (!manifests.rest.some(({ group }) => group.endsWith(apiGroup))) return undefined;
  const all = readSources(manifests);
  const installation = readInstallation(manifests, all);
  const candidates = [...withoutForeign(all, manifests, !adopt && installs(wishes)), ...readNodes(manifests, all)];
  if (candidates.length === 0) return undefined;

  refuseUnsafeTakeOver(installation, wishes, manifests);
  const version = versionOf(installation, given.version, manifests);
  const ranges = rangesOf(all, installation, wishes, manifests);
  const release = releaseOf(version ?? "") ?? "3.32";
  const sources = distinct(
    candidates.map((source) => withStoredName(source, release)),
    manifests,
  );
  if (manifests.problems.length > 0) return undefined;

  const proof = new Proof(manifests);
  const entries = new Entries(manifests, proof.leaveOut, release, adopt);
  const reflectors = reflectorParts(sources);
  const drafted = sources.flatMap((source) => {
    if (source.kind === "Node") return nodeParts(source, proof.leaveOut, reflectors.length > 0);
    const own = reflectors.find((part) => part.source === source);
    return own ?? settingsParts(source, proof.leaveOut, adopt && installation.hasOperator) ?? entries.partsOf(source);
  });
  const namespace = adopt ? unless("kube-system", installation.namespace) : undefined;
  const base = Object.entries({ version, install: false, adopt: adopt || undefined, namespace, ...ranges }).map(
    ([key, value]): Change => [[key], value],
  );
  const parts = proof.sift(base, sources, drafted);
  if (parts.length === 0) return undefined;
  tellAssumptions(parts, wishes, manifests);
  const extras = installs(wishes) ? installationArgs(parts) : [];
  return treeOf([...base, ...parts.flatMap(({ args }) => args), ...extras]) as object;
}

export const importer: Importer = { resources: "ippools,bgppeers", draft };
