import type { Input } from "@pulumi/pulumi";
import { flag, ipAddress } from "../../core/fields";
import { type HostArgs, hostShape } from "../../core/hosts";
import { input, object, type Shape } from "../../core/shape";

export const nodeAddressRule = ipAddress(4);

/** A machine of the cluster, keyed by its Node's name. */
export interface ContivNodeArgs extends HostArgs {
  /**
   * Whether this node runs etcd, netmaster and the API proxy. Its Node must have the role label `control-plane` or
   * `master`.
   * @default false
   */
  readonly controlPlane?: boolean;
  /**
   * The IPv4 address at which other nodes reach this node's etcd. It is required on a control-plane node, and cannot
   * change.
   */
  readonly address?: Input<string>;
}

export const nodeShape: Shape<ContivNodeArgs> = object({
  ...hostShape.fields,
  controlPlane: flag.optional(),
  address: input(nodeAddressRule).optional(),
});
