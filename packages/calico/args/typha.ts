import type { Input } from "@pulumi/pulumi";
import { absolutePath, dnsSubdomain, integer, matching, port } from "../../core/fields";
import { certificateRule, privateKeyRule } from "../../core/pem";
import { input, inputRules, object, type Shape } from "../../core/shape";

/** Typha's certificates and keys, as PEM text. */
export interface CalicoTyphaPemArgs {
  /** The certificate of the CA that signed `serverCert` and `clientCert`. */
  readonly ca: Input<string>;
  /** Typha's certificate, with the common name `serverName`. */
  readonly serverCert: Input<string>;
  /** Typha's private key. */
  readonly serverKey: Input<string>;
  /** calico-node's certificate, with the common name `clientName`. */
  readonly clientCert: Input<string>;
  /** calico-node's private key. */
  readonly clientKey: Input<string>;
}

const pemShape: Shape<CalicoTyphaPemArgs> = object({
  ca: input(certificateRule),
  serverCert: input(certificateRule),
  serverKey: input(privateKeyRule),
  clientCert: input(certificateRule),
  clientKey: input(privateKeyRule),
});

export const typhaPemRules = inputRules(pemShape);

/** Secrets in Calico's namespace, each with `tls.crt`, `tls.key` and `ca.crt`, as cert-manager makes them. */
export interface CalicoTyphaSecretsArgs {
  /** The name of Typha's Secret. */
  readonly server: Input<string>;
  /** The name of calico-node's Secret. */
  readonly client: Input<string>;
  /**
   * The path of the CA's certificate on every node, for Secrets that have no `ca.crt`. Kubespray uses
   * `/etc/kubernetes/ssl/ca.crt`.
   */
  readonly caHostPath?: string;
}

const secretsShape: Shape<CalicoTyphaSecretsArgs> = object({
  server: input(dnsSubdomain),
  client: input(dnsSubdomain),
  caHostPath: absolutePath.optional(),
});

const commonName = matching(/^[\w.:-]{1,64}$/, "is not a common name. Use up to 64 letters, digits and . : _ -.");

/** Mutual TLS between calico-node and Typha. Set one of `generateOn`, `pem` and `secrets`. */
export interface CalicoTyphaTlsArgs {
  /** The key of a node whose host generates the certificates, once, with openssl. */
  readonly generateOn?: string;
  /** Your own certificates and keys, as PEM text. */
  readonly pem?: CalicoTyphaPemArgs;
  /** Existing Secrets that hold the certificates and keys. */
  readonly secrets?: CalicoTyphaSecretsArgs;
  /**
   * The common name in Typha's certificate.
   * @default "typha-server"
   */
  readonly serverName?: string;
  /**
   * The common name in calico-node's certificate.
   * @default "typha-client"
   */
  readonly clientName?: string;
}

const tlsShape: Shape<CalicoTyphaTlsArgs> = object({
  generateOn: dnsSubdomain.optional(),
  pem: pemShape.optional(),
  secrets: secretsShape.optional(),
  serverName: commonName.optional(),
  clientName: commonName.optional(),
});

/** The Typha Deployment. */
export interface CalicoTyphaArgs {
  /**
   * The number of Typha pods. One for every 100 nodes is enough, and each pod needs its own node.
   * @default 1
   */
  readonly replicas?: number;
  /**
   * Mutual TLS between calico-node and Typha. Without it, anyone who reaches Typha's port can read the cluster's pods
   * and policies.
   */
  readonly tls?: CalicoTyphaTlsArgs;
  /**
   * The port on which Typha serves Prometheus metrics, if `metrics` is on.
   * @default 9093
   */
  readonly metricsPort?: number;
}

export const typhaShape: Shape<CalicoTyphaArgs> = object({
  replicas: integer(1, 100).optional(),
  metricsPort: port.optional(),
  tls: tlsShape.optional(),
});
