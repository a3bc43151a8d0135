// The rules about `felix` beside the other args.
import type { Report } from "../../core/report";
import { derivedFelixSettings, impliedFelixSettings } from "../plan/felix";
import type { CalicoSpec } from "../spec";
import { checkFelixSettings } from "./upstream/felix";
import { releaseOf } from "./upstream/releases";

/** The values that the other args rely on. To turn on a tunnel or a family that nothing uses does no harm. */
function neededSettings(spec: CalicoSpec): Record<string, unknown> {
  const isUsed = (tunnel: string) => Object.values(spec.pools).some((pool) => pool.encapsulation.startsWith(tunnel));
  return {
    ...impliedFelixSettings(spec),
    ipipEnabled: isUsed("ipip") || undefined,
    vxlanEnabled: isUsed("vxlan") || undefined,
    ipv6Support: spec.podCidrV6 !== undefined || undefined,
  };
}

export function checkFelix(spec: CalicoSpec, report: Report): void {
  const { felix, install } = spec;
  checkFelixSettings(felix, report, releaseOf(spec.version));
  const needed = neededSettings(spec);
  for (const [setting, arg] of Object.entries(derivedFelixSettings)) {
    const [given, need] = [felix[setting], needed[setting]];
    if (given === undefined || need === undefined || given === need) continue;
    report.problem([setting], `follows from ${arg}, which makes it ${JSON.stringify(need)}. Set that instead.`);
  }
  for (const [setting, value] of Object.entries(install ? { healthEnabled: false, healthPort: 0 } : {})) {
    if (felix[setting] !== value) continue;
    report.problem([setting], `${String(value)} would fail calico-node's probes for ever. Leave it out.`);
  }
}
