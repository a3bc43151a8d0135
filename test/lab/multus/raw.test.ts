// The verdicts of the checker of raw configurations, put to the real plugins.
import { afterAll, beforeAll, describe, expect, it } from "vitest";
import { type Host, Lab } from "../../support/lab";
import { goToBuild, installCurrentPlugins } from "../../support/multus";
import { refusedConfigs, workingConfigs } from "../../support/raw-configs";
import { linuxRoot, skipped } from "../../support/skip";

describe.skipIf(skipped("the real CNI plugins", linuxRoot, goToBuild))("the real CNI plugins", () => {
  let lab: Lab, host: Host;
  let pods = 0;

  async function wire(config: object): Promise<void> {
    const name = `pod${++pods}`;
    const pod = await host.startPod(name, { config: { name, ...config } });
    await pod.remove();
  }

  beforeAll(async () => {
    lab = await Lab.create();
    host = await lab.addHost("current");
    await installCurrentPlugins(host);
    await lab.cable("eno2", [host]);
    await host.run("ip link set eno2 up");
  });
  afterAll(() => lab.dispose());

  it.each(Object.entries(workingConfigs))("wire a pod with %s", async (_, [config]) => {
    await expect(wire(config)).resolves.toBeUndefined();
  });

  it.each(Object.entries(refusedConfigs))("refuse %s", async (_, [config]) => {
    await expect(wire(config)).rejects.toThrow(/"code": ?\d+/);
  });
});
