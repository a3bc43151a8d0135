import { z } from "zod";
import type { Family } from "../../core/addresses";
import * as field from "../../core/fields";
import { hostShape, sshShape } from "../../core/hosts";
import { imageReference, imageRegistry } from "../../core/manifests/images";
import { labelKey, labelsShape } from "../../core/manifests/labels";
import { certificateRule, privateKeyRule } from "../../core/pem";
import { mapRecord } from "../../core/records";
import { input, object, record } from "../../core/shape";
import { CalicoBackend, CalicoEncapsulation, CalicoPoolUse } from "./component";
import { CalicoFilterAction, CalicoFilterMatch, CalicoSourceAddress } from "./bgp";
import { versionRule } from "../rules/upstream/releases";
import { felixShape } from "../rules/upstream/felix";
import { asNumber, goRegExp, interfacePattern } from "../rules/upstream/fields";
import { maxBlocksPerHost } from "../rules/upstream/ipam";
import { selector } from "../rules/upstream/selector";

const { absolutePath, cidr, dnsSubdomain, integer, ipAddress, matching, port, textRule } = field;
const flag = z.boolean();

const optional = (shape: Record<string, z.ZodType>) =>
  Object.fromEntries(Object.entries(shape).map(([key, rule]) => [key, rule.optional()]));
const options = (shape: Record<string, z.ZodType>) => object(optional(shape));
const someOf = (rule: z.ZodType) =>
  z.array(rule).refine(({ length }) => length > 0, "is empty. Give at least one entry, or leave the key out.");

