import type { Input } from "@pulumi/pulumi";
import { flag, ipAddress } from "../../core/fields";
import { type HostArgs, hostShape } from "../../core/hosts";
import { input, object, type Shape } from "../../core/shape";

export const nodeAddressRule = ipAddress(4);

/** A machine of the cluster, keyed by its Node's name. */
export interface ContivNodeArgs extends HostArgs {
  /**
   * Runs etcd, netmaster and the API proxy. Its Node must carry the control-plane or the master role label.
   * @default false
   */
  readonly controlPlane?: boolean;
  /** The IPv4 address where other nodes reach its etcd. A control-plane node needs one, and it cannot change. */
  readonly address?: Input<string>;
}

export const nodeShape: Shape<ContivNodeArgs> = object({
  ...hostShape.fields,
  controlPlane: flag.optional(),
  address: input(nodeAddressRule).optional(),
});
