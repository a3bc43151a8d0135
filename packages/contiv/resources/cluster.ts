import * as k8s from "@pulumi/kubernetes";
import * as pulumi from "@pulumi/pulumi";
import { stringify } from "yaml";
import { checksum } from "../../core/checksum";
import { hostAddress } from "../../core/fields";
import { objectLabels } from "../../core/manifests/labels";
import type { PolicyRule } from "../../core/manifests/rbac";
import { createAccount } from "../../core/resources/account";
import { whenKnown } from "../../core/resources/checked";
import { replacedOnChange, secretData } from "../../core/resources/data";
import type { Dependency } from "../../core/resources/step";
import { apiProxyDaemonSet, netmasterDaemonSet, netpluginDaemonSet, ovsDaemonSet } from "../manifests/agents";
import {
  configName,
  kubernetesAccess,
  namespace,
  netmasterRules,
  netpluginRules,
  settingsOf,
} from "../manifests/config";
import type { DaemonSet } from "../manifests/daemon-set";
import { etcdDaemonSet, etcdProxyDaemonSet, etcdProxySecret, initialCluster } from "../manifests/etcd";
import type { Credentials } from "./credentials";
import type { Context } from "./context";

export interface Workloads {
  readonly netmaster: pulumi.Resource;
  readonly netplugin: pulumi.Resource;
  readonly apiProxy?: pulumi.Resource;
  /** The ConfigMap and the DaemonSets, as YAML. */
  readonly manifests: pulumi.Output<string>;
}

/** Creates the cluster's objects, each program after those that it would die without. */
export function createWorkloads(context: Context, credentials: Credentials, members: Dependency[]): Workloads {
  const { name, parent, spec } = context;
  const { authority, etcdClient, apiProxy } = credentials;
  const afterHosts = { parent, dependsOn: members };
  const asData = { ...afterHosts, ...replacedOnChange };
  const metadata = (id: string) => ({ name: id, namespace, labels: objectLabels("contiv") });

  const apiServer = pulumi.output(whenKnown(context.args.apiServer.host, hostAddress, ["apiServer", "host"], parent));
  const access = apiServer.apply((host) => kubernetesAccess(spec, host));
  const config = { metadata: metadata(configName), data: { ...settingsOf(spec), contiv_k8s_config: access } };
  const configMap = new k8s.core.v1.ConfigMap(`${name}/${configName}`, config, asData);

  const files = { "ca.crt": authority.certificate, "tls.crt": etcdClient.certificate, "tls.key": etcdClient.key };
  const tls = { metadata: metadata(etcdProxySecret), data: secretData(files) };
  const secret = new k8s.core.v1.Secret(`${name}/${etcdProxySecret}`, tls, asData);

  const documents: object[] = [{ apiVersion: "v1", kind: "ConfigMap", ...config }];
  function deploy(daemonSet: DaemonSet, after: Dependency[], rules?: PolicyRule[]): pulumi.Resource {
    const id = daemonSet.metadata.name;
    const account = rules && createAccount(name, { ...metadata(id), rules }, afterHosts);
    documents.push({ apiVersion: "apps/v1", kind: "DaemonSet", ...daemonSet });
    const dependsOn = [...after, ...(account?.resources ?? [])];
    return new k8s.apps.v1.DaemonSet(`${name}/${id}`, daemonSet, { parent, dependsOn });
  }

  const authorityChecksum = authority.certificate.apply(checksum);
  const accessChecksum = access.apply(checksum);
  const peers = context.members.apply((list) => initialCluster(spec, list));
  const etcd = deploy(etcdDaemonSet(spec, authorityChecksum), members);
  const etcdProxy = deploy(etcdProxyDaemonSet(spec, peers, authorityChecksum), [etcd, secret]);
  const ovs = deploy(ovsDaemonSet(spec), [configMap]);
  const netmaster = deploy(netmasterDaemonSet(spec, accessChecksum), [etcd, configMap], netmasterRules);
  const netplugin = deploy(netpluginDaemonSet(spec, accessChecksum), [netmaster, etcdProxy, ovs], netpluginRules);
  const image = spec.images.apiProxy;
  const proxy = apiProxy && image ? apiProxyDaemonSet(spec, image, apiProxy.certificate.apply(checksum)) : undefined;
  return {
    netmaster,
    netplugin,
    apiProxy: proxy && deploy(proxy, [netmaster]),
    manifests: pulumi.output(documents).apply(toYaml),
  };
}

const toYaml = (documents: object[]): string =>
  documents.map((document) => stringify(document, { aliasDuplicateObjects: false })).join("---\n");
