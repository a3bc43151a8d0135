// A client of the API server, for what the Kubernetes provider cannot do: list objects, and watch short-lived ones.
import { existsSync } from "node:fs";
import type { IncomingMessage } from "node:http";
import https from "node:https";
import { homedir } from "node:os";
import { delimiter } from "node:path";
import { text } from "node:stream/consumers";
import { setTimeout as sleep } from "node:timers/promises";

/** The Kubernetes provider's settings of these names. */
export interface ClusterAccess {
  /** Its text, or a list of paths as in KUBECONFIG. Without it, the one that kubectl would use. */
  readonly kubeconfig?: string;
  readonly context?: string;
  readonly cluster?: string;
}

/** The cluster cannot be asked from here, or does not let this user. That says nothing of its health. */
export class NoAccess extends Error {}

/** For a read without which a change must not go on, so that a refusal is a failure and not a skipped check. */
export const insist = <Found>(read: Promise<Found>, reasonAndCure: string): Promise<Found> =>
  read.catch((error: unknown) => {
    throw error instanceof NoAccess ? new Error(`${error.message}. ${reasonAndCure}`) : error;
  });

type Query = Readonly<Record<string, string>>;

const requestSeconds = 30;
const retryPauses = [200, 1000, 3000];

async function loadKubeconfig({ kubeconfig, context, cluster }: ClusterAccess) {
  // Loaded late: it takes half a second, and a stack's first preview asks no cluster.
  const { KubeConfig } = await import("@kubernetes/client-node");
  const config = new KubeConfig();
  const given = kubeconfig?.replace(/^~(?=\/)/, homedir()) ?? process.env.KUBECONFIG ?? "";
  try {
    if (given === "") config.loadFromDefault();
    else if (/[\n{]/.test(given)) config.loadFromString(given);
    else {
      // As in kubectl, the first file that has a name wins. The library's own merge refuses a name that two have.
      const files = given.split(delimiter).filter((file) => existsSync(file));
      const parts = files.map((file) => {
        const part = new KubeConfig();
        part.loadFromFile(file);
        return part;
      });
      config.loadFromOptions({
        clusters: parts.flatMap((part) => part.clusters),
        users: parts.flatMap((part) => part.users),
        contexts: parts.flatMap((part) => part.contexts),
        currentContext: parts.find((part) => part.currentContext)?.currentContext,
      });
    }
  } catch {
    // A parser's error would quote the file, and with it a key.
    throw new NoAccess("its kubeconfig does not parse, or has an entry without a name, a server or a cluster");
  }
  if (context) config.setCurrentContext(context);
  const current = config.getContextObject(config.currentContext);
  if (current && cluster) config.contexts = [{ ...current, cluster }];
  return config;
}

export class ClusterApi {
  private constructor(
    private readonly server: string,
    private readonly authorize: (options: https.RequestOptions) => Promise<void>,
  ) {}

  /** @throws NoAccess */
  static async connect(access: ClusterAccess): Promise<ClusterApi> {
    const config = await loadKubeconfig(access);
    const server = config.getCurrentCluster()?.server.replace(/\/$/, "");
    // With no kubeconfig at all, the library makes up a plain HTTP server on localhost.
    if (!server?.startsWith("https://")) throw new NoAccess("its kubeconfig names no HTTPS server");
    const api = new ClusterApi(server, (options) => config.applyToHTTPSOptions(options));
    await api.get("/version").catch((error: unknown) => {
      throw new NoAccess((error as Error).message);
    });
    return api;
  }

  /** Undefined if there is no such object. */
  get<Found>(path: string): Promise<Found | undefined> {
    return this.request("GET", path);
  }

  /** Empty also if the cluster lacks the kind. */
  async list<Item>(path: string, query: Query = {}): Promise<Item[]> {
    const items: Item[] = [];
    for (let next: string | undefined = ""; next !== undefined;) {
      const page: { items: Item[]; metadata: { continue?: string } } | undefined = await this.get(
        withQuery(path, { ...query, limit: "500", continue: next }),
      );
      items.push(...(page?.items ?? []));
      next = page?.metadata.continue === "" ? undefined : page?.metadata.continue;
    }
    return items;
  }

  /** The last lines of a pod's log. It asks once, since the API server may have no way to the kubelet. */
  async log(namespace: string, pod: string, lines: number): Promise<string> {
    const path = withQuery(`/api/v1/namespaces/${namespace}/pods/${pod}/log`, { tailLines: String(lines) });
    const { status, content } = await this.send("GET", path, undefined, "application/json");
    if (status !== 200) throw new NoAccess(`the API server gives no log of ${pod}`);
    return content;
  }

  /** Creates the object, or makes one of that name match it. */
  async apply(path: string, object: object): Promise<{ uid: string }> {
    const query = { fieldManager: "pulumi-podnet", force: "true" };
    const applied = await this.request<{ metadata: { uid: string } }>(
      "PATCH",
      withQuery(path, query),
      object,
      "application/apply-patch+yaml",
    );
    if (applied === undefined) throw new NoAccess(`the cluster has no place for ${path}`);
    return applied.metadata;
  }

  /** A merge patch. An object that has gone is left at that. */
  async patch(path: string, fields: object): Promise<void> {
    await this.request("PATCH", path, fields, "application/merge-patch+json");
  }

  /** Of one object, or of those in a collection that the query selects. */
  async delete(path: string, query: Query = {}): Promise<void> {
    await this.request("DELETE", withQuery(path, query));
  }

  /** Every request is idempotent, so each may be repeated when the server is busy or the connection breaks. */
  private async request<Answer>(method: string, path: string, body?: object, type = "application/json") {
    for (let attempt = 0; ; attempt++) {
      const { status, content } = await this.send(method, path, body, type).catch((error: unknown) => ({
        status: 0,
        content: (error as NodeJS.ErrnoException).code ?? (error as Error).message,
      }));
      if (status >= 200 && status < 300) return JSON.parse(content) as Answer;
      if (status === 404) return undefined;
      const reason = /"message": *"((?:[^"\\]|\\.)*)"/.exec(content)?.[1]?.replaceAll('\\"', '"') ?? content;
      if (status >= 400 && status < 500 && status !== 429) throw new NoAccess(`the API server refuses: ${reason}`);
      const pause = retryPauses[attempt];
      if (pause === undefined) throw new Error(`the API server does not answer ${method} ${path}: ${reason}`);
      await sleep(pause);
    }
  }

  private async send(method: string, path: string, body: object | undefined, type: string) {
    const headers = { accept: "application/json", "content-type": type };
    const options = { method, headers, signal: AbortSignal.timeout(requestSeconds * 1000) };
    await this.authorize(options);
    const response = await new Promise<IncomingMessage>((resolve, reject) => {
      https
        .request(this.server + path, options, resolve)
        .on("error", reject)
        .end(body && JSON.stringify(body));
    });
    return { status: response.statusCode ?? 0, content: await text(response) };
  }
}

const withQuery = (path: string, query: Query): string => `${path}?${new URLSearchParams(query).toString()}`;
