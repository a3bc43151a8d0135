// The values that the plugins take. They are wider than those of the typed args.
import { z } from "zod";
import { parseInterfaceAddress } from "../../../core/addresses";
import { integer, matching, textRule } from "../../../core/fields";

export const text = z.string();

export const texts = z.array(text);

export const whole = z.number().refine(Number.isInteger, "is not a whole number. Round it.");

export const unsigned = integer(0, Number.MAX_SAFE_INTEGER);

export const mtu = z
  .number()
  .refine(
    (bytes) => bytes === 0 || (Number.isInteger(bytes) && bytes >= 68),
    "is no MTU. Give 68 or more, or 0 for the default.",
  );

/** The kernel also finds a NIC by an alternative name, which may be long. */
export const linkName = matching(/^[^\s/]{1,127}$/, "is not an interface name. Remove its spaces and slashes.");

export const macAddress = matching(
  /^([0-9a-f]{2}([:-][0-9a-f]{2}){5,19}|[0-9a-f]{4}(\.[0-9a-f]{4}){2,9}|[0-9a-f]{12})$/i,
  "is not a MAC address. Write it like 02:00:00:00:00:01.",
);

/** Host bits may be set. */
export const network = textRule((given) =>
  parseInterfaceAddress(given) ? undefined : "is not an address with a prefix length. Write it like 10.56.0.0/24.",
);

export const binaryName = matching(/^\w[\w.+-]*$/, "is not a file name. Give the name of the plugin's binary.");

const words = z.array(text.nullable()).nullish();

export const dns = z.looseObject({
  nameservers: words,
  domain: text.nullish(),
  search: words,
  options: words,
});
