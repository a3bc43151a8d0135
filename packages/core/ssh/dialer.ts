import type { Duplex } from "node:stream";
import { setTimeout as sleep } from "node:timers/promises";
import pLimit from "p-limit";
import { Client, type ConnectConfig } from "ssh2";
import type { Endpoint, Login } from "./access";
import { credentialsOf, LoginRefused } from "./credentials";

/** sshd's default `MaxStartups` begins to drop connections once ten have not logged in yet. */
const maxHandshakes = 8;

/** Logs in to many hosts as the command provider would, with one connection to each bastion. */
export class Dialer {
  private readonly inTurn = pLimit(maxHandshakes);
  private readonly bastions = new Map<string, Promise<Client>>();
  private readonly clients = new Set<Client>();

  /** @param overrides Takes the place of each endpoint's own patience. */
  constructor(private readonly overrides: Pick<Endpoint, "dialErrorLimit" | "perDialTimeout"> = {}) {}

  async dial({ proxy, ...target }: Login): Promise<Client> {
    return this.connect(target, proxy && (await this.bastion(proxy)));
  }

  async close(): Promise<void> {
    // Hosts before their bastions. A peer that has vanished would never acknowledge a polite end.
    const clients = [...this.clients].reverse();
    for (const client of clients) client.end();
    await new Promise(setImmediate);
    for (const client of clients) client.destroy();
  }

  private bastion(proxy: Endpoint): Promise<Client> {
    const id = JSON.stringify(proxy);
    const bastion =
      this.bastions.get(id) ??
      this.connect(proxy).catch((error: unknown) => {
        throw Object.assign(error as Error, { message: `at its bastion, ${(error as Error).message}` });
      });
    this.bastions.set(id, bastion);
    return bastion;
  }

  private async connect(endpoint: Endpoint, bastion?: Client): Promise<Client> {
    const { host, port = 22, dialErrorLimit = 10, perDialTimeout = 15 } = { ...endpoint, ...this.overrides };
    const config = { ...(await credentialsOf(endpoint)), host, port, readyTimeout: perDialTimeout * 1000 };
    for (let failures = 0; ; failures++) {
      try {
        const client = await this.inTurn(async () =>
          handshake({ ...config, sock: bastion && (await tunnel(bastion, config)) }),
        );
        this.clients.add(client);
        return client;
      } catch (error) {
        if (error instanceof LoginRefused || failures === dialErrorLimit) throw error;
      }
      await sleep(Math.min(100 * 1.5 ** failures, 5000));
    }
  }
}

function tunnel(bastion: Client, target: { host: string; port: number; readyTimeout: number }): Promise<Duplex> {
  return new Promise((resolve, reject) => {
    if (target.readyTimeout > 0) setTimeout(reject, target.readyTimeout, new Error(noAnswer)).unref();
    bastion.forwardOut("127.0.0.1", 0, target.host, target.port, (error, channel) =>
      error ? reject(error) : resolve(channel),
    );
  });
}

const noAnswer = "it does not answer";

/** In words of our own where we can, since Node's name the address, which may be a secret. */
function explain(error: Error & { level?: string; code?: string }): Error {
  if (error.level === "client-authentication") return new LoginRefused("it accepts none of the credentials");
  if (error.message.includes("Host denied"))
    return new LoginRefused("its host key is not the one in hostKey or ssh.knownHosts");
  if (error.message.includes("no matching")) return new LoginRefused(error.message);
  if (error.level === "client-timeout") return new Error(noAnswer);
  return new Error(error.code ? `the connection fails with ${error.code}` : error.message);
}

function handshake(config: ConnectConfig): Promise<Client> {
  return new Promise((resolve, reject) => {
    const client = new Client();
    client.on("ready", () => resolve(client));
    client.on("close", () => reject(new Error("it closes the connection")));
    client.on("error", (error) => {
      // An agent that has no fitting key is no failure yet: the next method is tried.
      if (error.level === "agent") return;
      reject(explain(error));
      client.destroy();
    });
    // Without Nagle's algorithm, or each of SSH's small round trips would wait for a delayed ACK.
    client.connect({ ...config, keepaliveInterval: 5000, keepaliveCountMax: 3 }).setNoDelay(true);
  });
}
