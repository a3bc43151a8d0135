// Hand-written configurations of the reference plugins. The unit tests hold the checker to each verdict, and the lab
// holds the real plugins to it.

const macvlan = (ipam: object, more: object = {}) => ({
  cniVersion: "0.4.0",
  type: "macvlan",
  master: "eno2",
  ipam,
  ...more,
});
const bridge = (more: object) => ({ cniVersion: "0.4.0", type: "bridge", bridge: "br9", ...more });
const local = (more: object) => macvlan({ type: "host-local", subnet: "10.56.0.0/24", ...more });
const sets = (...ranges: object[][]) => macvlan({ type: "host-local", ranges });
const chain = (...plugins: object[]) => ({ cniVersion: "0.4.0", plugins: [local({}), ...plugins] });

/** By title: the configuration, and the path of the warning that it draws, if any. */
export const workingConfigs: Record<string, [config: object, warning?: string]> = {
  "keys in another case": [{ cniVersion: "0.4.0", type: "macvlan", Master: "eno2", MTU: 1400 }],
  "null and empty values": [local({ gateway: "", routes: null })],
  "a capability that is null": [macvlan({}, { capabilities: { mac: null } })],
  "an MTU of 0 and an empty ipam": [macvlan({}, { mtu: 0, mode: "" })],
  "no cniVersion": [{ ...local({}), cniVersion: undefined }, "cniVersion"],
  "CNI 0.2.0": [{ ...local({}), cniVersion: "0.2.0" }, "cniVersion"],
  "a VLAN that macvlan ignores": [macvlan({}, { vlanId: 30 }), "vlanId"],
  "a MAC address with hyphens": [macvlan({}, { mac: "02-00-00-00-00-09" }), "mac"],
  "a subnet beside ranges": [local({ ranges: [[{ subnet: "fd00:56::/64" }]] })],
  "two ranges in one set": [sets([{ subnet: "10.56.0.0/25" }, { subnet: "10.56.0.128/25" }])],
  "a range that ends at the broadcast address": [local({ rangeStart: "10.56.0.9", rangeEnd: "10.56.0.255" })],
  "a bound in whereabouts's spelling": [local({ range_start: "10.56.0.9" }), "ipam.range_start"],
  "a bound with no subnet beside it": [
    macvlan({ type: "host-local", rangeStart: "10.56.0.9", ranges: [[{ subnet: "10.56.0.0/24" }]] }),
    "ipam.rangeStart",
  ],
  "a router inside the range": [local({ routes: [{ dst: "10.9.0.0/16", gw: "10.56.0.7" }] }), "ipam.routes[0].gw"],
  "a route's gateway under the wrong key": [
    local({ routes: [{ dst: "10.9.0.0/16", gateway: "10.56.0.1" }] }),
    "ipam.routes[0].gateway",
  ],
  "a router that an earlier route puts on the link": [
    macvlan({
      type: "static",
      addresses: [{ address: "10.56.0.5/32" }],
      routes: [
        { dst: "10.56.0.1/32", scope: 253 },
        { dst: "10.9.0.0/16", gw: "10.56.0.1" },
      ],
    }),
    "ipam.addresses",
  ],
  "the gateway 0.0.0.0": [
    macvlan({
      type: "static",
      addresses: [{ address: "10.56.0.5/24", gateway: "0.0.0.0" }],
      routes: [{ dst: "10.9.0.0/16" }],
    }),
    "ipam.addresses",
  ],
  "a bridge that masquerades no address": [bridge({ ipMasq: true }), "ipMasq"],
  "an ipam with no type": [bridge({ ipam: { subnet: "10.56.0.0/24" } }), "ipam.subnet"],
  "an ipam beside the list": [{ ...chain(), ipam: {} }, "ipam"],
  "a sysctl with slashes": [chain({ type: "tuning", sysctl: { "net/ipv4/conf/IFNAME/arp_notify": "1" } })],
};

/** By title: the configuration, and the path of its one problem. */
export const refusedConfigs: Record<string, [config: object, problem: string]> = {
  "an unknown cniVersion": [{ ...local({}), cniVersion: "0.3" }, "cniVersion"],
  "a plugin that is newer than the cniVersion": [{ ...chain({ type: "firewall" }), cniVersion: "0.3.1" }, "cniVersion"],
  "an unknown mode": [macvlan({}, { Mode: "l2" }), "Mode"],
  "a number as text": [macvlan({}, { mtu: "1400" }), "mtu"],
  "a flag as text": [bridge({ hairpinMode: "true" }), "hairpinMode"],
  "hairpin beside promiscuous": [bridge({ hairpinMode: true, promiscMode: true }), "promiscMode"],
  "a VLAN past the last": [bridge({ vlan: 4095 }), "vlan"],
  "ptp with no ipam": [{ cniVersion: "0.4.0", type: "ptp" }, "ipam"],
  "host-device with no device": [{ cniVersion: "0.4.0", type: "host-device" }, ""],
  "a subnet with host bits": [local({ subnet: "10.56.0.65/28" }), "ipam.subnet"],
  "a subnet with no room": [local({ subnet: "10.56.0.0/31" }), "ipam.subnet"],
  "no range": [macvlan({ type: "host-local" }), "ipam"],
  "a flat list of ranges": [macvlan({ type: "host-local", ranges: [{ subnet: "10.56.0.0/24" }] }), "ipam.ranges[0]"],
  "two families in one set": [sets([{ subnet: "10.56.0.0/24" }, { subnet: "fd00:56::/64" }]), "ipam.ranges[0]"],
  "ranges that overlap": [sets([{ subnet: "10.56.0.0/24" }], [{ subnet: "10.56.0.128/25" }]), "ipam.ranges[1][0]"],
  "a bound outside the subnet": [
    sets([{ subnet: "10.56.0.0/24", rangeEnd: "10.57.0.9" }]),
    "ipam.ranges[0][0].rangeEnd",
  ],
  "a route with host bits": [local({ routes: [{ dst: "10.9.0.1/16" }] }), "ipam.routes[0].dst"],
  "a router off the subnet": [local({ routes: [{ dst: "10.9.0.0/16", gw: "10.57.0.1" }] }), "ipam.routes[0].gw"],
  "a fixed address with no length": [
    macvlan({ type: "static", addresses: [{ address: "10.56.0.5" }] }),
    "ipam.addresses[0].address",
  ],
  "a sysctl as a number": [
    chain({ type: "tuning", sysctl: { "net.core.somaxconn": 500 } }),
    'plugins[1].sysctl["net.core.somaxconn"]',
  ],
  "a sysctl outside net": [
    chain({ type: "tuning", sysctl: { "kernel.shmmni": "8" } }),
    'plugins[1].sysctl["kernel.shmmni"]',
  ],
  "a rate with no burst": [chain({ type: "bandwidth", ingressRate: 1000000 }), "plugins[1]"],
};
