import { describe, expect, it } from "vitest";
import { type Deployed, violations } from "./judge";

/** A stack, what each of its violations says in turn, and the policy's config. */
type Case = [stack: () => Deployed[], expected: RegExp[], config?: object];

export function describePolicy(policy: string, cases: Record<string, Case>): void {
  describe(policy, () => {
    it.each(Object.entries(cases))("%s", (_, [stack, expected, config]) => {
      expect(violations(policy, stack(), config)).toEqual(expected.map((one): unknown => expect.stringMatching(one)));
    });
  });
}
