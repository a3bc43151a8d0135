import { describe, expect, it } from "vitest";
import { typedArgs } from "../../../packages/multus/importer/typed";
import { findingsOf, raw } from "./findings";

const typingOf = (config: object) => typedArgs({ name: "lan", ...raw(config) });

describe("the typed args of a configuration", () => {
  it("may leave the choice of a NIC to each pod", () => {
    const { typed } = typingOf({ type: "host-device", capabilities: { deviceID: true } });
    expect(typed).toEqual({ hostDevice: {}, capabilities: ["deviceID"] });
    expect(findingsOf({ lan: typed })).toEqual({ problems: [], warnings: [] });
  });

  it.each<[object, string[]]>([
    [{ type: "vlan", master: "eno2", vlanid: 7 }, ["vlanid"]],
    [{ type: "vlan", master: "eno2" }, ["spec.config"]],
  ])("name only what %j has written", (config, lacks) => {
    expect(typingOf(config)).toEqual({ lacks });
  });
});
