import * as pulumi from "@pulumi/pulumi";
import { enforce, summarize } from "../../core/resources/checked";
import { componentType } from "../../core/summary";
import type { ContivNetworkArgs } from "../args";
import { checkContiv } from "../rules";
import { planFromSpec } from "../plan";
import { createWorkloads } from "./cluster";
import { provideCredentials } from "./credentials";
import { configureEtcd, prepareHosts, recordManifests, replacePasswords, verifyHosts } from "./hosts";
import { createObjects } from "./objects";
import { setUp } from "./context";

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
    const checked = checkContiv(args);
    super(componentType("ContivNetwork"), name, summarize(checked, args), opts);
    const spec = enforce(checked, `ContivNetwork "${name}"`, this);
    const setup = setUp(name, args, planFromSpec(spec), this);

    const hosts = prepareHosts(setup);
    const credentials = provideCredentials(setup, hosts.prepared);
    const members = configureEtcd(setup, hosts, credentials);
    const { netmaster, netplugin, apiProxy, manifests } = createWorkloads(setup, credentials, members);
    recordManifests(setup, manifests);
    if (apiProxy) replacePasswords(setup, credentials, apiProxy);
    const objects = createObjects(setup, netmaster);
    if (spec.verify) verifyHosts(setup, manifests, [netplugin, ...objects]);

    const proxyNodes = apiProxy ? setup.controlPlaneNodes : [];
    this.apiProxyUrls = pulumi.all(
      proxyNodes.map(({ address }) => pulumi.interpolate`https://${address}:${spec.ports.apiProxy}`),
    );
    this.apiProxyCertificate = credentials.apiProxy?.certificate;
    this.adminPassword = credentials.adminPassword;
    const { apiProxyUrls, apiProxyCertificate, adminPassword } = this;
    this.registerOutputs({ apiProxyUrls, apiProxyCertificate, adminPassword });
  }
}
