// Single values, as the args and hand-written objects both hold them.
import { z } from "zod";
import { integer, matching, textRule } from "../../../core/fields";

/** 0 and 4294967295 are reserved. */
export const asNumber = integer(1, 4_294_967_294);

export const duration = matching(
  /^(\d+(\.\d+)?(ms|s|m|h))+$/,
  "is not a duration. Write it with a unit, like 90s, 500ms or 1h30m.",
);

/** Go's syntax, which has no look-around and no back-references. */
export const goRegExp = textRule((text) => {
  const message = "is not a regular expression that Calico can read. Write it like ^(eth|en).*, with no look-around.";
  try {
    new RegExp(text.replace(/\(\?[imsU]+\)/g, "").replaceAll("(?P<", "(?<"));
  } catch {
    return message;
  }
  return text === "" || /\(\?<?[=!]|(?<!\\)\\[1-9]/.test(text) ? message : undefined;
});

export const logLevel = z.enum(["Trace", "Debug", "Info", "Warning", "Error", "Fatal"]);

/** For a value of two possible types, whose rule is about its text. */
export const numberOrText = (isValid: (text: string) => boolean, message: string) =>
  z.unknown().refine((value) => ["number", "string"].includes(typeof value) && isValid(String(value)), message);

export const interfacePattern = matching(
  /^[\w.*-]{1,15}$/,
  "is not an interface name. Use up to 15 letters, digits, dots, hyphens, underscores and *.",
);
