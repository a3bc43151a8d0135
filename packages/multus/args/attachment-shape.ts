import { z } from "zod";
import { parseInterfaceAddress } from "../../core/addresses";
import {
  absolutePath,
  cidr,
  dnsLabel,
  dnsSubdomain,
  hostAddress,
  integer,
  interfaceName,
  ipAddress,
  matching,
  nonEmptyText,
  textRule,
} from "../../core/fields";
import { object, record } from "../../core/shape";
import {
  MultusCniVersion,
  MultusIpvlanMode,
  MultusLinkState,
  MultusMacvlanMode,
  MultusMasqueradeBackend,
  MultusVlanProtocol,
} from ".";

/** An object whose keys may all be left out, but for those in `required`. */
export const options = (optional: Record<string, z.ZodType>, required: Record<string, z.ZodType> = {}) =>
  object({ ...required, ...z.object(optional).partial().shape });

const flag = z.boolean();
const mtu = integer(68, 65535);
const vlanId = integer(1, 4094);
const count = integer(0, 2 ** 32 - 1);

const mac = matching(
  /^(?!(00:){5}00$)[0-9a-f][02468ace](:[0-9a-f]{2}){5}$/i,
  "is not a unicast MAC address. Write it like 02:00:00:00:00:01, with an even first byte.",
);

const pciAddress = matching(
  /^[0-9a-f]{4,8}:[0-9a-f]{2}:[0-9a-f]{2}\.[0-7]$/,
  "is not a PCI address. Write it like 0000:3d:00.1.",
);

const resourceName = matching(
  /^[a-z0-9][a-z0-9.-]*\/\w[\w.-]{0,62}$/,
  "is not a device plugin's resource. Write it like example.com/fast_nics.",
);

const interfaceAddress = textRule((text) =>
  parseInterfaceAddress(text) ? undefined : "is not an address with a prefix length. Write it like 10.56.0.5/24.",
);

const onMaster = { master: interfaceName, mtu, linkInContainer: flag };

/** The plugins that make an interface, by their keys in an attachment. */
const links = {
  macvlan: options({ ...onMaster, vlanId, mode: z.enum(MultusMacvlanMode), mac, bcqueuelen: count }),
  ipvlan: options({ ...onMaster, vlanId, mode: z.enum(MultusIpvlanMode) }),
  bridge: options(
    {
      isGateway: flag,
      isDefaultGateway: flag,
      forceAddress: flag,
      ipMasq: flag,
      ipMasqBackend: z.enum(MultusMasqueradeBackend),
      mtu,
      hairpinMode: flag,
      promiscMode: flag,
      vlan: integer(0, 4094),
      vlanTrunk: z.array(options({ id: vlanId, minID: vlanId, maxID: vlanId })),
      preserveDefaultVlan: flag,
      macspoofchk: flag,
      enabledad: flag,
      disableContainerInterface: flag,
      portIsolation: flag,
    },
    { bridge: interfaceName },
  ),
  vlan: options(onMaster, { vlanId }),
  hostDevice: options({
    device: interfaceName,
    hwaddr: mac,
    kernelpath: matching(/^\/sys\/devices\/[\w:./@+-]+$/, "is not a device's folder. Give one under /sys/devices/."),
    pciBusID: pciAddress,
    resourceName,
  }),
  sriov: options({
    resourceName,
    deviceID: pciAddress,
    vlan: integer(0, 4094),
    vlanQoS: integer(0, 7),
    vlanProto: z.enum(MultusVlanProtocol),
    mac,
    minTxRate: count,
    maxTxRate: count,
    spoofchk: flag,
    trust: flag,
    linkState: z.enum(MultusLinkState),
  }),
  flannel: options({
    subnetFile: absolutePath,
    dataDir: absolutePath,
    bridge: interfaceName,
    isDefaultGateway: flag,
    hairpinMode: flag,
  }),
  raw: options({ resourceName }, { config: z.string() }),
};

export const linkKeys = Object.keys(links) as (keyof typeof links)[];

const bounds = { rangeStart: ipAddress(), rangeEnd: ipAddress(), gateway: ipAddress() };
const hostLocalRange = { subnet: cidr(), ...bounds };
const hostLocalRanges = { ...hostLocalRange, ranges: z.array(options(hostLocalRange)) };
const whereaboutsRange = { range: cidr(), ...bounds, exclude: z.array(cidr()) };
const dns = options({ nameservers: z.array(ipAddress()), domain: hostAddress, search: z.array(hostAddress) });

const sources = {
  hostLocal: options({ ...hostLocalRanges, dataDir: absolutePath, resolvConf: absolutePath }),
  whereabouts: options({
    ...whereaboutsRange,
    ranges: z.array(options(whereaboutsRange)),
    networkName: dnsLabel,
    enableOverlappingRanges: flag,
    nodeSliceSize: matching(/^\/[1-9]\d{0,2}$/, "is not a prefix length. Write it like /28."),
    configurationPath: absolutePath,
    dns,
  }),
  static: options({ addresses: z.array(options({ gateway: ipAddress() }, { address: interfaceAddress })), dns }),
  dhcp: options({
    daemonSocketPath: absolutePath,
    request: z.array(options({ option: nonEmptyText, skipDefault: flag })),
    provide: z.array(options({ value: z.string(), fromArg: nonEmptyText }, { option: nonEmptyText })),
    priority: count,
  }),
};

export const sourceKeys = Object.keys(sources) as (keyof typeof sources)[];

const sysctlKey = matching(
  /^net([./][\w-]+)+$/,
  "is not a network sysctl. A pod can set only keys like net.ipv4.conf.IFNAME.arp_notify.",
);

export const attachmentShape = options({
  namespace: dnsLabel,
  ...links,
  ipam: options({ ...sources, routes: z.array(options({ gw: ipAddress() }, { dst: cidr() })) }),
  tuning: options({
    sysctl: record(sysctlKey, nonEmptyText),
    mac,
    mtu,
    promisc: flag,
    allmulti: flag,
    txQLen: count,
    dataDir: absolutePath,
  }),
  sbr: options({ table: integer(1, 2 ** 31 - 1), gateways: z.array(ipAddress()), addSourceHints: flag }),
  cniVersion: z.enum(MultusCniVersion),
  nodes: record(dnsSubdomain, options({ master: interfaceName, hostLocal: options(hostLocalRanges) })),
});

export const podNetworksShape = z.array(
  options(
    { interface: interfaceName, ips: z.array(interfaceAddress), mac, defaultRoute: z.array(ipAddress()) },
    { name: z.string() },
  ),
);
