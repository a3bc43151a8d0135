import type { Input } from "@pulumi/pulumi";
import { z } from "zod";
import { dnsLabel, dnsSubdomain, flag } from "../../core/fields";
import { imageReference, imageRegistry } from "../../core/manifests/images";
import { object, type Shape } from "../../core/shape";
import { type MultusPodNetwork, podNetworkShape } from "./attachment";

/** What is set up for the attachments that need it. What is left to you is still verified. */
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
   * Makes the link behind each `vlanId`, on `nodes`.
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

/** The images, where they are not upstream's. */
export interface MultusImagesArgs {
  /** A mirror for every image that is not given whole. */
  readonly registry?: string;
  /** It must be of the chosen `flavor`. */
  readonly multus?: string;
  /** It must be laid out like that of whereabouts 0.9.2. */
  readonly whereabouts?: string;
  /** For the checks of the nodes, and for the test pod. */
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
  /** An address or a name that its certificate holds. */
  readonly host: Input<string>;
  /**
   * Its HTTPS port.
   * @default 6443
   */
  readonly port?: number;
}

/** A sleeping pod called multus-test, to look around from. */
export interface MultusTestPodArgs {
  /**
   * What it joins, as for `podAnnotations`.
   * @default every attachment
   */
  readonly networks?: MultusPodNetwork[];
  /**
   * Its namespace, which must exist.
   * @default "default"
   */
  readonly namespace?: string;
  /**
   * The node that it runs on.
   * @default any node that has all of its networks
   */
  readonly node?: string;
}

export const testPodShape: Shape<MultusTestPodArgs> = object({
  networks: z.array(podNetworkShape).optional(),
  namespace: dnsLabel.optional(),
  node: dnsSubdomain.optional(),
});
