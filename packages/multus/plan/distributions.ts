// What is the same on every distribution. The folders that differ are defaults, and so belong to the spec.

/** Where Multus looks for an attachment whose object has no configuration. Thin Multus cannot be told another. */
export const nodeConfigDir = "/etc/cni/multus/net.d";

export const dhcpSocket = "/run/cni/dhcp.sock";

/** The plugins of the containernetworking project, which distributions package. */
export const referencePlugins = (
  "bandwidth bridge dhcp dummy firewall host-device host-local ipvlan loopback macvlan portmap ptp sbr static tap " +
  "tuning vlan vrf"
).split(" ");
