import type { Input } from "@pulumi/pulumi";
import { type EnvValue, type EnvVar, type HostMount, hostMount, secretMount } from "../../core/manifests/pods";
import type { CalicoSpec } from "../spec";

/** What the pods need from other resources. ConfigMaps and Secrets get a new name with new data, which rolls them. */
export interface Wiring {
  readonly configMap: Input<string>;
  readonly apiServerHost?: Input<string>;
  /** Joined with commas. */
  readonly etcdEndpoints?: Input<string>;
  readonly etcdSecret?: Input<string>;
  readonly typhaSecrets?: { readonly server: Input<string>; readonly client: Input<string> };
}

export const hostCertDir = "/etc/calico/certs";
export const hostCertNames = { ca: "ca_cert.crt", cert: "cert.crt", key: "key.pem" };
/** Where Calico's installer looks for etcd's files, and what it expects them to be called. */
const podCertDir = "/calico-secrets";
export const etcdSecretKeys = { ca: "etcd-ca", cert: "etcd-cert", key: "etcd-key" };

export function etcdMounts({ etcd }: CalicoSpec, { etcdSecret }: Wiring): HostMount[] {
  if (etcdSecret !== undefined) return [secretMount("etcd-secret", etcdSecret, podCertDir)];
  return etcd?.files
    ? [hostMount("etcd-files", hostCertDir, { at: podCertDir, type: "Directory", readOnly: true })]
    : [];
}

/** The variables that name etcd's three files inside a pod. */
export function etcdFileVariables({ etcd }: CalicoSpec): Record<string, string> {
  if (!etcd || etcd.tls === "none") return {};
  const { ca, cert, key } = etcd.tls === "pem" ? etcdSecretKeys : hostCertNames;
  return {
    ETCD_CA_CERT_FILE: `${podCertDir}/${ca}`,
    ETCD_CERT_FILE: `${podCertDir}/${cert}`,
    ETCD_KEY_FILE: `${podCertDir}/${key}`,
  };
}

export interface TyphaIdentity {
  readonly mounts: HostMount[];
  readonly ca?: string;
  readonly cert?: string;
  readonly key?: string;
}

/** One side's files for Typha's mutual TLS; none without it. */
export function typhaIdentity(spec: CalicoSpec, wiring: Wiring, side: "server" | "client"): TyphaIdentity {
  if (!wiring.typhaSecrets) return { mounts: [] };
  const caHostPath = spec.typha?.tls?.caHostPath;
  const own = secretMount("typha-tls", wiring.typhaSecrets[side], "/typha-tls");
  const files = { cert: "/typha-tls/tls.crt", key: "/typha-tls/tls.key" };
  if (caHostPath === undefined) return { mounts: [own], ca: "/typha-tls/ca.crt", ...files };
  const ca = "/typha-ca.crt";
  return { mounts: [own, hostMount("typha-ca", caHostPath, { at: ca, type: "File", readOnly: true })], ca, ...files };
}

export const apiServerVariables = (spec: CalicoSpec, wiring: Wiring): Record<string, EnvValue> => ({
  KUBERNETES_SERVICE_HOST: wiring.apiServerHost,
  KUBERNETES_SERVICE_PORT: spec.apiServer?.port,
});

const nothing = "NOTHING";

/** Kubernetes expands this to "". The provider drops a plain "" from a patch, and the old value would stay. */
export const emptiedValue = `$(${nothing})`;

/** For variables that an earlier installer left, and that a patch cannot remove. Calico skips empty ones. */
export const emptyVariables = (names: readonly string[]): EnvVar[] =>
  names.length === 0 ? [] : [{ name: nothing }, ...names.map((name) => ({ name, value: emptiedValue }))];

/** Keeps Kubespray's value for a variable. Unnamed, it would show as a change in every preview: see foreign-entries.ts. */
export const keptVariable = ({ adopt }: CalicoSpec, name: string): EnvVar[] => (adopt ? [{ name }] : []);

/** Restarts the pods after certificates on the hosts were renewed. */
export const revisionAnnotation = ({ etcd }: CalicoSpec): Record<string, string> =>
  etcd?.files?.revision === undefined ? {} : { "pulumi-podnet/etcd-files-revision": etcd.files.revision };
