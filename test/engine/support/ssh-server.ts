import { spawn } from "node:child_process";
import { once } from "node:events";
import net, { type AddressInfo } from "node:net";
import { Server, utils, type AuthContext, type Connection, type ParsedKey, type Session } from "ssh2";

export function keyPair(passphrase?: string): { private: string; public: string } {
  const encryption = passphrase ? { passphrase, cipher: "aes256-ctr", rounds: 1 } : {};
  return utils.generateKeyPairSync("ecdsa", { bits: 256, ...encryption });
}

/** An SSH server on loopback that runs commands with sh, forwards to loopback, and accepts only LC_* variables. */
export class SshServer {
  readonly hostKey = keyPair();
  readonly password = "open sesame";
  /** How many connections have arrived, and how many tunnels they asked for. */
  readonly seen = { connections: 0, tunnels: 0 };
  private readonly clients = new Set<Connection>();
  private readonly server = new Server({ hostKeys: [this.hostKey.private] }, (client) => this.accept(client));

  constructor(private readonly authorizedKeys: string[]) {}

  get port(): number {
    return (this.server.address() as AddressInfo).port;
  }

  async start(): Promise<void> {
    await once(this.server.listen(0, "127.0.0.1"), "listening");
  }

  stop(): void {
    for (const client of this.clients) client.end();
    this.server.close();
  }

  private accept(client: Connection): void {
    this.seen.connections++;
    this.clients.add(client);
    // Clients hang up on purpose in these tests.
    client.on("error", () => undefined);
    client.on("authentication", (attempt) => {
      if (this.admits(attempt)) attempt.accept();
      else attempt.reject(["publickey", "password"]);
    });
    client.on("session", (accept) => serve(accept()));
    client.on("tcpip", (accept, _reject, { destPort }) => {
      this.seen.tunnels++;
      const channel = accept();
      const socket = net.connect(destPort, "127.0.0.1").on("error", () => channel.close());
      channel.pipe(socket).pipe(channel);
    });
  }

  private admits(attempt: AuthContext): boolean {
    if (attempt.method === "password") return attempt.password === this.password;
    if (attempt.method !== "publickey") return false;
    return this.authorizedKeys.some((key) =>
      (utils.parseKey(key) as ParsedKey).getPublicSSH().equals(attempt.key.data),
    );
  }
}

function serve(session: Session): void {
  const env: NodeJS.ProcessEnv = { PATH: process.env.PATH };
  session.on("env", (accept, reject, { key, val }) => {
    if (key.startsWith("LC_")) {
      env[key] = val;
      accept();
    } else reject();
  });
  session.on("exec", (accept, _reject, { command }) => {
    const channel = accept();
    const child = spawn("sh", ["-c", command], { env });
    channel.pipe(child.stdin).on("error", () => undefined);
    child.stdout.on("data", (chunk: Buffer) => channel.write(chunk));
    child.stderr.on("data", (chunk: Buffer) => channel.stderr.write(chunk));
    child.on("close", (code, signal) => {
      if (signal) channel.exit(signal);
      else channel.exit(code ?? 1);
      channel.end();
    });
  });
}
