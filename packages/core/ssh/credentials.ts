// An endpoint's user, keys and password, as ssh2 takes them.
import { type AnyAuthMethod, type ConnectConfig, type ParsedKey, type ServerHostKeyAlgorithm, utils } from "ssh2";
import type { Endpoint } from "./access";

/** A login that another try would not mend. */
export class LoginRefused extends Error {}

async function parsePrivateKey(text: string, passphrase: string | undefined): Promise<ParsedKey> {
  // ssh2 does not read PKCS #8, which is what Pulumi's tls provider makes of an Ed25519 key.
  const readable = text.includes("BEGIN PRIVATE KEY")
    ? (await import("sshpk")).default.parsePrivateKey(text).toString("openssh")
    : text;
  const key = utils.parseKey(readable, passphrase);
  if (key instanceof Error) throw key;
  return key;
}

// Decrypting a key takes most of a second, and most nodes share theirs.
const parsedKeys = new Map<string, Promise<ParsedKey>>();

function privateKeyOf(text: string, passphrase: string | undefined): Promise<ParsedKey> {
  const id = JSON.stringify([text, passphrase]);
  const key = parsedKeys.get(id) ?? parsePrivateKey(text, passphrase);
  parsedKeys.set(id, key);
  return key.catch(() => {
    // A parser's own message may quote the key.
    throw new LoginRefused("its privateKey cannot be read, or privateKeyPassword is wrong");
  });
}

async function authMethods(username: string, endpoint: Endpoint): Promise<AnyAuthMethod[]> {
  const { privateKey, privateKeyPassword, password, agentSocketPath: agent = process.env.SSH_AUTH_SOCK } = endpoint;
  const methods: AnyAuthMethod[] = [];
  if (privateKey)
    methods.push({ type: "publickey", username, key: await privateKeyOf(privateKey, privateKeyPassword) });
  if (password) {
    methods.push(
      { type: "password", username, password },
      {
        type: "keyboard-interactive",
        username,
        prompt: (_name, _instructions, _language, prompts, answer) => answer(prompts.map(() => password)),
      },
    );
  }
  if (agent) methods.push({ type: "agent", username, agent });
  // Some servers, such as Tailscale's, know the user by other means.
  return [...methods, { type: "none", username }];
}

function pin(hostKey: string): ConnectConfig {
  const key = utils.parseKey(hostKey.trim());
  if (key instanceof Error) throw new LoginRefused("its hostKey cannot be read");
  const serverHostKey: ServerHostKeyAlgorithm[] =
    key.type === "ssh-rsa" ? ["rsa-sha2-512", "rsa-sha2-256", "ssh-rsa"] : [key.type];
  return { hostVerifier: (offered: Buffer) => offered.equals(key.getPublicSSH()), algorithms: { serverHostKey } };
}

export async function credentialsOf(endpoint: Endpoint): Promise<ConnectConfig> {
  const { user: username = "root", hostKey } = endpoint;
  return { username, authHandler: await authMethods(username, endpoint), ...(hostKey && pin(hostKey)) };
}
