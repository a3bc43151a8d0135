import { z } from "zod";
import { dnsSubdomain } from "../../../core/fields";
import { lookUp } from "../../../core/records";
import { type Path, Report } from "../../../core/report";
import { checkShape } from "../../../core/shape";
import { bgpConfigurationShape, bgpFilterShape, checkBgpConfiguration, checkBgpFilter } from "./bgp";
import { checkFelixSettings, felixShape } from "./felix";
import type { Faults } from "./fields";
import { checkIpamConfig, ipamConfigShape } from "./ipam";
import { bgpPeerShape, checkBgpPeer } from "./peer";
import { checkIpPool, ipPoolShape } from "./pool";

/** The group and version under which Calico stores its objects in the Kubernetes API. */
export const storageApiVersion = "crd.projectcalico.org/v1";

/**
 * Reports under `path`, and stays quiet about a value that has already failed its own rule.
 * @param names What the user calls the object's fields, where that differs.
 */
export function faultsAt(report: Report, path: Path, names: Readonly<Record<string, string>> = {}): Faults {
  const name = (field: string): string => lookUp(names, field) ?? field;
  return {
    name,
    problem(field, message) {
      const where = [...path, ...(typeof field === "string" ? [name(field)] : field)];
      if (report.isSound(...where)) report.problem(where, message);
    },
  };
}

type Rules = (spec: never, faults: Faults, name: string | undefined) => void;

const kinds: Readonly<Record<string, [z.ZodType, Rules]>> = {
  IPPool: [ipPoolShape, checkIpPool],
  BGPPeer: [bgpPeerShape, checkBgpPeer],
  BGPFilter: [bgpFilterShape, checkBgpFilter],
  BGPConfiguration: [bgpConfigurationShape, checkBgpConfiguration],
  FelixConfiguration: [felixShape, (spec, faults) => checkFelixSettings(spec, faults)],
  IPAMConfig: [ipamConfigShape, checkIpamConfig],
};

/** The kinds that `checkCalicoObject` has rules for. */
export const checkedKinds = Object.keys(kinds);

/** Checks a hand-written object by the rules that the component's own pass. An object of another kind has no findings. */
export function checkCalicoObject(written: { kind?: string; metadata?: { name?: string }; spec?: unknown }): Report {
  const report = new Report();
  const [spec, rules] = lookUp(kinds, written.kind ?? "") ?? [];
  if (!spec || !rules) return report;
  const shape = z.looseObject({ metadata: z.looseObject({ name: dnsSubdomain.optional() }).optional(), spec });
  const usable = checkShape(shape, written, report);
  if (usable) rules(usable.spec as never, faultsAt(report, ["spec"]), usable.metadata?.name);
  return report;
}
