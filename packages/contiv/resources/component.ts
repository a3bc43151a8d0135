import * as pulumi from "@pulumi/pulumi";
import { construct } from "../../core/resources/component";
import type { ContivNetworkArgs } from "../args";
import { contiv } from "../definition";
import { createWorkloads } from "./cluster";
import { provideCredentials } from "./credentials";
import { configureEtcd, prepareHosts, recordManifests, replacePasswords, verifyHosts } from "./hosts";
import { createObjects } from "./objects";
import { withNodes } from "./context";

/**
 * Contiv, with its own etcd, Open vSwitch, API proxy, tenants and networks.
 *
 * Contiv is abandoned. This is for clusters that still run it, and for those who build its images themselves.
 *
 * @example
 * new ContivNetwork("contiv", {
 *   version: "1.2.1",
 *   acceptEndOfLife: true,
 *   podCidr: "10.233.64.0/18",
 *   serviceCidr: "10.233.0.0/18",
 *   apiServer: { host: "192.0.2.10", port: 6443 },
 *   nodes: { m1: { host: "192.0.2.10", address: "192.0.2.10", controlPlane: true }, w1: { host: "192.0.2.21" } },
 * });
 */
export class ContivNetwork extends pulumi.ComponentResource {
  /** The API proxy on each control-plane node. Empty if it is off. */
  readonly apiProxyUrls: pulumi.Output<string[]>;
  /** The API proxy's certificate, as PEM, for clients to trust. */
  readonly apiProxyCertificate?: pulumi.Output<string>;
  /** The password of the API proxy's user `admin`. A secret. */
  readonly adminPassword?: pulumi.Output<string>;

  constructor(name: string, args: ContivNetworkArgs, opts?: pulumi.ComponentResourceOptions) {
    const { type, inputs, contextOf } = construct(contiv, name, args);
    super(type, name, inputs, opts);
    const context = withNodes(contextOf(this));
    const { spec } = context;

    const hosts = prepareHosts(context);
    const credentials = provideCredentials(context, hosts.prepared);
    const members = configureEtcd(context, hosts, credentials);
    const { netmaster, netplugin, apiProxy, manifests } = createWorkloads(context, credentials, members);
    recordManifests(context, manifests);
    if (apiProxy) replacePasswords(context, credentials, apiProxy);
    const objects = createObjects(context, netmaster);
    if (spec.verify) verifyHosts(context, manifests, [netplugin, ...objects]);

    const proxyNodes = apiProxy ? context.controlPlaneNodes : [];
    this.apiProxyUrls = pulumi.all(
      proxyNodes.map(({ address }) => pulumi.interpolate`https://${address}:${spec.ports.apiProxy}`),
    );
    this.apiProxyCertificate = credentials.apiProxy?.certificate;
    this.adminPassword = credentials.adminPassword;
    const { apiProxyUrls, apiProxyCertificate, adminPassword } = this;
    this.registerOutputs({ apiProxyUrls, apiProxyCertificate, adminPassword });
  }
}
