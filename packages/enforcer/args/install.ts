import type { Input } from "@pulumi/pulumi";
import { z } from "zod";
import { dnsSubdomain } from "../../core/fields";
import { imageReference, imageRegistry } from "../../core/manifests/images";
import { labelsShape } from "../../core/manifests/labels";
import { quantities } from "../../core/manifests/quantities";
import { object, type Shape } from "../../core/shape";

/** Where the enforcer's images come from. */
export interface EnforcerImagesArgs {
  /**
   * A registry to pull from instead of upstream's. It does not apply to an image that you set in `enforcer` or
   * `busybox`.
   */
  readonly registry?: string;
  /** The full image reference of kube-network-policies. The image must have the program at `/bin/netpol`. */
  readonly enforcer?: string;
  /** The full image reference of busybox, which the test pods of `verify` run. */
  readonly busybox?: string;
  /** The names of image pull Secrets in the enforcer's namespace. */
  readonly pullSecrets?: string[];
}

export const imagesShape: Shape<EnforcerImagesArgs> = object({
  registry: imageRegistry.optional(),
  enforcer: imageReference.optional(),
  busybox: imageReference.optional(),
  pullSecrets: z.array(dnsSubdomain).optional(),
});

/** Settings for the pods of the enforcer's DaemonSet. The pods tolerate every taint. */
export interface EnforcerNodeAgentArgs {
  /**
   * Labels that a node must have to run the enforcer, in addition to `kubernetes.io/os: linux`. Other nodes enforce no
   * policies.
   */
  readonly nodeSelector?: Record<string, string>;
  /**
   * The resource requests of each enforcer pod.
   * @default { cpu: "100m", memory: "50Mi" }
   */
  readonly requests?: Record<string, string>;
  /**
   * The resource limits of each enforcer pod. Memory use grows with the number of pods in the cluster.
   * @default none
   */
  readonly limits?: Record<string, string>;
}

export const nodeAgentShape: Shape<EnforcerNodeAgentArgs> = object({
  nodeSelector: labelsShape.optional(),
  requests: quantities.optional(),
  limits: quantities.optional(),
});

/** The address at which the enforcer reaches the API server, instead of the `kubernetes` Service. */
export interface EnforcerApiServerArgs {
  /** An IP address or DNS name that the API server's certificate lists. */
  readonly host: Input<string>;
  /**
   * The API server's HTTPS port.
   * @default 6443
   */
  readonly port?: number;
}
