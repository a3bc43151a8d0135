// Protections that a component offers, and lets its user do without.
import { definitions } from "../../components";
import type { Definition } from "../../core/definition";
import { matching } from "../../core/fields";
import { rule } from "../rule";

export const requireEncryption = rule({
  name: "require-encryption",
  description: "Pod traffic between nodes is encrypted.",
  enforcementLevel: "advisory",
  readsComponent: ({ audit }) => "clearTraffic" in audit,
  checkComponent: (component, { covers }) => component.definition.audit.clearTraffic?.(component, covers) ?? [],
});

export const requireBgpPassword = rule({
  name: "require-bgp-password",
  description: "BGP sessions have a password.",
  enforcementLevel: "advisory",
  readsComponent: ({ audit }) => "openBgpSessions" in audit,
  checkComponent: (component, { covers }) => component.definition.audit.openBgpSessions?.(component, covers) ?? [],
});

const oldestKey = ({ title }: Definition): string => `oldest${title}`;

const oldest = (product: string) =>
  matching(/^\d+\.\d+(\.\d+)?$/, 'is not a version. Write it like "3.32" or "3.32.1".')
    .optional()
    .describe(`The oldest release of ${product} that is still allowed.`);

function tooOld(product: string, version: string | undefined, limit: string | undefined): string[] {
  if (version === undefined || limit === undefined) return [];
  const isOlder = version.localeCompare(limit, "en", { numeric: true }) < 0;
  return isOlder ? [`runs ${product} ${version}, and the oldest allowed is ${limit}. Raise its version.`] : [];
}

export const noEndOfLife = rule({
  name: "no-end-of-life",
  description: "No network software is past its end of life.",
  enforcementLevel: "advisory",
  settings: Object.fromEntries(
    definitions()
      .filter(({ audit }) => "version" in audit)
      .map((one) => [oldestKey(one), oldest(one.title)]),
  ),
  readsComponent: ({ audit }) => "version" in audit || "endOfLife" in audit,
  checkComponent({ definition, spec }, { settings }) {
    const { title, audit } = definition;
    if (audit.endOfLife !== undefined) return [audit.endOfLife];
    return tooOld(title, audit.version?.(spec), settings[oldestKey(definition)]);
  },
});

export const requireVerify = rule({
  name: "require-verify",
  description: "An update ends only once the network works.",
  enforcementLevel: "advisory",
  readsComponent: () => true,
  checkComponent: ({ definition, spec }) =>
    definition.audit.verifies(spec)
      ? []
      : ["has verify turned off, so a green update does not mean that it works. Remove verify: false."],
});
