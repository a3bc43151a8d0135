import path from "node:path";
import { eventually, type Host, type Lab, type Outcome } from "../lab";
import type { Api } from "./api";
import { ControlPlane, type ClusterOptions } from "./control-plane";
import { FakeKubelet, type FakeNodeOptions } from "./fake-kubelet";
import { busyboxImage, busyboxSpec, importImage, packImage, type ImageSpec } from "./images";
import { isReady, type Kinds, type KubeObject } from "./kinds";
import { KubePod } from "./kube-pod";
import { installNode, type JoinOptions } from "./node";

export interface Access {
  /** As `namespace/name`. */
  serviceAccount: string;
  verb: string;
  /** In the plural, and with its subresource if any: `pods`, `pods/status`. */
  resource: string;
  group?: string;
  /** Left out, the question is about all namespaces. */
  namespace?: string;
  name?: string;
}

export interface PodOptions {
  node: string;
  namespace?: string;
  labels?: Record<string, string>;
  annotations?: Record<string, string>;
  /** For busybox, which otherwise sleeps. */
  command?: string[];
  /** Laid over the pod's spec. */
  spec?: object;
}

interface Scope {
  namespace?: string;
}

/** A real Kubernetes control plane in a lab, one for each. It goes with the lab. */
export class Cluster {
  /** The path of an administrator's kubeconfig. It works in the lab's namespace and on its hosts. */
  readonly kubeconfig: string;
  readonly server: string;
  /** Plain requests, much cheaper than `kubectl`. */
  readonly api: Api;
  private readonly fakeKubelet: FakeKubelet;
  private readonly hosts = new Map<string, Host>();
  private readonly images: Promise<Buffer>[] = [];
  private busybox?: Promise<Buffer>;

  private constructor(
    readonly lab: Lab,
    private readonly plane: ControlPlane,
    readonly serviceCidr: string,
    private readonly podCidr?: string,
  ) {
    ({ kubeconfig: this.kubeconfig, server: this.server, api: this.api } = plane);
    this.fakeKubelet = new FakeKubelet(plane.api);
  }

  static async create(lab: Lab, options: ClusterOptions = {}): Promise<Cluster> {
    const { serviceCidr = "10.96.0.0/16", podCidr } = options;
    return new Cluster(lab, await ControlPlane.start(lab, { ...options, serviceCidr }), serviceCidr, podCidr);
  }

  /** Returns stdout. A failure throws. */
  kubectl(args: readonly string[], options: { stdin?: string; kubeconfig?: string } = {}): Promise<string> {
    return this.lab.run(this.kubectlLine(args, options.kubeconfig), { stdin: options.stdin });
  }

  tryKubectl(args: readonly string[], options: { stdin?: string; kubeconfig?: string } = {}): Promise<Outcome> {
    return this.lab.attempt(this.kubectlLine(args, options.kubeconfig), { stdin: options.stdin });
  }

  /** Throws if there is no such object. */
  get<K extends keyof Kinds>(kind: K, name: string, scope?: Scope): Promise<Kinds[K]>;
  get<T = KubeObject>(kind: string, name: string, scope?: Scope): Promise<T>;
  async get(kind: string, name: string, { namespace = "default" }: Scope = {}): Promise<unknown> {
    return JSON.parse(await this.kubectl(["get", kind, name, "--namespace", namespace, "--output=json"])) as unknown;
  }

  async exists(kind: string, name: string, { namespace = "default" }: Scope = {}): Promise<boolean> {
    const args = ["get", kind, name, "--namespace", namespace, "--ignore-not-found", "--output=name"];
    return (await this.kubectl(args)) !== "";
  }

  /** From all namespaces, unless one is named. */
  list<K extends keyof Kinds>(kind: K, scope?: Scope & { selector?: string }): Promise<Kinds[K][]>;
  list<T = KubeObject>(kind: string, scope?: Scope & { selector?: string }): Promise<T[]>;
  async list(kind: string, { namespace, selector = "" }: Scope & { selector?: string } = {}): Promise<unknown[]> {
    const where = namespace ? `--namespace=${namespace}` : "--all-namespaces";
    const json = await this.kubectl(["get", kind, where, `--selector=${selector}`, "--output=json"]);
    return (JSON.parse(json) as { items: unknown[] }).items;
  }

  /** Applies objects, or YAML, on the server's side. New CRDs are served by the time it returns. */
  async apply(objects: object | readonly object[] | string): Promise<void> {
    const stdin =
      typeof objects === "string"
        ? objects
        : JSON.stringify({ apiVersion: "v1", kind: "List", items: [objects].flat() });
    const args = ["apply", "--server-side", "--force-conflicts", "--output=name", "--filename=-"];
    const crds = (await this.kubectl(args, { stdin })).match(/^customresourcedefinition\.\S+/gm);
    if (crds) await eventually(() => this.kubectl(["wait", "--for=condition=Established", ...crds]));
  }

  /** Asks the API server's authoriser. */
  async can({ serviceAccount, resource: fullResource, ...attributes }: Access): Promise<boolean> {
    const [namespace, name] = splitAccount(serviceAccount);
    const [resource, subresource] = fullResource.split("/");
    const spec = {
      user: `system:serviceaccount:${namespace}:${name}`,
      groups: ["system:authenticated", "system:serviceaccounts", `system:serviceaccounts:${namespace}`],
      resourceAttributes: { ...attributes, resource, subresource },
    };
    const reviews = "/apis/authorization.k8s.io/v1/subjectaccessreviews";
    return (await this.api.request<{ status: { allowed: boolean } }>("POST", reviews, { spec })).status.allowed;
  }

