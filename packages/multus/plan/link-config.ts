// An attachment's link, as its plugin reads it.
import type { MultusBondArgs, MultusLinkArgs, MultusOvsArgs, MultusSriovArgs } from "../args";
import { lowerLink } from "../spec/attachment";

export type Plugin = { type: string } & Record<string, unknown>;

const onOff = (flag: boolean | undefined) => (flag === undefined ? undefined : flag ? "on" : "off");
const oneOrZero = (flag: boolean | undefined) => (flag === undefined ? undefined : Number(flag));

const sriovConfig = ({ minTxRate, maxTxRate, linkState, spoofchk, trust, ...rest }: MultusSriovArgs): Plugin => ({
  type: "sriov",
  ...rest,
  min_tx_rate: minTxRate,
  max_tx_rate: maxTxRate,
  link_state: linkState,
  spoofchk: onOff(spoofchk),
  trust: onOff(trust),
});

const bondConfig = ({ links, miimon = 100, allSlavesActive, tlbDynamicLb, ...rest }: MultusBondArgs): Plugin => ({
  type: "bond",
  ...rest,
  links: links.map((name) => ({ name })),
  // The plugin has no default for it, and takes only text.
  miimon: String(miimon),
  allSlavesActive: oneOrZero(allSlavesActive),
  tlbDynamicLb: oneOrZero(tlbDynamicLb),
});

function ovsConfig(options: MultusOvsArgs): Plugin {
  const { ofportRequest, interfaceType, socketFile, configurationPath, ...others } = options;
  const { linkStateCheckRetries, linkStateCheckInterval, ...rest } = others;
  return {
    type: "ovs",
    ...rest,
    ofport_request: ofportRequest,
    interface_type: interfaceType,
    socket_file: socketFile,
    configuration_path: configurationPath,
    link_state_check_retries: linkStateCheckRetries,
    link_state_check_interval: linkStateCheckInterval,
  };
}

function pluginOf(link: MultusLinkArgs): Plugin {
  const { macvlan, ipvlan, bridge, vlan, hostDevice, sriov, bond, ovs, ptp, macvtap, flannel } = link;
  const stacked = macvlan ?? ipvlan;
  if (stacked)
    return { type: macvlan ? "macvlan" : "ipvlan", ...stacked, master: lowerLink(stacked), vlanId: undefined };
  if (bridge) return { type: "bridge", ...bridge };
  if (vlan) return { type: "vlan", ...vlan };
  if (hostDevice) return { type: "host-device", ...hostDevice };
  if (sriov) return sriovConfig(sriov);
  if (bond) return bondConfig(bond);
  if (ovs) return ovsConfig(ovs);
  if (ptp) return { type: "ptp", ...ptp };
  if (macvtap) return { type: "macvtap", ...macvtap };
  const { subnetFile, dataDir, ...delegate } = flannel ?? {};
  return { type: "flannel", subnetFile, dataDir, delegate };
}

/** `resourceName` is Multus's to read, and goes into an annotation. */
export const linkConfig = (link: MultusLinkArgs): Plugin => ({ ...pluginOf(link), resourceName: undefined });
