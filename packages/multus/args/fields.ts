// The rules for single values that several files of the args share.
import { parseInterfaceAddress } from "../../core/addresses";
import { integer, matching, textRule } from "../../core/fields";

export const count = integer(0, 2 ** 32 - 1);

export const mac = matching(
  /^(?!(00:){5}00$)[0-9a-f][02468ace](:[0-9a-f]{2}){5}$/i,
  "is not a unicast MAC address. Write it like 02:00:00:00:00:01, with an even first byte.",
);

export const interfaceAddress = textRule((text) =>
  parseInterfaceAddress(text) ? undefined : "is not an address with a prefix length. Write it like 10.56.0.5/24.",
);

export const mtu = integer(68, 65535);
export const vlanId = integer(1, 4094);

export const pciAddress = matching(
  /^[0-9a-f]{4,8}:[0-9a-f]{2}:[0-9a-f]{2}\.[0-7]$/,
  "is not a PCI address. Write it like 0000:3d:00.1.",
);

export const resourceName = matching(
  /^[a-z0-9][a-z0-9.-]*\/\w[\w.-]{0,62}$/,
  "is not a device plugin's resource. Write it like example.com/fast_nics.",
);
