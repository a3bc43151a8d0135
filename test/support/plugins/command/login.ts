import { once } from "node:events";
import net from "node:net";
import type { Duplex } from "node:stream";
import { Client, utils, type AnyAuthMethod, type ConnectConfig, type ParsedKey } from "ssh2";

export interface Credentials {
  user?: string;
  password?: string;
  privateKey?: string;
  privateKeyPassword?: string;
  agentSocketPath?: string;
  hostKey?: string;
}

/** Logs in over an open socket. */
export type Login = (socket: Duplex) => Promise<Client>;

/** Checks the credentials once, before any dialling: what is wrong with them is not worth a retry. */
export async function prepareLogin(credentials: Credentials): Promise<Login> {
  const pinning = credentials.hostKey === undefined ? {} : pin(credentials.hostKey);
  const username = credentials.user ?? "root";
  const methods = await authMethods(username, credentials);

  return (sock) =>
    new Promise((resolve, reject) => {
      const client = new Client();
      const fail = (reason: string) => {
        sock.destroy();
        reject(new Error(`ssh: handshake failed: ${reason}`));
      };
      const remaining = [...methods];
      const tried = new Set<string>();
      const wireName = ({ type }: AnyAuthMethod) => (type === "agent" ? "publickey" : type);

      client.on("ready", () => resolve(client));
      client.on("close", () => fail("EOF"));
      client.on("error", (error) => {
        // An agent without a fitting key is no failure yet: the next method is tried.
        if (error.level === "agent") return;
        if (error.level === "client-authentication") {
          const attempted = [...tried].join(" ");
          fail(`ssh: unable to authenticate, attempted methods [${attempted}], no supported methods remain`);
        } else fail(error.message.includes("Host denied") ? "ssh: host key mismatch" : error.message);
      });
      client.connect({
        sock,
        username,
        readyTimeout: 0,
        ...pinning,
        authHandler: (offered: string[] | null) => {
          const index = remaining.findIndex((method) => !offered || offered.includes(wireName(method)));
          const [method] = index < 0 ? [] : remaining.splice(index, 1);
          if (method) tried.add(wireName(method));
          return method ?? false;
        },
      });
    });
}

function pin(hostKey: string): ConnectConfig {
  const key = utils.parseKey(hostKey.trim());
  if (key instanceof Error) throw new Error("failed to parse host key: ssh: no key found");
  return {
    hostVerifier: (offered: Buffer) => offered.equals(key.getPublicSSH()),
    algorithms: { serverHostKey: [key.type] },
  };
}

async function authMethods(username: string, credentials: Credentials): Promise<AnyAuthMethod[]> {
  const { privateKey, privateKeyPassword, password } = credentials;
  const methods: AnyAuthMethod[] = [{ type: "none", username }];
  if (privateKey !== undefined) {
    methods.push({ type: "publickey", username, key: parsePrivateKey(privateKey, privateKeyPassword) });
  }
  if (password !== undefined) {
    methods.push({ type: "password", username, password });
    methods.push({
      type: "keyboard-interactive",
      username,
      prompt: (_name, _instructions, _language, prompts, answer) => answer(prompts.map(() => password)),
    });
  }
  const agent = credentials.agentSocketPath ?? (process.env.SSH_AUTH_SOCK || undefined);
  if (agent !== undefined) {
    await checkAgent(agent);
    // Go's client tries each kind of method once, so a private key hides the agent's keys.
    if (privateKey === undefined) methods.push({ type: "agent", username, agent });
  }
  return methods;
}

async function checkAgent(path: string): Promise<void> {
  const socket = net.connect({ path });
  try {
    await once(socket, "connect");
  } catch (error) {
    const isMissing = (error as NodeJS.ErrnoException).code === "ENOENT";
    throw new Error(`dial unix ${path}: connect: ${isMissing ? "no such file or directory" : "connection refused"}`);
  } finally {
    socket.destroy();
  }
}

// Decrypting a key takes JavaScript most of a second, and every node uses the same one.
const parsedKeys = new Map<string, ParsedKey | Error>();

function parsePrivateKey(text: string, password: string | undefined): ParsedKey {
  const id = JSON.stringify([text, password]);
  const key = parsedKeys.get(id) ?? utils.parseKey(text, password);
  parsedKeys.set(id, key);
  if (!(key instanceof Error) && key.isPrivateKey()) return key;

  const reason = key instanceof Error ? key.message : "";
  if (reason.includes("no passphrase")) throw new Error("ssh: this private key is passphrase protected");
  if (reason.includes("bad passphrase")) throw new Error("x509: decryption password incorrect");
  throw new Error("ssh: no key found");
}
