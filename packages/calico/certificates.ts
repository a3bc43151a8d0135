import { createPrivateKey, X509Certificate } from "node:crypto";
import { textRule } from "../core/fields";

function attempt<T>(parse: () => T): T | undefined {
  try {
    return parse();
  } catch {
    return undefined;
  }
}

const parseCertificate = (pem: string) => attempt(() => new X509Certificate(pem));
const parseKey = (pem: string) => attempt(() => createPrivateKey(pem));

export const certificatePem = textRule((text) =>
  parseCertificate(text) ? undefined : "is not a PEM certificate. Give the file's contents, not its path.",
);

export const privateKeyPem = textRule((text) =>
  parseKey(text) ? undefined : "is not a PEM private key. Give the file's contents, without a passphrase.",
);

/** What keeps a certificate from working with its key, or under the name that the other side expects. */
export function identityFault(certPem: string, keyPem: string, commonName?: string): string | undefined {
  const cert = parseCertificate(certPem);
  const key = parseKey(keyPem);
  if (!cert || !key) return undefined;
  if (!cert.checkPrivateKey(key)) return "does not belong to its key. Give the pair that was issued together.";
  const actual = /^CN=(.*)$/m.exec(cert.subject)?.[1] ?? "";
  if (commonName === undefined || actual === commonName) return undefined;
  return `has the common name ${JSON.stringify(actual)}, not ${commonName}. Set serverName and clientName to match.`;
}
