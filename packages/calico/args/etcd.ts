import type { Input } from "@pulumi/pulumi";
import { z } from "zod";
import { absolutePath, dnsSubdomain, hostAddress, port, textRule } from "../../core/fields";
import { certificateRule, privateKeyRule } from "../../core/pem";
import { input, inputRules, object, type Shape } from "../../core/shape";
import { someOf } from "./fields";

/** etcd's client certificate, as PEM text. */
export interface CalicoEtcdPemArgs {
  /** The certificate of etcd's CA. */
  readonly ca: Input<string>;
  /** The client's certificate. */
  readonly cert: Input<string>;
  /** The client's private key. */
  readonly key: Input<string>;
}

const pemShape: Shape<CalicoEtcdPemArgs> = object({
  ca: input(certificateRule),
  cert: input(certificateRule),
  key: input(privateKeyRule),
});

export const etcdPemRules = inputRules(pemShape);

const pathOnNode = textRule(
  (text) => absolutePath.safeParse(text.replaceAll("{node}", "node")).error?.issues[0]?.message,
);

/** etcd's client certificate, as paths on every host. `{node}` stands for the node's name. */
export interface CalicoEtcdFilesArgs {
  /** The certificate of etcd's CA. */
  readonly ca: string;
  /** The client's certificate, such as `/etc/ssl/etcd/ssl/node-{node}.pem`. */
  readonly cert: string;
  /** The client's private key. */
  readonly key: string;
  /** A marker to change after you renew the files. `up` then links them again and restarts Calico's pods. */
  readonly revision?: string;
}

const filesShape: Shape<CalicoEtcdFilesArgs> = object({
  ca: pathOnNode,
  cert: pathOnNode,
  key: pathOnNode,
  revision: z.string().optional(),
});

export const etcdEndpoint = textRule((text) => {
  const [, bracketed, bare, number] = /^https?:\/\/(?:\[(.+)\]|([^:/]+)):(\d+)$/.exec(text) ?? [];
  const isValid = hostAddress.safeParse(bracketed ?? bare).success && port.safeParse(Number(number)).success;
  return isValid ? undefined : "is not an etcd endpoint. Write each one like https://192.0.2.10:2379.";
});

/** The etcd datastore. For https endpoints, set one of `pem` and `files`. */
export interface CalicoEtcdArgs {
  /** The client URLs of etcd's members, such as `https://192.0.2.10:2379`. */
  readonly endpoints: Input<string>[];
  /** One client certificate for all nodes, as PEM text. */
  readonly pem?: CalicoEtcdPemArgs;
  /**
   * The paths of a client certificate that each host already has. Every node of the cluster must then be in `nodes`,
   * with a `host`.
   */
  readonly files?: CalicoEtcdFilesArgs;
  /**
   * The key of the node whose host runs calicoctl to write Calico's objects.
   * @default the first by name that has a host and is not offline
   */
  readonly controlNode?: string;
}

export const etcdShape: Shape<CalicoEtcdArgs> = object({
  endpoints: someOf(input(etcdEndpoint)),
  pem: pemShape.optional(),
  files: filesShape.optional(),
  controlNode: dnsSubdomain.optional(),
});