  /** The path of a kubeconfig with a token of the service account `namespace/name`. */
  async kubeconfigFor(serviceAccount: string): Promise<string> {
    const [namespace, name] = splitAccount(serviceAccount);
    const tokens = `/api/v1/namespaces/${namespace}/serviceaccounts/${name}/token`;
    const spec = { expirationSeconds: 86_400 };
    const { status } = await this.api.request<{ status: { token: string } }>("POST", tokens, { spec });
    return this.plane.authority.writeKubeconfig(`account-${namespace}-${name}`, this.server, { token: status.token });
  }

  /** Adds a Ready node with no machine behind it. Its pods stay Pending until `startFakeKubelet`. */
  addFakeNode(name: string, options?: FakeNodeOptions): Promise<void> {
    return this.fakeKubelet.addNode(name, options);
  }

  /** From now on, pods on fake nodes turn Ready and finish their deletion, so that rollouts complete. */
  startFakeKubelet(): FakeKubelet {
    this.plane.ensureScheduler();
    this.fakeKubelet.start();
    return this.fakeKubelet;
  }

  /** Makes a host a real node. It is registered on return, and turns Ready once it has a CNI configuration. */
  async join(host: Host, options: JoinOptions = {}): Promise<void> {
    const { nodeIp = host.address, labels = {} } = options;
    this.plane.ensureScheduler();
    await installNode(this.plane, host, { ...options, nodeIp, podCidr: this.podCidr });
    this.hosts.set(host.name, host);
    this.busybox ??= packImage(busyboxSpec);
    for (const image of [this.busybox, ...this.images]) await importImage(host, await image);
    await host.run("systemctl restart kubelet kube-proxy");

    // The API server dials the node's address for logs and exec.
    const [dialled = ""] = nodeIp.split(",");
    const via = dialled.includes(":") ? host.address6 : host.address;
    if (dialled !== via && host.connection.host === host.address) {
      await this.lab.run(["ip", "route", "replace", dialled, "via", via]);
    }
    await explained(
      eventually(() => this.api.request("PATCH", `/api/v1/nodes/${host.name}`, { metadata: { labels } }), {
        timeout: 180_000,
        what: `the node ${host.name}`,
      }),
      () => host.run("journalctl --unit kubelet --lines 20"),
    );
  }

  async waitUntilReady(node: string, { timeout = 180_000 } = {}): Promise<void> {
    const ready = async () => isReady(await this.api.request<Kinds["node"]>("GET", `/api/v1/nodes/${node}`));
    await explained(eventually(ready, { timeout, what: `${node} to be Ready` }), () =>
      this.kubectl(["describe", "node", node]),
    );
  }

  /** Packs an image and puts it on every real node, also on those that join later. */
  async addImage(spec: ImageSpec): Promise<void> {
    const packing = packImage(spec);
    const hosts = [...this.hosts.values()];
    this.images.push(packing);
    const archive = await packing;
    await Promise.all(hosts.map((host) => importImage(host, archive)));
  }

  /** Starts a busybox pod on a real node, and waits until it is ready. */
  async startPod(name: string, options: PodOptions): Promise<KubePod> {
    const { node, namespace = "default", labels, annotations, command, spec } = options;
    const containers = [{ name: "main", image: busyboxImage, command }];
    // In a new namespace, this waits for the default service account.
    await eventually(() => this.api.request("GET", `/api/v1/namespaces/${namespace}/serviceaccounts/default`));
    await this.api.request("POST", `/api/v1/namespaces/${namespace}/pods`, {
      metadata: { name, labels, annotations },
      spec: { nodeName: node, terminationGracePeriodSeconds: 1, containers, ...spec },
    });
    return this.pod(name, { namespace });
  }

  /** Waits until a pod on a real node is ready. */
  async pod(name: string, { namespace = "default", timeout = 180_000 } = {}): Promise<KubePod> {
    const find = async () => {
      const object = await this.api.request<Kinds["pod"]>("GET", `/api/v1/namespaces/${namespace}/pods/${name}`);
      const host = this.hosts.get(object.spec.nodeName);
      if (!host || !isReady(object)) throw new Error(`It is ${object.status.phase}, and not ready on a real node.`);
      return KubePod.find(host, object);
    };
    return explained(eventually(find, { timeout, what: `the pod ${namespace}/${name}` }), () =>
      this.kubectl(["describe", "pod", name, "--namespace", namespace]),
    );
  }

  /** Runs a command in a pod's container. The API server cannot do that on a node behind a NAT. */
  exec(pod: string, command: readonly string[], options: Scope & { container?: string } = {}): Promise<string> {
    const { namespace = "default", container = "" } = options;
    return this.kubectl(["exec", pod, `--namespace=${namespace}`, `--container=${container}`, "--", ...command]);
  }

  /** Stops the control plane before the lab goes. */
  async dispose(): Promise<void> {
    this.fakeKubelet.stop();
    await this.plane.stop();
  }

  private kubectlLine(args: readonly string[], kubeconfig = this.kubeconfig): string[] {
    const { binaries, folder } = this.plane;
    return [path.join(binaries, "kubectl"), `--kubeconfig=${kubeconfig}`, `--cache-dir=${folder}/cache`, ...args];
  }
}

function splitAccount(serviceAccount: string): [namespace: string, name: string] {
  const [namespace, name] = serviceAccount.split("/");
  if (!namespace || !name) throw new Error(`Write the service account "${serviceAccount}" as namespace/name.`);
  return [namespace, name];
}

/** Adds the evidence to a failure, since the lab will be gone by the time anyone reads it. */
async function explained<T>(work: Promise<T>, evidence: () => Promise<string>): Promise<T> {
  try {
    return await work;
  } catch (cause) {
    throw new Error(`${(cause as Error).message}\n${await evidence().catch(String)}`, { cause });
  }
}
