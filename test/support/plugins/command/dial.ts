import net from "node:net";
import type { Duplex } from "node:stream";
import { setTimeout as sleep } from "node:timers/promises";
import type { Client } from "ssh2";
import type { Operation } from "../server";
import { prepareLogin, type Credentials } from "./login";

interface Endpoint extends Credentials {
  host: string;
  port?: number;
  dialErrorLimit?: number;
  perDialTimeout?: number;
}

export interface Connection extends Endpoint {
  proxy?: Endpoint;
}

const socketErrors: Record<string, string> = {
  ECONNREFUSED: "connect: connection refused",
  EHOSTUNREACH: "connect: no route to host",
  ENETUNREACH: "connect: network is unreachable",
};

/** A logged-in client. Ending it also ends the connection to its proxy. */
export async function dial(target: Connection, operation: Operation): Promise<Client> {
  const login = await prepareLogin(target);
  const { proxy } = target;
  if (!proxy) return retry("Dial", target, operation, async () => login(await openSocket(target)));

  let bastion: Client | undefined;
  try {
    const proxyLogin = await prepareLogin(proxy);
    const hop = await retry("Dial proxy", proxy, operation, async () => proxyLogin(await openSocket(proxy)));
    bastion = hop;
    const client = await retry("Dial from proxy", target, operation, async () => login(await openTunnel(hop, target)));
    return client.on("close", () => hop.end());
  } catch (cause) {
    bastion?.end();
    throw new Error(`proxy: ${(cause as Error).message}`, { cause });
  }
}

/** A limit of n means n + 1 tries, and -1 means no end. */
async function retry<T>(
  title: string,
  endpoint: Endpoint,
  operation: Operation,
  attempt: () => Promise<T>,
): Promise<T> {
  const limit = endpoint.dialErrorLimit ?? 10;
  for (let failures = 0; ; failures++) {
    try {
      return await attempt();
    } catch (cause) {
      if (limit >= 0 && failures >= limit) {
        throw new Error(`after ${failures} failed attempts: ${(cause as Error).message}`, { cause });
      }
    }
    await operation.log("status", `${title} ${failures + 1}/${limit < 0 ? "inf" : limit} failed: retrying`);
    await sleep(Math.min(100 * 1.5 ** failures, 5000), undefined, { signal: operation.signal });
  }
}

function openSocket({ host, port = 22, perDialTimeout = 15 }: Endpoint): Promise<Duplex> {
  const address = `${net.isIPv6(host) ? `[${host}]` : host}:${port}`;
  return new Promise((resolve, reject) => {
    // SSH's many small round trips would each wait for a delayed ACK under Nagle's algorithm.
    const socket = net.connect({ host, port, noDelay: true, timeout: perDialTimeout * 1000 });
    socket.once("connect", () => resolve(socket.setTimeout(0)));
    socket.once("timeout", () => socket.destroy(new Error("i/o timeout")));
    socket.once("error", (error: NodeJS.ErrnoException) => {
      if (error.syscall === "getaddrinfo") reject(new Error(`dial tcp: lookup ${host}: no such host`));
      else reject(new Error(`dial tcp ${address}: ${socketErrors[error.code ?? ""] ?? error.message}`));
    });
  });
}

function openTunnel(bastion: Client, { host, port = 22 }: Endpoint): Promise<Duplex> {
  return new Promise((resolve, reject) => {
    bastion.forwardOut("0.0.0.0", 0, host, port, (error, channel) => {
      if (error) reject(new Error(`ssh: rejected: connect failed (${error.message.replace(/^.*failure: /, "")})`));
      else resolve(channel);
    });
  });
}
