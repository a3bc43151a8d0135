// The rules for single values. Each message reads on from the value that it is about.
import { z } from "zod";
import { type Family, formatCidr, parseAddress, parseCidr, parseInterfaceAddress } from "./addresses";

/** Text that `fault` finds nothing wrong with. */
export const textRule = (fault: (text: string) => string | undefined) =>
  z.string().superRefine((text, context) => {
    const message = fault(text);
    if (message) context.addIssue({ code: "custom", message });
  });

export const matching = (pattern: RegExp, message: string) =>
  textRule((text) => (pattern.test(text) ? undefined : message));

export const integer = (min: number, max: number) =>
  z
    .number()
    .refine(
      (value) => Number.isInteger(value) && value >= min && value <= max,
      `is out of range. Give a whole number from ${min} to ${max}.`,
    );

export const flag = z.boolean();

export const port = integer(1, 65535);

export const nonEmptyText = matching(/\S/, "is empty. Give a value, or leave the key out.");

const familyName = (family?: Family): string => (family ? `IPv${family}` : "IP");

export const cidr = (family?: Family) =>
  textRule((text) => {
    const parsed = parseInterfaceAddress(text);
    if (!parsed || (family && parsed.network.family !== family)) {
      const example = family === 6 ? "fd00:10::/48" : "10.0.0.0/16";
      return `is not an ${familyName(family)} network. Write it like ${example}.`;
    }
    return parseCidr(text) ? undefined : `has host bits set. Did you mean ${formatCidr(parsed.network)}?`;
  });

export const ipAddress = (family?: Family) =>
  textRule((text) => {
    const parsed = parseAddress(text);
    if (parsed && (!family || parsed.family === family)) return undefined;
    return `is not an ${familyName(family)} address. Write it like ${family === 6 ? "2001:db8::1" : "192.0.2.1"}.`;
  });

// A last label of digits alone is a mistyped address, which resolvers would read in surprising ways.
const isHostName = (text: string): boolean =>
  text.length <= 253 && /^(\w([\w-]{0,61}\w)?\.)*(?!\d+\.?$)\w([\w-]{0,61}\w)?\.?$/.test(text);

export const hostAddress = textRule((text) =>
  parseAddress(text) || isHostName(text)
    ? undefined
    : "is not an IP address or a DNS name. Give it bare: no user, port, brackets or prefix length.",
);

export const dnsLabel = matching(
  /^[a-z0-9]([a-z0-9-]{0,61}[a-z0-9])?$/,
  "is not a DNS label. Use up to 63 lower-case letters, digits and inner hyphens.",
);

/** The rule for most Kubernetes names, a Node's among them. */
export const dnsSubdomain = matching(
  /^(?=.{1,253}$)[a-z0-9]([a-z0-9-]*[a-z0-9])?(\.[a-z0-9]([a-z0-9-]*[a-z0-9])?)*$/,
  "is not a Kubernetes name. Use up to 253 lower-case letters, digits, and inner hyphens and dots.",
);

export const interfaceName = matching(
  /^\w[\w.-]{0,14}$/,
  "is not an interface name. Use up to 15 letters, digits, dots, hyphens and underscores.",
);

export const absolutePath = matching(
  /^(\/(?!\.\.?(\/|$))[\w.@+-]+)+\/?$/,
  "is not a plain absolute path. Start it with /, and use letters, digits and . _ - @ + only.",
);

/** The one spelling of a folder that has passed `absolutePath`. */
export const withoutLastSlash = (path: string): string => path.replace(/\/$/, "");

// A URL is shown in the preview and kept in the state, so it can hold no credentials.
export const plainUrl = matching(
  /^https?:\/\/[^\s/@]+\/\S*$/,
  "is not a plain URL. Write it like https://example.com/file, with no login.",
);

export const sha256 = matching(
  /^[0-9a-f]{64}$/,
  "is not a SHA-256. Give the 64 lower-case hex digits that sha256sum prints.",
);

export const architecture = z.enum(
  ["amd64", "arm64", "ppc64le", "s390x"],
  "is no architecture. Use amd64, arm64, ppc64le or s390x.",
);
