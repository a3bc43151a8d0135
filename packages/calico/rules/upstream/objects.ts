import { z } from "zod";
import { dnsSubdomain } from "../../../core/fields";
import { lookUp } from "../../../core/records";
import { Report } from "../../../core/report";
import { checkShape } from "../../../core/shape";
import { bgpConfigurationShape, bgpFilterShape, checkBgpConfiguration, checkBgpFilter } from "./bgp";
import { checkFelixSettings, felixShape } from "./felix";
import { checkIpamConfig, ipamConfigShape } from "./ipam";
import { bgpPeerShape, checkBgpPeer } from "./peer";
import { checkIpPool, ipPoolShape } from "./pool";

/** The group and version under which Calico stores its objects in the Kubernetes API. */
export const storageApiVersion = "crd.projectcalico.org/v1";

type Rules = (spec: never, report: Report, name: string | undefined) => void;

const kinds: Readonly<Record<string, [z.ZodType, Rules]>> = {
  IPPool: [ipPoolShape, checkIpPool],
  BGPPeer: [bgpPeerShape, checkBgpPeer],
  BGPFilter: [bgpFilterShape, checkBgpFilter],
  BGPConfiguration: [bgpConfigurationShape, checkBgpConfiguration],
  FelixConfiguration: [felixShape, (spec, report) => checkFelixSettings(spec, report)],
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
  if (usable) rules(usable.spec as never, report.at("spec").withoutEchoes(), usable.metadata?.name);
  return report;
}
