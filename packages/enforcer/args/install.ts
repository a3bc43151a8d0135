import type { Input } from "@pulumi/pulumi";
import { z } from "zod";
import { dnsSubdomain } from "../../core/fields";
import { imageReference, imageRegistry } from "../../core/manifests/images";
import { labelsShape } from "../../core/manifests/labels";
import { quantities } from "../../core/manifests/quantities";
import { object, type Shape } from "../../core/shape";

/** Other images than upstream's, and the way to pull them. */
export interface EnforcerImagesArgs {
  /** A mirror for every image that is not given whole. */
  readonly registry?: string;
  /** The whole reference of kube-network-policies. Its program must be `/bin/netpol`. */
  readonly enforcer?: string;
  /** The whole reference of busybox, which the probes of `verify` run. */
  readonly busybox?: string;
  /** The names of Secrets in the enforcer's namespace to pull with. */
  readonly pullSecrets?: string[];
}

export const imagesShape: Shape<EnforcerImagesArgs> = object({
  registry: imageRegistry.optional(),
  enforcer: imageReference.optional(),
  busybox: imageReference.optional(),
  pullSecrets: z.array(dnsSubdomain).optional(),
});

/** The pods of the enforcer's DaemonSet. They tolerate every taint. */
export interface EnforcerNodeAgentArgs {
  /** Labels that a node must have to run the enforcer, beside `kubernetes.io/os: linux`. Other nodes filter nothing. */
  readonly nodeSelector?: Record<string, string>;
  /**
   * The resources that the enforcer requests.
   * @default { cpu: "100m", memory: "50Mi" }
   */
  readonly requests?: Record<string, string>;
  /**
   * The enforcer's resource limits. It keeps every pod of the cluster in memory.
   * @default none
   */
  readonly limits?: Record<string, string>;
}

export const nodeAgentShape: Shape<EnforcerNodeAgentArgs> = object({
  nodeSelector: labelsShape.optional(),
  requests: quantities.optional(),
  limits: quantities.optional(),
});

/** Where the enforcer finds the API server, if not at its service address. */
export interface EnforcerApiServerArgs {
  /** An address or a DNS name from the API server's certificate. */
  readonly host: Input<string>;
  /**
   * The port on which it serves HTTPS.
   * @default 6443
   */
  readonly port?: number;
}
