// The sizes that upstream's schemas allow in a policy.
import type { Path, Report } from "../../../core/report";
import { valueAt } from "../../../core/shape";
import { type PolicySpec, rulesOf } from "./policy";
import { sides } from "./policy-rule";
import type { CalicoRelease } from "./releases";

/** The most entries of a list, or characters of a text, by field. */
type Limits = Readonly<Record<string, number>>;

const inHttp: Limits = { methods: 20, paths: 20 };
const inHttpPath: Limits = { exact: 1024, prefix: 1024 };
const selectors: Limits = { selector: 1024, notSelector: 1024, namespaceSelector: 1024, serviceAccountSelector: 1024 };
const inPolicy: Limits = { ...selectors, ingress: 1024, egress: 1024 };
const inEntity: Limits = { ...selectors, nets: 256, notNets: 256, ports: 50, notPorts: 50 };

export function checkPolicyLimits(policy: PolicySpec, release: CalicoRelease, report: Report): void {
  function check(root: object, path: Path, limits: Limits, here: Report): void {
    for (const [field, limit] of Object.entries(limits)) {
      const value = valueAt(root, [...path, field]) as string | unknown[] | undefined;
      if (!value || value.length <= limit) continue;
      const size = `${value.length} ${typeof value === "string" ? "characters" : "entries"}`;
      here.problem([...path, field], `has ${size}, and Calico ${release} takes ${limit}. Split it up.`);
    }
  }

  if (release === "3.31") return;
  const isBounded = release !== "3.32";
  if (isBounded) check(policy, [], inPolicy, report);
  for (const { rule, here } of rulesOf(policy, report)) {
    check(rule, ["http"], inHttp, here);
    rule.http?.paths?.forEach((_, position) => check(rule, ["http", "paths", position], inHttpPath, here));
    if (isBounded) for (const side of sides) check(rule, [side], inEntity, here);
  }
}
