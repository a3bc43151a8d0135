import { z } from "zod";
import { parseCidr, parseInterfaceAddress } from "../../core/addresses";
import {
  absolutePath,
  cidr,
  dnsSubdomain,
  hostAddress,
  integer,
  interfaceName,
  ipAddress,
  matching,
  port,
  textRule,
} from "../../core/fields";
import { hostShape, sshShape } from "../../core/hosts";
import { imagesShape } from "../../core/manifests/images";
import { certificateRule, privateKeyRule } from "../../core/pem";
import { input, object, record } from "../../core/shape";
import {
  ContivArpMode,
  ContivFabricMode,
  ContivForwardMode,
  ContivLogLevel,
  ContivNetMode,
  ContivNetworkType,
  ContivRuntime,
} from ".";
import { parsePool, parseSubnet, parseTagRange } from "./ranges";

const hostStyle = (limit: number) =>
  matching(
    new RegExp(`^(?=.{1,${limit}}$)[a-z0-9]([a-z0-9-]*[a-z0-9])?(\\.[a-z0-9]([a-z0-9-]*[a-z0-9])?)*$`, "i"),
    `is not one that netmaster takes. Use up to ${limit} letters, digits, and inner hyphens and dots; no underscore.`,
  );

const objectName = hostStyle(64);
const label = hostStyle(128).optional();
const asNumber = integer(1, 2 ** 32 - 1).optional();
const logLevel = z.enum(ContivLogLevel).optional();

const subnet = textRule((text) => {
  const length = parseSubnet(text)?.network.prefixLength;
  if (length !== undefined) {
    return length < 8 || length > 31 ? "is a size that netmaster refuses. Use a prefix from /8 to /31." : undefined;
  }
  return text.includes("-")
    ? "is not a rising range inside one IPv4 network. Write it like 10.240.0.10-10.240.0.99/24."
    : cidr(4).safeParse(text).error?.issues[0]?.message;
});

const tagRange = (highest: number, widest: number) =>
  textRule((text) => {
    const range = parseTagRange(text);
    if (!range || range.max > highest) return `is not a rising range within 1-${highest}. Write it like 100-199.`;
    return range.max - range.min > widest ? `is too wide for netmaster. Let it span ${widest} at most.` : undefined;
  });

const routerAddress = textRule((text) => {
  const network = parseInterfaceAddress(text)?.network;
  return network?.family === 4 && network.prefixLength >= 1 && network.prefixLength <= 31
    ? undefined
    : "is not an IPv4 address with a prefix from /1 to /31. Write it like 192.0.2.21/24.";
});

const privateSubnet = textRule((text) => {
  const network = parseCidr(text);
  return network?.family === 4 && network.prefixLength === 16
    ? undefined
    : "is not an IPv4 /16, the only size that netmaster takes. Write it like 172.19.0.0/16.";
});

export const nodeAddressRule = ipAddress(4);

export const adminPasswordRule = matching(
  /^(?=.*\S)[ -~]{8,72}$/,
  "is not a usable password. Give 8 to 72 printable ASCII characters.",
);

const networkShape = object({
  subnet: subnet.optional(),
  gateway: ipAddress(4).optional(),
  subnetV6: cidr(6).optional(),
  gatewayV6: ipAddress(6).optional(),
  tenant: objectName.optional(),
  name: objectName.optional(),
  type: z.enum(ContivNetworkType).optional(),
  encapsulation: z.enum(ContivNetMode).optional(),
  tag: integer(1, 65535).optional(),
  label,
});

const groupShape = object({
  network: z.string(),
  name: objectName.optional(),
  ipPool: textRule((text) =>
    parsePool(text) ? undefined : "is not a rising IPv4 range. Write it like 10.240.0.10-10.240.0.19.",
  ).optional(),
  label,
});

export const contivShape = object({
  version: matching(/^\w[\w.-]{0,127}$/, 'is not an image tag. Write it like "1.2.1".'),
  // Optional here, so that a missing one gets the rule's explanation beside all other problems.
  acceptEndOfLife: z.boolean().optional(),
  podCidr: cidr(4),
  serviceCidr: cidr(4),
  apiServer: object({ host: input(hostAddress), port }),
  ssh: sshShape.optional(),
  nodes: record(
    dnsSubdomain,
    object({ ...hostShape, controlPlane: z.boolean().optional(), address: input(nodeAddressRule).optional() }),
  ),
  containerRuntime: z.enum(ContivRuntime).optional(),
  forwardMode: z.enum(ContivForwardMode).optional(),
  netMode: z.enum(ContivNetMode).optional(),
  fabricMode: z.enum(ContivFabricMode).optional(),
  vlanInterface: interfaceName.optional(),
  globals: object({
    arpMode: z.enum(ContivArpMode).optional(),
    vlanRange: tagRange(4094, 4094).optional(),
    vxlanRange: tagRange(65535, 16000).optional(),
    privateSubnet: privateSubnet.optional(),
  }).optional(),
  tenants: record(objectName, object({ defaultNetwork: objectName.optional() })).optional(),
  networks: record(objectName, networkShape).optional(),
  endpointGroups: record(objectName, groupShape).optional(),
  bgp: object({
    asNumber,
    neighborAsNumber: asNumber,
    neighbors: record(
      dnsSubdomain,
      object({ routerAddress, address: ipAddress(4), asNumber, localAsNumber: asNumber }),
    ),
  }).optional(),
  apiProxy: object({
    enabled: z.boolean().optional(),
    tls: object({ certificate: input(certificateRule), key: input(privateKeyRule) }).optional(),
    names: z.array(hostAddress).optional(),
    adminPassword: input(adminPasswordRule).optional(),
    replaceDefaultPasswords: z.boolean().optional(),
  }).optional(),
  ports: object({
    netmaster: port.optional(),
    apiProxy: port.optional(),
    etcdClient: port.optional(),
    etcdPeer: port.optional(),
    vxlan: port.optional(),
  }).optional(),
  etcd: object({
    configDir: absolutePath.optional(),
    dataDir: absolutePath.optional(),
    deleteData: z.boolean().optional(),
  }).optional(),
  images: imagesShape(["netplugin", "ovs", "etcd", "apiProxy"]).optional(),
  logLevels: object({
    netmaster: logLevel,
    netplugin: logLevel,
    ovsdbServer: logLevel,
    ovsVswitchd: logLevel,
  }).optional(),
  cniVersion: matching(
    /^0\.(1\.0|2\.0|3\.[01])$/,
    "is not a version that Contiv's plugin speaks. Use 0.1.0, 0.2.0, 0.3.0 or 0.3.1.",
  ).optional(),
  installPackages: z.boolean().optional(),
  verify: z.boolean().optional(),
});
