import { type CniPluginsArgs, cniPluginsSpec } from "../../core/cni-plugins";
import { withoutLastSlash } from "../../core/fields";
import { type HostFacts, hostFacts } from "../../core/hosts";
import { resolveImages, upstreamBusybox } from "../../core/manifests/images";
import { mapRecord, overlay } from "../../core/records";
import type {
  MultusAttachmentArgs,
  MultusAttachmentsArgs,
  MultusDistribution,
  MultusFlavor,
  MultusLogLevel,
  MultusPodNetwork,
  MultusProvideArgs,
} from "../args";
import { effective } from "./attachment";
import { distributions } from "./distributions";
import { sortKeys } from "./json";

export interface MultusAttachmentSpec extends MultusAttachmentArgs {
  /** The namespace of the NetworkAttachmentDefinition. */
  readonly namespace: string;
  /** Absent unless it is adopted. */
  readonly adopt?: true;
}

/** Multus itself, where the component installs it. */
export interface MultusInstallSpec {
  /** With no leading v. */
  readonly version: string;
  readonly flavor: MultusFlavor;
  readonly logLevel: MultusLogLevel;
  readonly primaryConfigFile?: string;
}

export interface MultusTestPodSpec {
  readonly namespace: string;
  readonly networks: MultusPodNetwork[];
  readonly node?: string;
}

/** The args with their defaults: plain, sorted, and free of anything unknown or secret. */
export interface MultusSpec {
  /** Absent with `install: false`. */
  readonly multus?: MultusInstallSpec;
  readonly namespace: string;
  readonly distribution: MultusDistribution;
  readonly cniConfigDir: string;
  readonly cniBinDir: string;
  readonly crd: boolean;
  readonly namespaceIsolation: boolean;
  readonly globalNamespaces: string[];
  readonly reservedCidrs: string[];
  readonly attachments: Record<string, MultusAttachmentSpec>;
  readonly nodes: Record<string, { readonly host: HostFacts }>;
  readonly provide: Required<MultusProvideArgs>;
  readonly installPackages: boolean;
  readonly cniPlugins?: Required<CniPluginsArgs>;
  /** Exactly the images that will run. */
  readonly images: { readonly multus?: string; readonly whereabouts?: string; readonly busybox?: string };
  readonly testPod?: MultusTestPodSpec;
  readonly verify: boolean;
  readonly timeoutSeconds: number;
}

const upstream = (name: string, tag: string) => ({
  registry: "ghcr.io",
  repository: `k8snetworkplumbingwg/${name}`,
  tag,
});

function imagesSpec(args: MultusAttachmentsArgs, multus: MultusInstallSpec | undefined): MultusSpec["images"] {
  const images = resolveImages(
    {
      multus: upstream("multus-cni", `v${multus?.version ?? ""}${multus?.flavor === "thick" ? "-thick" : ""}`),
      whereabouts: upstream("whereabouts", "v0.9.2"),
      busybox: upstreamBusybox,
    },
    args.images,
  );
  const usesWhereabouts = Object.values(args.attachments ?? {}).some((given) => effective(given).ipam?.whereabouts);
  return {
    multus: multus && images.multus,
    whereabouts: usesWhereabouts && args.provide?.whereabouts !== false ? images.whereabouts : undefined,
    busybox: args.verify !== false || args.testPod ? images.busybox : undefined,
  };
}

const attachmentSpecs = (args: MultusAttachmentsArgs): MultusSpec["attachments"] =>
  mapRecord(args.attachments, (attachment) => ({
    ...attachment,
    namespace: attachment.namespace ?? "default",
    adopt: (attachment.adopt ?? args.adopt) ? true : undefined,
  }));

/** A bond comes after the interfaces that it joins. */
function everyNetwork(attachments: MultusAttachmentsArgs["attachments"] = {}): MultusPodNetwork[] {
  const turnOf = (name: string) => (attachments[name]?.bond?.linksInContainer ? 1 : 0);
  return Object.keys(attachments)
    .sort()
    .sort((a, b) => turnOf(a) - turnOf(b))
    .map((name) => ({ name }));
}

const testPodSpec = ({ testPod, attachments }: MultusAttachmentsArgs): MultusTestPodSpec | undefined =>
  testPod && {
    namespace: testPod.namespace ?? "default",
    networks: testPod.networks ?? everyNetwork(attachments),
    node: testPod.node,
  };

export function toSpec(args: MultusAttachmentsArgs): MultusSpec {
  const { install = true, version = "", flavor = "thin", logLevel = "error", distribution = "kubeadm" } = args;
  const multus = install
    ? { version: version.replace(/^v/, ""), flavor, logLevel, primaryConfigFile: args.primaryConfigFile }
    : undefined;
  return sortKeys<MultusSpec>({
    multus,
    namespace: args.namespace ?? "kube-system",
    distribution,
    cniConfigDir: withoutLastSlash(args.cniConfigDir ?? distributions[distribution].cniConfigDir),
    cniBinDir: withoutLastSlash(args.cniBinDir ?? distributions[distribution].cniBinDir),
    crd: args.crd ?? install,
    namespaceIsolation: args.namespaceIsolation ?? false,
    globalNamespaces: (args.globalNamespaces ?? ["default"]).toSorted(),
    reservedCidrs: (args.reservedCidrs ?? []).toSorted(),
    attachments: attachmentSpecs(args),
    nodes: mapRecord(args.nodes, (node) => ({ host: hostFacts(node, args.ssh) })),
    provide: overlay<MultusSpec["provide"]>(
      { plugins: true, whereabouts: true, dhcpDaemon: true, vlanLinks: true },
      args.provide,
    ),
    installPackages: args.installPackages ?? true,
    cniPlugins: cniPluginsSpec(args.cniPlugins),
    images: imagesSpec(args, multus),
    testPod: testPodSpec(args),
    verify: args.verify ?? true,
    timeoutSeconds: args.timeoutSeconds ?? 600,
  });
}
