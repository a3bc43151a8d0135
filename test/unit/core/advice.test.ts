import * as pulumi from "@pulumi/pulumi";
import { afterAll, afterEach, beforeEach, describe, expect, it, vi } from "vitest";
import { adviseIfSlow } from "../../../packages/core/resources/advice";

const warn = vi.spyOn(pulumi.log, "warn").mockResolvedValue();
afterAll(() => warn.mockRestore());

/** A resource whose step ends when the test says so. */
function pending() {
  let finish: (urn: string) => void = () => undefined;
  const urn = pulumi.output(new Promise<string>((resolve) => (finish = resolve)));
  const resource = Object.create(pulumi.ComponentResource.prototype, { urn: { value: urn } }) as pulumi.Resource;
  Object.assign(resource, { __pulumiResource: true });
  return { resource, finish: () => finish("urn") };
}

describe("advice for a slow wait", () => {
  const pass = (seconds: number) => vi.advanceTimersByTimeAsync(seconds * 1000);
  let earlier: ReturnType<typeof pending>, awaited: ReturnType<typeof pending>;

  beforeEach(() => {
    vi.useFakeTimers();
    warn.mockClear();
    [earlier, awaited] = [pending(), pending()];
    adviseIfSlow("Look here.", { awaited: awaited.resource, after: [earlier.resource], timeoutSeconds: 20 });
  });
  afterEach(() => void vi.useRealTimers());

  it("comes before the timeout, counted from the start of the wait", async () => {
    await pass(600);
    expect(warn).not.toHaveBeenCalled();
    earlier.finish();
    await pass(19);
    expect(warn.mock.calls).toEqual([["Look here."]]);
  });

  it("does not come once the wait has ended", async () => {
    earlier.finish();
    await pass(5);
    awaited.finish();
    await pass(600);
    expect(warn).not.toHaveBeenCalled();
  });
});
