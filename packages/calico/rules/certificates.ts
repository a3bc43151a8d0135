import { keyPairFault, parseCertificate } from "../../core/pem";

/** What keeps a certificate from working with its key, or under the name that the other side expects. */
export function identityFault(certificate: string, key: string, commonName?: string): string | undefined {
  if (keyPairFault(certificate, key)) return "does not belong to its key. Give the pair that was issued together.";
  const subject = parseCertificate(certificate)?.subject;
  const actual = /^CN=(.*)$/m.exec(subject ?? "")?.[1] ?? "";
  if (subject === undefined || commonName === undefined || actual === commonName) return undefined;
  return `has the common name ${JSON.stringify(actual)}, not ${commonName}. Set serverName and clientName to match.`;
}
