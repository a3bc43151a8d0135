import type { Input } from "@pulumi/pulumi";
import { env, hostMount, mountsOf, secretMount, volumesOf } from "../../core/manifests/pods";
import { readShell } from "../../core/scripts";
import type { ContivSpec } from "../spec";
import { localEtcd } from "./config";
import { container, type DaemonSet, daemonSet, type PlacedPod } from "./daemon-set";

/** A member on each control-plane node. Its settings are on the host, so a new member changes nothing here. */
export function etcdDaemonSet(spec: ContivSpec, authority: Input<string>): DaemonSet {
  const { configDir, dataDir } = spec.etcd;
  const paths = [
    hostMount("config", configDir, { type: "DirectoryOrCreate" }),
    hostMount("data", dataDir, { type: "DirectoryOrCreate" }),
  ];
  const etcd = {
    ...container("contiv-etcd", spec.images.etcd, spec.ports.etcdClient),
    command: ["sh", "-ec", readShell("contiv/host/etcd-pod.sh")],
    env: env({ CONFIG_DIR: configDir }),
    volumeMounts: mountsOf(...paths),
  };
  const pod: PlacedPod = { on: "controlPlane", containers: [etcd], volumes: volumesOf(...paths) };
  return daemonSet("contiv-etcd", spec, pod, { authority });
}

export const etcdProxySecret = "contiv-etcd-proxy";

/** @param members `name=address` */
export const initialCluster = ({ ports }: ContivSpec, members: readonly string[]): string =>
  members.map((member) => `${member.replace("=", "=https://")}:${ports.etcdPeer}`).join();

/** Gives every other node a plain etcd on loopback, as Contiv speaks no TLS, and takes that to the members over TLS. */
export function etcdProxyDaemonSet(spec: ContivSpec, peers: Input<string>, authority: Input<string>): DaemonSet {
  const tls = "/etc/etcd-proxy";
  const data = "/var/lib/etcd-proxy";
  const { volume, mount } = secretMount("tls", etcdProxySecret, tls);
  const proxy = {
    ...container("contiv-etcd-proxy", spec.images.etcd, spec.ports.etcdClient),
    command: ["etcd"],
    env: env({
      ETCD_PROXY: "on",
      ETCD_LISTEN_CLIENT_URLS: localEtcd(spec),
      ETCD_INITIAL_CLUSTER: peers,
      ETCD_DATA_DIR: data,
      ETCD_PEER_TRUSTED_CA_FILE: `${tls}/ca.crt`,
      ETCD_PEER_CERT_FILE: `${tls}/tls.crt`,
      ETCD_PEER_KEY_FILE: `${tls}/tls.key`,
    }),
    volumeMounts: [mount, { name: "data", mountPath: data }],
  };
  const volumes = [volume, { name: "data", emptyDir: {} }];
  return daemonSet("contiv-etcd-proxy", spec, { on: "workers", containers: [proxy], volumes }, { authority });
}
