import { expect, it } from "vitest";
import { withoutStackTraces } from "../../../packages/core/resources/stack-traces";

const frame = /\n\s+at .*stack-traces\.test/;

it("only an error with no message loses its trace, and only inside", () => {
  const [probe, real] = withoutStackTraces(() => [new Error().stack, new Error("real").stack]);
  expect(probe).toBe("Error");
  expect(real).toMatch(frame);
  expect(new Error().stack).toMatch(frame);
});

it("traces come back after a failure", () => {
  expect(() => withoutStackTraces(() => JSON.parse("{") as unknown)).toThrow(SyntaxError);
  expect(new Error().stack).toMatch(frame);
});
