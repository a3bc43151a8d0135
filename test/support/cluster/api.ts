import type { IncomingMessage } from "node:http";
import https from "node:https";
import { createInterface } from "node:readline";
import { text } from "node:stream/consumers";
import type { Identity } from "./pki";

/** The API as an administrator. It is reached through a Unix socket, since this process is not in the lab's network. */
export class Api {
  private readonly agent: https.Agent;

  constructor(
    private readonly socketPath: string,
    ca: string,
    { cert, key }: Identity,
  ) {
    this.agent = new https.Agent({ ca, cert, key, servername: "kubernetes", keepAlive: true });
  }

  /** A PATCH is a merge patch. Any status but 2xx throws. */
  async request<T = unknown>(method: string, path: string, body?: unknown): Promise<T> {
    const response = await this.open(method, path, body);
    const content = await text(response);
    return (response.headers["content-type"]?.includes("json") ? JSON.parse(content) : content) as T;
  }

  /** Yields every object of a collection, and then each one that is added or changed. */
  async *watch<T>(path: string, signal: AbortSignal): AsyncGenerator<T> {
    const input = await this.open("GET", `${path}?watch=true`, undefined, signal);
    for await (const line of createInterface({ input })) {
      const event = JSON.parse(line) as { type: string; object: T };
      if (event.type === "ADDED" || event.type === "MODIFIED") yield event.object;
    }
  }

  close(): void {
    this.agent.destroy();
  }

  private async open(method: string, path: string, body: unknown, signal?: AbortSignal): Promise<IncomingMessage> {
    const content = body === undefined ? "" : JSON.stringify(body);
    const headers = {
      "content-type": method === "PATCH" ? "application/merge-patch+json" : "application/json",
      "content-length": Buffer.byteLength(content),
    };
    const response = await new Promise<IncomingMessage>((resolve, reject) => {
      const { agent, socketPath } = this;
      https.request({ agent, socketPath, method, path, headers, signal }, resolve).on("error", reject).end(content);
    });
    const status = response.statusCode ?? 0;
    if (status >= 200 && status < 300) return response;
    throw new Error(`${method} ${path} gave ${status}: ${await text(response)}`);
  }
}
