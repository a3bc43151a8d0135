import { z } from "zod";
import { absolutePath, cidr, hostAddress, integer, interfaceName, matching, port } from "../../core/fields";
import { hostShape, sshShape } from "../../core/hosts";
import { input, object, record } from "../../core/shape";

const name = matching(
  /^[A-Za-z0-9][\w.-]{0,252}$/,
  "is not valid. Start with a letter or a digit, and go on with letters, digits, dots, hyphens and underscores.",
);

const index = integer(1, 65534);

/** 32 bytes in base64, whose last character can only be one of sixteen. */
export const publicKeyRule = matching(
  /^[A-Za-z0-9+/]{42}[AEIMQUYcgkosw048]=\s*$/,
  "is not a WireGuard public key. Give the 44 characters that `wg pubkey` prints.",
);

const node = object({
  ...hostShape,
  index,
  endpoint: input(hostAddress).optional(),
  endpointPort: port.optional(),
  listenPort: port.optional(),
  behindNat: z.boolean().optional(),
  relay: name.optional(),
  site: name.optional(),
  siteEndpoint: input(hostAddress).optional(),
  routes: z.array(cidr()).optional(),
  keyVersion: integer(1, Number.MAX_SAFE_INTEGER).optional(),
  leaveToAnsible: z.boolean().optional(),
});

const zone = object({
  transferCidr: cidr(4),
  interfaces: record(name, interfaceName),
  fallback: z.boolean().optional(),
});

const externalPeer = object({ index, publicKey: input(publicKeyRule), relay: name.optional() });

export const kubenetShape = object({
  podCidr: cidr(4),
  nodePrefixLength: integer(8, 29).optional(),
  podCidrV6: cidr(6).optional(),
  serviceCidr: cidr(4).optional(),
  serviceCidrV6: cidr(6).optional(),
  ssh: sshShape.optional(),
  nodes: record(name, node),
  zones: record(name, zone).optional(),
  externalPeers: record(name, externalPeer).optional(),
  listenPort: port.optional(),
  keepaliveSeconds: integer(0, 65535).optional(),
  mtu: integer(576, 65000).optional(),
  masquerade: z.boolean().optional(),
  usePresharedKey: z.boolean().optional(),
  installPackages: z.boolean().optional(),
  verify: z.boolean().optional(),
  adopt: z.boolean().optional(),
  bridge: interfaceName.optional(),
  cniNetworkName: name.optional(),
  cniConfigDir: absolutePath.optional(),
  cniBinDir: absolutePath.optional(),
});
