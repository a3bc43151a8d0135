import type { Input } from "@pulumi/pulumi";
import { z } from "zod";
import { dnsLabel, dnsSubdomain, flag } from "../../core/fields";
import { imageReference, imageRegistry } from "../../core/manifests/images";
import { object, type Shape } from "../../core/shape";
import { type MultusPodNetwork, podNetworkShape } from "./attachment";

/** The prerequisites that the component sets up when an attachment needs them. Those you turn off are still checked. */
export interface MultusProvideArgs {
  /**
   * Links missing reference plugins from the distribution's package, on `nodes`.
   * @default true
   */
  readonly plugins?: boolean;
  /**
   * Runs whereabouts in the cluster, with its CRDs and its reconciler.
   * @default true
   */
  readonly whereabouts?: boolean;
  /**
   * Runs the DHCP daemon under systemd, on `nodes`.
   * @default true
   */
  readonly dhcpDaemon?: boolean;
  /**
   * Creates the VLAN interface for each `vlanId`, on `nodes`.
   * @default true
   */
  readonly vlanLinks?: boolean;
}

export const provideShape: Shape<MultusProvideArgs> = object({
  plugins: flag.optional(),
  whereabouts: flag.optional(),
  dhcpDaemon: flag.optional(),
  vlanLinks: flag.optional(),
});

/** Images to use instead of upstream's. */
export interface MultusImagesArgs {
  /** A registry mirror for every image that you do not set here. */
  readonly registry?: string;
  /** The image of Multus. It must match `flavor`. */
  readonly multus?: string;
  /** The image of whereabouts. Its files must be laid out as in upstream's 0.9.2. */
  readonly whereabouts?: string;
  /** The image for the pods that check the nodes, and for the test pod. */
  readonly busybox?: string;
}

export const imagesShape: Shape<MultusImagesArgs> = object({
  registry: imageRegistry.optional(),
  multus: imageReference.optional(),
  whereabouts: imageReference.optional(),
  busybox: imageReference.optional(),
});

/** The API server, as the nodes reach it. */
export interface MultusApiServerArgs {
  /** An address or a name that is in the API server's certificate. */
  readonly host: Input<string>;
  /**
   * The API server's HTTPS port.
   * @default 6443
   */
  readonly port?: number;
}

/** An idle pod called multus-test, from which you can test the attachments. */
export interface MultusTestPodArgs {
  /**
   * The attachments that the pod joins, in the form that `podAnnotations` takes.
   * @default every attachment
   */
  readonly networks?: MultusPodNetwork[];
  /**
   * The pod's namespace, which must exist.
   * @default "default"
   */
  readonly namespace?: string;
  /**
   * The node that the pod runs on.
   * @default any node that has all of its networks
   */
  readonly node?: string;
}

export const testPodShape: Shape<MultusTestPodArgs> = object({
  networks: z.array(podNetworkShape).optional(),
  namespace: dnsLabel.optional(),
  node: dnsSubdomain.optional(),
});
