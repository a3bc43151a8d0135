import { describe, expect, it } from "vitest";
import { Report } from "../../../packages/core/report";
import { cniConfig } from "../../../packages/multus/plan/cni-config";
import { checkAdopted } from "../../../packages/multus/rules/take-over";
import { cluster, findings, local, macvlan, raw } from "./findings";

const adopting = (attachments: object) => findings({ install: false, adopt: true, attachments });

describe("a risk that the cluster runs already", () => {
  const rawLocal = raw({ type: "macvlan", ipam: { type: "host-local", subnet: "10.56.0.0/24" } });

  it.each<[string, object, object]>([
    ["would get the same address", {}, { macvlan, ipam: local() }],
    ["would get the same address", {}, { raw: rawLocal }],
    ["shares eno2 with a", { a: { macvlan } }, { ipvlan: macvlan, ipam: cluster() }],
    ["gives out 10.56.0.2 to", { a: { macvlan, ipam: cluster() } }, { bridge: { bridge: "br1" }, ipam: local() }],
  ])("is a warning, and a problem for a new attachment: %s", (text, others, b) => {
    const finding = [expect.stringContaining(text)];
    expect(adopting({ ...others, b })).toEqual({ problems: [], warnings: finding });
    expect(adopting({ ...others, b: { ...b, adopt: false } })).toEqual({ problems: finding, warnings: [] });
  });

  it("hides no clash with a new attachment", () => {
    const { problems } = adopting({
      a: { macvlan },
      b: { macvlan, adopt: false },
      c: { ipvlan: macvlan, ipam: cluster() },
    });
    expect(problems).toEqual([expect.stringContaining("shares eno2 with b")]);
  });
});

it("takes over a configuration whose keys have capitals, as Go reads those too", () => {
  const live = raw({ Type: "macvlan", Master: "eno2" });
  const wanted = { name: "lan", namespace: "default", config: cniConfig("lan", { raw: live }, "/etc/cni/net.d") };
  const report = new Report();
  checkAdopted(wanted, { spec: live }, report);
  expect([...report.problems, ...report.warnings]).toEqual([]);
});
