// From a rule to a policy of Pulumi's.
//
// Every policy validates resources, also those that compare several: each resource is compared with the earlier ones.
// A stack validation would see only outputs, and would run after `up` has made the change. Where a rule needs one
// nonetheless, it works from the inputs that the validation of the resources has met.
import type {
  PolicyConfigSchema,
  ResourceValidationArgs,
  ResourceValidationPolicy,
  StackValidationPolicy,
} from "@pulumi/policy";
import { z } from "zod";
import { type Covers, titleOf } from "../core/insights/instance";
import type { KubernetesObject } from "../core/insights/object";
import type { Context } from "../core/insights/policy";
import { formatFinding, Report } from "../core/report";
import { checkShape, object } from "../core/shape";
import { type Component, definitionOf, readComponent } from "./component";
import { plainCopy } from "./inputs";
import { objectTypeOf, ownerOf, parseUrn } from "./object";
import type { PackRule } from "./rule";

const exceptions = z
  .array(z.string())
  .default([])
  .describe("What this policy leaves alone: resources by name, or a part of a component as <component>/<part>.");

const coversBut =
  (excepted: readonly string[]): Covers =>
  ({ name }, part) =>
    !excepted.includes(`${name}/${part}`);

/** What a policy has met, by URN. */
class Seen<Subject> {
  private readonly subjects = new Map<string, Subject>();

  add(urn: string, subject: Subject): void {
    this.subjects.set(urn, subject);
  }

  /** Those among these resources. */
  among(resources: readonly { urn: string }[]): Subject[] {
    return resources.flatMap(({ urn }) => this.subjects.get(urn) ?? []);
  }

  /** The others in this resource's stack. */
  besides(urn: string): Subject[] {
    const { stack } = parseUrn(urn);
    return [...this.subjects].flatMap(([other, subject]) =>
      other !== urn && other.startsWith(`${stack}::`) ? [subject] : [],
    );
  }
}

export function toPolicy(rule: PackRule): ResourceValidationPolicy {
  const shape = { ...rule.settings, exceptions };
  const settingsShape = object(shape);
  const [components, objects] = [new Seen<Component>(), new Seen<KubernetesObject>()];

  function judge(
    args: ResourceValidationArgs,
    check: (context: Context<Record<string, unknown>, Component>) => string[],
  ) {
    // Pulumi checks only the keys that it knows, so a mistyped one would switch the policy off.
    const report = new Report();
    checkShape(settingsShape, args.getConfig(), report);
    if (!report.ok)
      return report.problems.map((one) => `cannot be checked. In the policy's config, ${formatFinding(one)}`);

    const settings = settingsShape.parse(args.getConfig());
    if (settings.exceptions.includes(args.name)) return [];
    return check({
      settings,
      components: components.besides(args.urn),
      objects: objects.besides(args.urn),
      covers: coversBut(settings.exceptions),
    });
  }

  function componentViolations(args: ResourceValidationArgs): string[] {
    const { type, name, urn, props } = args;
    const definition = definitionOf(type);
    if (!definition || !rule.readsComponent?.(definition)) return [];
    const component = readComponent(definition, name, plainCopy(props));
    const violations =
      typeof component === "string"
        ? [`cannot be checked: it ${component}`]
        : judge(args, (context) => {
            components.add(urn, component);
            return rule.checkComponent?.(component, context) ?? [];
          });
    return violations.map((violation) => `${titleOf({ kind: definition.className, name })} ${violation}`);
  }

  function objectViolations(args: ResourceValidationArgs): string[] {
    const { name, urn, props, provider } = args;
    const type = objectTypeOf(args.type);
    if (!type || !rule.readsObject?.(type)) return [];
    const inputs = plainCopy(props) as Record<string, unknown>;
    const subject = { ...type, name, inputs, cluster: provider?.urn, owner: ownerOf(urn) };
    const violations = judge(args, (context) => {
      objects.add(urn, subject);
      return rule.checkObject?.(subject, context) ?? [];
    });
    return violations.map((violation) => `${titleOf(subject)} ${violation}`);
  }

  const validateStack: StackValidationPolicy["validateStack"] = (args, reportViolation) => {
    // The validation of the resources has reported a config that does not parse.
    const { data: settings } = settingsShape.safeParse(args.getConfig());
    if (!settings) return;
    const met = { components: components.among(args.resources), objects: objects.among(args.resources) };
    for (const violation of rule.checkStack?.({ settings, ...met, covers: coversBut(settings.exceptions) }) ?? [])
      reportViolation(violation);
  };

  const { properties } = z.toJSONSchema(z.object(shape), { io: "input", target: "draft-4" });
  return {
    name: rule.name,
    description: rule.description,
    enforcementLevel: rule.enforcementLevel,
    configSchema: { properties } as PolicyConfigSchema,
    validateResource(args, reportViolation) {
      for (const violation of [...componentViolations(args), ...objectViolations(args)]) reportViolation(violation);
    },
    ...(rule.checkStack && { validateStack }),
  };
}
