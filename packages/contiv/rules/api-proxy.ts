import { keyPairFault, parsePrivateKey } from "../../core/pem";
import type { Report } from "../../core/report";
import type { ContivNetworkArgs } from "../args";

/** Why the proxy cannot use this key, if it cannot. */
export function proxyKeyFault(certificate: string, key: string): string | undefined {
  const type = parsePrivateKey(key)?.asymmetricKeyType;
  if (type && type !== "rsa")
    return "is not an RSA key, which the proxy needs to protect its logins. Issue an RSA pair.";
  return keyPairFault(certificate, key);
}

export function checkApiProxy({ apiProxy = {} }: ContivNetworkArgs, report: Report): void {
  if (apiProxy.enabled === false) return;
  const { tls, names, adminPassword, replaceDefaultPasswords } = apiProxy;
  if (typeof tls?.key === "string") {
    const fault = proxyKeyFault(typeof tls.certificate === "string" ? tls.certificate : "", tls.key);
    if (fault) report.problem(["apiProxy", "tls", "key"], `the value ${fault}`);
  }
  if (tls && names?.length) {
    report.problem(
      ["apiProxy", "names"],
      "is for a generated certificate, but tls supplies one. Leave one of them out.",
    );
  }
  if (replaceDefaultPasswords !== false) return;
  if (adminPassword === undefined) {
    report.warn(
      ["apiProxy", "replaceDefaultPasswords"],
      "is false, so the default password is not replaced: whoever reaches the proxy can log in as admin/admin.",
    );
  } else {
    report.problem(
      ["apiProxy", "adminPassword"],
      "is never set while replaceDefaultPasswords is false. Leave one out.",
    );
  }
}
