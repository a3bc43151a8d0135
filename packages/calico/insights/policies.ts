import type { KubernetesObject } from "../../core/insights/object";
import { type Context, failure, type Rule } from "../../core/insights/policy";
import { knownText, unknownPaths } from "../../core/insights/unknown";
import { type Finding, formatPath } from "../../core/report";
import { valueAt } from "../../core/shape";
import { checkCalicoObject, checkedKinds } from "../rules/upstream/objects";
import { overlappingPools } from "../rules/upstream/pool";
import type { CalicoSpec } from "../spec";

const isWithin = (path: string, outer: string): boolean =>
  `${path.replaceAll("[", ".")}.`.startsWith(`${outer.replaceAll("[", ".")}.`);

/** A finding about a value that is not known yet, or whose cure names one, waits for `up`, which checks again. */
function isCertain({ path, message }: Finding, { inputs, isPatch }: KubernetesObject): boolean {
  // A patch leaves out what the object has already.
  if (isPatch && /^is (required|missing)/.test(message)) return false;
  return !unknownPaths(inputs).some(
    (unknown) =>
      isWithin(path, formatPath(unknown)) ||
      (unknown[0] === "spec" && message.split(/\W+/).includes(String(unknown[1]))),
  );
}

function poolOverlaps(pool: KubernetesObject, { objects }: Context): string[] {
  const read = ({ name, inputs }: KubernetesObject) => ({
    name: knownText(valueAt(inputs, ["metadata", "name"])) ?? name,
    cidr: knownText(valueAt(inputs, ["spec", "cidr"])) ?? "",
  });
  const own = read(pool);
  return objects
    .filter((other) => other.kind === "IPPool" && other.cluster === pool.cluster && !(other.owner && pool.owner))
    .flatMap((other) => {
      const theirs = read(other);
      const isSamePool = theirs.name === own.name && (other.isPatch || pool.isPatch);
      return isSamePool ? [] : overlappingPools([theirs, own]);
    })
    .map(({ message }) => failure({ path: "spec.cidr", message }));
}

const validCalicoObjects: Rule<CalicoSpec> = {
  name: "valid-calico-objects",
  description: "Hand-written Calico objects hold nothing that Calico would refuse, or silently ignore.",
  enforcementLevel: "mandatory",
  readsObject: ({ group, kind }) => /^(crd\.)?projectcalico\.org$/.test(group) && checkedKinds.includes(kind),
  checkObject(object, context) {
    const { group, kind, inputs, owner } = object;
    const metadata = { name: knownText(valueAt(inputs, ["metadata", "name"])) };
    const problems = owner ? [] : checkCalicoObject({ group, kind, metadata, spec: inputs.spec }).problems;
    return [
      ...problems.filter((problem) => isCertain(problem, object)).map(failure),
      ...(kind === "IPPool" ? poolOverlaps(object, context) : []),
    ];
  },
};

const requireTyphaTls: Rule<CalicoSpec> = {
  name: "require-typha-tls",
  description: "Typha, where it runs, serves only clients with a certificate.",
  enforcementLevel: "advisory",
  checkComponent: ({ spec: { typha } }) =>
    typha && !typha.tls
      ? ["runs Typha without TLS, so anyone who reaches it can read the network's data. Set typha.tls."]
      : [],
};

export const policies = [validCalicoObjects, requireTyphaTls];
