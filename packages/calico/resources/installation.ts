// Calico's programs: their accounts, settings and workloads.
import * as k8s from "@pulumi/kubernetes";
import type * as pulumi from "@pulumi/pulumi";
import { dnsSubdomain } from "../../core/fields";
import { objectLabels, selectorLabels } from "../../core/manifests/labels";
import { skipEveryWait } from "../../core/manifests/rollouts";
import { adviseIfSlow } from "../../core/resources/advice";
import { childOptions, retainedIf } from "../../core/resources/component";
import { replacedOnChange } from "../../core/resources/data";
import type { Dependency } from "../../core/resources/step";
import { withForeignEntries } from "../rules/live/foreign-entries";
import type { Leftovers } from "../rules/live/take-over";
import { controllersDeployment, controllersName } from "../manifests/controllers";
import { configData, nodeDaemonSet, nodeName } from "../manifests/node";
import { clusterGrants } from "../manifests/rbac";
import { typhaDeployment, typhaName, typhaService } from "../manifests/typha";
import { etcdSecretKeys, type Wiring } from "../manifests/wiring";
import type { Context } from "./context";
import { generateTyphaFiles, type PreparedHost, verifyHosts } from "./hosts";
import { apiServerHost, type EtcdAccess, inputAt, typhaPem } from "./inputs";
import { autoName, autoNamed, createSecret, ownershipOf, write } from "./kubernetes";

export interface InstallationNeeds {
  readonly etcd: EtcdAccess | undefined;
  readonly hosts: ReadonlyMap<string, PreparedHost>;
  /** The CRDs and Calico's configuration, which must be there before its programs would make up their own. */
  readonly configured: readonly Dependency[];
  readonly leftovers: pulumi.Output<Leftovers> | undefined;
}

function createRights(context: Context): pulumi.Resource[] {
  const { namespace } = context.spec;
  const apiGroup = "rbac.authorization.k8s.io";
  return clusterGrants(context.spec).flatMap(({ name, rules, user }) => {
    const put = (kind: string, body: object, scope?: { namespace: string }) =>
      write(context, { kind, name, labels: objectLabels("calico", name), body, ...scope }, ownershipOf(context.spec));
    const subject = user ? { apiGroup, kind: "User", name: user } : { kind: "ServiceAccount", name, namespace };
    return [
      ...(user ? [] : [put("ServiceAccount", {}, { namespace })]),
      put("ClusterRole", { rules }),
      put("ClusterRoleBinding", { roleRef: { apiGroup, kind: "ClusterRole", name }, subjects: [subject] }),
    ];
  });
}

function typhaSecrets(context: Context, hosts: InstallationNeeds["hosts"]): Wiring["typhaSecrets"] {
  const tls = context.spec.typha?.tls;
  if (!tls) return undefined;
  if (tls.source === "secrets") {
    const named = (side: string) => inputAt(context, ["typha", "tls", "secrets", side], dnsSubdomain) ?? "";
    return { server: named("server"), client: named("client") };
  }
  const maker = hosts.get(tls.generateOn ?? "");
  const files = maker ? generateTyphaFiles(context, maker) : typhaPem(context);
  const secretOf = (side: "server" | "client") =>
    createSecret(context, `typha-${side}`, {
      "ca.crt": files.ca,
      "tls.crt": files[`${side}Cert`],
      "tls.key": files[`${side}Key`],
    });
  return { server: secretOf("server"), client: secretOf("client") };
}

function wire(context: Context, { etcd, hosts }: InstallationNeeds): Wiring {
  const configMap = new k8s.core.v1.ConfigMap(
    autoName(context, "config"),
    { metadata: autoNamed(context), data: configData(context.spec, etcd?.endpoints), immutable: true },
    { ...childOptions(context), ...retainedIf(context.spec.adopt), ...replacedOnChange },
  );
  const { ca, cert, key } = etcdSecretKeys;
  return {
    configMap: configMap.metadata.name,
    apiServerHost: apiServerHost(context),
    etcdEndpoints: etcd?.endpoints,
    etcdSecret:
      etcd?.pem && createSecret(context, "etcd", { [ca]: etcd.pem.ca, [cert]: etcd.pem.cert, [key]: etcd.pem.key }),
    typhaSecrets: typhaSecrets(context, hosts),
  };
}

const slowRolloutAdvice = (namespace: string): string =>
  [
    `calico-node is not ready on every node yet. \`kubectl -n ${namespace} get pods -o wide -l k8s-app=${nodeName}\` shows where.`,
    "If that node is dead, list it in `nodes` with `offline: true`, or remove it with `kubectl delete node`.",
    "If it runs, read its pod's log: with the mesh off, a node is ready only once a BGP session is up.",
  ].join("\n");

export interface Installation {
  /** The calico-node DaemonSet. */
  readonly agent: pulumi.CustomResource;
  /** What `up` waits for, which depends on all else. */
  readonly installed: Dependency[];
}

export function install(context: Context, needs: InstallationNeeds): Installation {
  const { spec } = context;
  const wiring = wire(context, needs);
  const ready = [
    ...createRights(context),
    ...needs.configured,
    ...[...needs.hosts.values()].map(({ prepared }) => prepared),
  ];
  const timeout = `${spec.rolloutTimeoutSeconds}s`;

  const put = (kind: string, name: string, body: pulumi.Input<object>, after: Dependency[], awaited = false) => {
    const annotations = awaited ? undefined : skipEveryWait;
    const manifest = {
      kind,
      name,
      namespace: spec.namespace,
      labels: objectLabels("calico", name),
      annotations,
      body: { spec: body },
    };
    return write(context, manifest, ownershipOf(spec), { after, customTimeouts: { create: timeout, update: timeout } });
  };
  const deploy = (name: string, body: object, after: Dependency[]) => [
    put("Deployment", name, body, after, spec.verify),
    put("PodDisruptionBudget", name, { maxUnavailable: 1, selector: { matchLabels: selectorLabels(name) } }, []),
  ];

  // Typha and calico-node start side by side: neither needs a pod network, and the one retries until the other answers.
  const typha = spec.typha
    ? [
        ...deploy(typhaName, typhaDeployment(spec, spec.typha, wiring), ready),
        put("Service", typhaName, typhaService, []),
      ]
    : [];

  const awaitsAgent = spec.verify && !Object.values(spec.nodes).some((node) => node.offline);
  const daemonSet =
    needs.leftovers?.apply(({ emptied, live }) => withForeignEntries(nodeDaemonSet(spec, wiring, emptied), live)) ??
    nodeDaemonSet(spec, wiring);
  const agent = put("DaemonSet", nodeName, daemonSet, ready, awaitsAgent);
  const wait = { awaited: agent, after: ready, timeoutSeconds: spec.rolloutTimeoutSeconds };
  if (awaitsAgent) adviseIfSlow(slowRolloutAdvice(spec.namespace), wait);

  const installed = [
    agent,
    ...typha,
    // On the pod network, the controllers can only start after calico-node. With etcd, it needs the labels they copy.
    ...deploy(controllersName, controllersDeployment(spec, wiring), spec.etcd ? ready : [agent]),
    ...(spec.verify ? verifyHosts(context, needs.hosts.values(), agent) : []),
  ];
  return { agent, installed };
}
