// Single values, as the args and hand-written objects both hold them.
import { z } from "zod";
import { integer, matching, textRule } from "../../../core/fields";

export const asNumber = integer(1, 2 ** 32 - 1);

/** Calico also reads an AS number from text, plain or in two halves: "65546" or "1.10". */
export const storedAsNumber = z.preprocess((value) => {
  const [, high = "0", low] = (typeof value === "string" && /^(?:(\d+)\.)?(\d+)$/.exec(value)) || [];
  const overflows = String(value).includes(".") && Number(low) >= 2 ** 16;
  return low === undefined || overflows ? value : Number(high) * 2 ** 16 + Number(low);
}, asNumber);

/** Go cannot tell a plain field's zero value from a missing key, and live objects hold both. */
const unsetBy = (zero: "" | 0) => (rule: z.ZodType) =>
  z.preprocess((value) => (value === zero ? undefined : value), rule.optional()).optional();

export const orEmpty = unsetBy("");
export const orZero = unsetBy(0);

/** One of these words, in any letter case. It parses to the spelling that is given here. */
export const inAnyCase = (choices: readonly string[]) =>
  z.preprocess(
    (value) =>
      choices.find((choice) => typeof value === "string" && choice.toLowerCase() === value.toLowerCase()) ?? value,
    z.enum(choices),
  );

export const logLevel = inAnyCase(["Trace", "Debug", "Info", "Warning", "Error", "Fatal"]);

/** A route's metric in the kernel. The lower one wins. */
export const routePriority = integer(1, 2 ** 31 - 2);

export const clusterRoutesMode = z.enum(["Enabled", "Disabled", "EnabledIPIPOnly", "EnabledNoEncapOnly"]);

/** What Go parses, except a time below zero, which neither BIRD nor Felix can wait for. */
export const duration = matching(
  /^\+?(0|((\d+(\.\d*)?|\.\d+)([nuµμm]?s|m|h))+)$/,
  "is not a duration. Write it with a unit, like 90s, 500ms or 1h30m.",
);

/** Go's syntax in JavaScript's, as far as that decides whether it compiles. What is quoted or in brackets becomes x. */
const fromGo = (pattern: string): string =>
  pattern
    .replace(/\\Q.*?(\\E|$)|\\[0-7]{2,3}|\\[^1-9]|\[\^?(\\.|[^\\])(\\.|[^\]\\])*\]|[$^]/g, "x")
    .replace(/\(\?[imsU-]+\)/g, "")
    .replace(/\(\?([imsU-]+:|P?<\w+>)/g, "(");

/** Go's syntax has no look-around and no back-references. */
export const goRegExp = textRule((text) => {
  const message = "is not a regular expression that Calico can read. Write it like ^(eth|en).*, with no look-around.";
  const pattern = fromGo(text);
  try {
    new RegExp(pattern);
  } catch {
    return message;
  }
  return text === "" || /\(\?<?[=!]|\\[1-9]/.test(pattern) ? message : undefined;
});

/** For a value of two possible types, whose rule is about its text. */
export const numberOrText = (isValid: (text: string) => boolean, message: string) =>
  z.unknown().refine((value) => ["number", "string"].includes(typeof value) && isValid(String(value)), message);

export const interfacePattern = matching(
  /^[\w.*-]{1,15}$/,
  "is not an interface name. Use up to 15 letters, digits, dots, hyphens, underscores and *.",
);
