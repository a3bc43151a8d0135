// Rules for certificates and keys that a user supplies. No message repeats the text.
import { createPrivateKey, type KeyObject, X509Certificate } from "node:crypto";
import { textRule } from "./fields";

/** The PEM blocks in a text, with Unix line ends and none of what surrounds them. */
export const pemBlocks = (text: string): string[] =>
  (text.match(/-----BEGIN ([A-Z\d ]+)-----[\s\S]*?-----END \1-----/g) ?? []).map((block) =>
    block.replace(/[ \t\r]*\n[ \t]*/g, "\n"),
  );

/** The certificates of a file, which may hold a key too. */
export const certificatesIn = (text: string): string =>
  pemBlocks(text)
    .filter((block) => block.startsWith("-----BEGIN CERTIFICATE-----"))
    .join("\n");

/** The private key of a file, which may hold parameters or certificates too. */
export const privateKeyIn = (text: string): string =>
  pemBlocks(text).find((block) => /^-----BEGIN [A-Z ]*PRIVATE KEY-----/.test(block)) ?? "";

function attempt<T>(parse: () => T): T | undefined {
  try {
    return parse();
  } catch {
    return undefined;
  }
}

/** The first certificate. Undefined for malformed text. */
export const parseCertificate = (text: string): X509Certificate | undefined =>
  attempt(() => new X509Certificate(certificatesIn(text)));

/** Undefined for malformed text, and for a key with a passphrase. */
export const parsePrivateKey = (text: string): KeyObject | undefined =>
  attempt(() => createPrivateKey({ key: privateKeyIn(text), passphrase: "" }));

export const certificateRule = textRule((text) =>
  parseCertificate(text) ? undefined : "is not a PEM certificate. Give the file's contents, not its path.",
);

export const privateKeyRule = textRule((text) => {
  if (parsePrivateKey(text)) return undefined;
  return text.includes("ENCRYPTED")
    ? "has a passphrase. Remove it with `openssl pkey`."
    : "is not a PEM private key. Give the file's contents, not its path.";
});

/** Why a key does not go with a certificate. Malformed text is left to the two rules above. */
export function keyPairFault(certificate: string, key: string): string | undefined {
  const [parsedCertificate, parsedKey] = [parseCertificate(certificate), parsePrivateKey(key)];
  return parsedCertificate && parsedKey && !parsedCertificate.checkPrivateKey(parsedKey)
    ? "is not the key of the first certificate. Give the pair that was issued together."
    : undefined;
}
