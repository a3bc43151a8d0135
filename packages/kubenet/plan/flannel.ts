import type { KubenetSpec } from "../spec";

/** Only a host knows whether flannel runs there. Its names are as good a sign as a preview has. */
export const adoptsFlannel = ({ adopt, bridge, cniNetworkName }: KubenetSpec): boolean =>
  adopt && (bridge === "cni0" || cniNetworkName === "cbr0");