// confd writes the password into BIRD's configuration between double quotes, and TCP MD5 takes 80 bytes.
export const bgpPassword = matching(
  /^[ !#-[\]-~]{1,80}$/,
  "is not a BGP password. Use 1 to 80 printable ASCII characters, with no double quote, backslash or line break.",
);

export const etcdEndpoint = textRule((text) => {
  const [, bracketed, bare, number] = /^https?:\/\/(?:\[(.+)\]|([^:/]+)):(\d+)$/.exec(text) ?? [];
  const isValid = field.hostAddress.safeParse(bracketed ?? bare).success && port.safeParse(Number(number)).success;
  return isValid ? undefined : "is not an etcd endpoint. Write each one like https://192.0.2.10:2379.";
});

// A URL is shown in the preview and kept in the state, so it can hold no credentials.
const url = matching(
  /^https?:\/\/[^\s/@]+\/\S*$/,
  "is not a plain URL. Write it like https://example.com/file, with no login.",
);
const sha256 = matching(/^[0-9a-f]{64}$/, "is not a SHA-256. Give the 64 lower-case hex digits that sha256sum prints.");
const pathOnNode = textRule(
  (text) => absolutePath.safeParse(text.replaceAll("{node}", "node")).error?.issues[0]?.message,
);
const quantity = matching(/^\d+(\.\d+)?(m|[kMGT]|[KMGT]i)?$/, "is not a quantity. Write it like 250m or 500Mi.");
const envName = matching(/^[A-Za-z_]\w*$/, "is not a variable's name. Use letters, digits and underscores.");

const pool = object({
  cidr: cidr(),
  ...optional({
    blockSize: integer(0, 128),
    encapsulation: z.enum(CalicoEncapsulation),
    natOutgoing: flag,
    disabled: flag,
    nodeSelector: selector,
    namespaceSelector: selector,
    uses: someOf(z.enum(CalicoPoolUse)),
    manualAssignment: flag,
    disableBgpExport: flag,
    adopt: flag,
  }),
});

const peerFields = {
  address: input(ipAddress()),
  port,
  asNumber,
  peerSelector: selector,
  password: input(bgpPassword),
  sourceAddress: z.enum(CalicoSourceAddress),
  filters: z.array(dnsSubdomain),
  numAllowedLocalAsNumbers: integer(0, 255),
  keepOriginalNextHop: flag,
  reachableBy: ipAddress(),
  objectName: dnsSubdomain,
  adopt: flag,
};

const filterRules = z.array(
  object({
    action: z.enum(CalicoFilterAction),
    ...optional({
      cidr: cidr(),
      match: z.enum(CalicoFilterMatch),
      minPrefixLength: integer(0, 128),
      maxPrefixLength: integer(0, 128),
      interface: interfacePattern,
      fromRemotePeers: flag,
    }),
  }),
);

const bgp = options({
  asNumber,
  nodeMesh: flag,
  nodeMeshPassword: input(bgpPassword),
  listenPort: port,
  peers: record(dnsSubdomain, options({ ...peerFields, nodeSelector: selector })),
  peerWithAllReflectors: flag,
  filters: record(dnsSubdomain, options({ import: filterRules, export: filterRules, adopt: flag })),
  advertise: options({ clusterIps: flag, externalIps: z.array(cidr()), loadBalancerIps: z.array(cidr()) }),
});

const node = options({
  ...hostShape,
  address: input(ipAddress()),
  asNumber,
  peers: record(dnsSubdomain, options(peerFields)),
  routeReflectorClusterId: ipAddress(4),
  labels: labelsShape,
});

const addressDetection = (family: Family) =>
  options({
    canReach: field.hostAddress,
    interface: goRegExp,
    skipInterface: goRegExp,
    cidrs: someOf(cidr(family)),
    firstFound: flag,
  });

export const etcdPemRules = { ca: certificateRule, cert: certificateRule, key: privateKeyRule };

export const typhaPemRules = {
  ca: certificateRule,
  serverCert: certificateRule,
  serverKey: privateKeyRule,
  clientCert: certificateRule,
  clientKey: privateKeyRule,
};

const commonName = matching(/^[\w.:-]{1,64}$/, "is not a common name. Use up to 64 letters, digits and . : _ -.");

const typha = options({
  replicas: integer(1, 100),
  metricsPort: port,
  tls: options({
    generateOn: dnsSubdomain,
    pem: object(mapRecord(typhaPemRules, input)),
    secrets: object({ server: input(dnsSubdomain), client: input(dnsSubdomain), caHostPath: absolutePath.optional() }),
    serverName: commonName,
    clientName: commonName,
  }),
});

const etcd = object({
  endpoints: someOf(input(etcdEndpoint)),
  ...optional({
    pem: object(mapRecord(etcdPemRules, input)),
    files: object({ ca: pathOnNode, cert: pathOnNode, key: pathOnNode, revision: z.string().optional() }),
    controlNode: dnsSubdomain,
  }),
});

const cni = options({
  networkName: matching(/^[A-Za-z0-9][\w.-]*$/, "is not a CNI network's name. Use letters, digits and . _ -."),
  configDir: absolutePath,
  binDir: absolutePath,
  logFile: absolutePath,
  allowIpForwarding: flag,
  bandwidth: flag,
  floatingIps: flag,
  ipAddrsNoIpam: flag,
});

export const calicoShape = object({
  version: versionRule,
  ...optional({
    podCidr: cidr(4),
    podCidrV6: cidr(6),
    serviceCidr: cidr(4),
    serviceCidrV6: cidr(6),
    pools: record(dnsSubdomain, pool),
    bgp,
    backend: z.enum(CalicoBackend),
    nodes: record(dnsSubdomain, node),
    ssh: sshShape,
    install: flag,
    adopt: flag,
    namespace: field.dnsLabel,
    underlayMtu: integer(576, 65535),
    podMtu: integer(500, 65535),
    addressDetection: addressDetection(4),
    addressDetectionV6: addressDetection(6),
    typha,
    etcd,
    apiServer: object({ host: input(field.hostAddress), port: port.optional() }),
    wireguard: flag,
    ebpf: flag,
    metrics: flag,
    felix: felixShape,
    ipam: options({ hostLocal: flag, strictAffinity: flag, autoAllocateBlocks: flag, maxBlocksPerHost }),
    cni,
    nodeAgent: options({
      nodeSelector: labelsShape,
      requests: record(labelKey, quantity),
      limits: record(labelKey, quantity),
      env: record(envName, z.string()),
    }),
    images: options({
      registry: imageRegistry,
      node: imageReference,
      cni: imageReference,
      kubeControllers: imageReference,
      typha: imageReference,
      pullSecrets: z.array(dnsSubdomain),
    }),
    crds: options({ compact: flag, file: field.nonEmptyText, url, sha256, none: flag }),
    calicoctl: options({
      download: flag,
      url,
      sha256: record(
        z.enum(["amd64", "arm64", "ppc64le", "s390x"], "is no architecture. Use amd64, arm64, ppc64le or s390x."),
        sha256,
      ),
      binDir: absolutePath,
    }),
    installPackages: flag,
    maxUnavailable: integer(1, 10_000),
    verify: flag,
    rolloutTimeoutSeconds: integer(1, 86_400),
  }),
});
