import { expect, test } from "vitest";
import { anySelector, selector, selects } from "../../../packages/calico/rules/upstream/selector";

const labels = { role: "db", "example.com/zone": "east-1", empty: "" };

test.each([
  ["", true],
  [" \t", true],
  ["all( )", true],
  ["!all()", false],
  ["global()", true],
  ["role == 'db'", true],
  ['role=="web"', false],
  ["role != 'db'", false],
  ["absent != 'db'", true],
  ["has( empty )", true],
  ["has(constructor)", false],
  ["! !has(role)", true],
  ["example.com/zone contains 'st-'", true],
  ["absent contains ''", false],
  ["example.com/zone startswith 'east'", true],
  ["example.com/zone ends\twith 'east'", false],
  ["role in {'web', \"db\",}", true],
  ["role in {'web,db'}", false],
  ["role notin {'db'}", false],
  ["absent not in {}", true],
  ["has(role) || has(a) && has(b)", true],
  ["(has(role) || has(a)) && has(b)", false],
  ["!(role == 'a && b' || has != 'x')", false],
])("%j is valid, and selects the labels: %s", (text, expected) => {
  expect(anySelector.safeParse(text).error).toBeUndefined();
  expect(selects(text, labels)).toBe(expected);
});

test.each([
  ["role = db", 'wrong at "role = db". Compare with =='],
  ["role == db", 'wrong at "role == db"'],
  ["has(a) and has(b)", 'wrong at "and has(b)"'],
  ["has (a)", 'wrong at "has (a)"'],
  ["rolein {'a'}", "wrong at"],
  ["role in {,}", "wrong at"],
  ["has(a))", 'wrong at ")"'],
  ["has(a)\n", 'wrong at "\\n"'],
  [`has(${"a".repeat(513)})`, "wrong at"],
  ["()", 'wrong at ")"'],
  ["(has(a)", "ends too early"],
  ["has(a) && ", "ends too early"],
  ["!global()", "uses global()"],
])("%j is refused", (text, message) => {
  expect(selector.safeParse(text).error?.issues[0]?.message).toContain(message);
});

test("a selector has a limit to its length and to its depth", () => {
  const faultOf = (text: string) => selector.safeParse(text).error?.issues[0]?.message;
  const nested = (depth: number) => `${"(".repeat(depth)}has(a)${")".repeat(depth)}`;
  expect(faultOf(`${nested(256)} && ${nested(256)}`)).toBeUndefined();
  expect(faultOf(nested(257))).toContain("more than 256 deep, the limit");
  expect(selects(nested(30_000), { a: "" })).toBe(false);
  expect(faultOf("has(a)".padEnd(65_536))).toBeUndefined();
  expect(faultOf("has(a)".padEnd(65_537))).toContain("is longer than 64 KiB, the limit");
});
