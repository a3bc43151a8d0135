import { createHash, X509Certificate } from "node:crypto";
import { remote } from "@pulumi/command";
import * as k8s from "@pulumi/kubernetes";
import * as pulumi from "@pulumi/pulumi";
import { RandomPassword } from "@pulumi/random";
import { KubenetMesh, NetworkPolicyEnforcer, planKubenet } from "pulumi-podnet";
import * as config from "./config";
import { clusterId, script } from "./script";

const { controlPlane, nodes, podCidr, serviceCidr, ssh } = config;
const network = { podCidr, serviceCidr, ssh, nodes, rollout: "atomic" } as const;

// Planning refuses bad args before anything is drained.
const plan = planKubenet(network);
const addressOf = (node: string) => plan.nodes[node].tunnelAddress;
const names = Object.keys(nodes).sort();
const preflight = JSON.stringify(config.ignorePreflightErrors);

/** What `kubeadm init` reads only once. The scripts refuse a change to it. */
const cluster = {
  address: addressOf(controlPlane),
  service_cidr: serviceCidr,
  kubelet: JSON.stringify({
    apiVersion: "kubelet.config.k8s.io/v1beta1",
    kind: "KubeletConfiguration",
    ...config.kubelet,
  }),
  kube_proxy: JSON.stringify({
    apiVersion: "kubeproxy.config.k8s.io/v1alpha1",
    kind: "KubeProxyConfiguration",
    clusterCIDR: podCidr,
    ...config.kubeProxy,
  }),
};
const settings = Object.values(cluster).join("\n");

// Pulumi runs deletes last, when the other hosts have already dropped a removed node. So this drains it first.
const drain = new remote.Command(
  "drain",
  script(controlPlane, "drain", {
    settings,
    listed: names.map((node) => `${node}=${addressOf(node)}`).join("\n"),
    timeout: config.drainTimeout,
    // Unused by the script. It makes this step run, and with it `invite`, whenever a machine may have to join.
    machines: pulumi.jsonStringify(
      names.map((node) => [nodes[node].host, nodes[node].instanceId, nodes[node].offline]),
    ),
  }),
);

const mesh = new KubenetMesh("pods", network, { dependsOn: drain });

/** The only steps with a `delete`. They come before kubeadm, so that a failed `init` or `join` is cleaned up too. */
const resetOf = (node: string) =>
  new remote.Command(`${node}/reset`, script(node, "reset", {}, ["create", "update", "delete"]), { dependsOn: mesh });

const init = new remote.Command("init", script(controlPlane, "init", { ...cluster, settings, preflight }), {
  dependsOn: resetOf(controlPlane),
});

interface Kubeconfig {
  clusters: [{ cluster: { "certificate-authority-data": string } }];
}
const admin = new remote.Command(
  "kubeconfig",
  { ...script(controlPlane, "kubeconfig"), logging: "none" },
  { dependsOn: init, additionalSecretOutputs: ["stdout"] },
).stdout.apply((json) => JSON.parse(json) as Kubeconfig);

const caHash = admin.apply(({ clusters: [{ cluster }] }) => {
  const { publicKey } = new X509Certificate(Buffer.from(cluster["certificate-authority-data"], "base64"));
  return createHash("sha256")
    .update(publicKey.export({ type: "spki", format: "der" }))
    .digest("hex");
});

// Each worker has a token of its own: a new node changes no other's join, and a removed one's is never valid again.
const workers = names
  .filter((node) => node !== controlPlane)
  .map((node) => {
    const { result } = new RandomPassword(`${node}/token`, { length: 22, upper: false, special: false });
    return { node, token: result.apply((text) => `${text.slice(0, 6)}.${text.slice(6)}`) };
  });
const tokens = pulumi.all(workers.map(({ token }) => token)).apply((all) => all.join(" "));

// `drain` and `invite` print the time. As the next step's input, that makes it run too, also when a change is reverted.
const invite = new remote.Command("invite", script(controlPlane, "invite", { tokens, attempt: drain.stdout }), {
  dependsOn: init,
});

const joins = workers.map(({ node, token }) => {
  const variables = { address: addressOf(node), api_server: cluster.address, ca_hash: caHash, token, preflight };
  return new remote.Command(`${node}/join`, script(node, "join", variables), { dependsOn: [invite, resetOf(node)] });
});

const online = names.filter((node) => !nodes[node].offline).join(" ");
const finish = new remote.Command("finish", script(controlPlane, "finish", { online, attempt: invite.stdout }), {
  dependsOn: joins,
});

/** It reaches the API server where SSH does. Every such server's certificate has the name `kubernetes`. */
export const kubeconfig = pulumi.all([admin, nodes[controlPlane].host]).apply(([file, host]) => {
  const server = `https://${host.includes(":") ? `[${host}]` : host}:6443`;
  const [entry] = file.clusters;
  const reachable = { ...entry, cluster: { ...entry.cluster, server, "tls-server-name": "kubernetes" } };
  return JSON.stringify({ ...file, clusters: [reachable] });
});

// With an identifier, a new kubeconfig does not replace everything that the provider has made.
const provider = new k8s.Provider("cluster", { kubeconfig, clusterIdentifier: clusterId });

new NetworkPolicyEnforcer(
  "policies",
  { version: "1.1.1", verify: config.verifyPolicies },
  { providers: [provider], dependsOn: finish },
);
