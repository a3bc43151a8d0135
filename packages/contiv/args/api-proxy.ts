import type { Input } from "@pulumi/pulumi";
import { z } from "zod";
import { flag, hostAddress, matching } from "../../core/fields";
import { certificateRule, privateKeyRule } from "../../core/pem";
import { input, object, type Shape } from "../../core/shape";

/** A certificate of your own. */
export interface ContivTlsArgs {
  /** PEM, with any intermediates after it. */
  readonly certificate: Input<string>;
  /** PEM: an RSA key with no passphrase. */
  readonly key: Input<string>;
}

const tlsShape: Shape<ContivTlsArgs> = object({ certificate: input(certificateRule), key: input(privateKeyRule) });

export const adminPasswordRule = matching(
  /^(?=.*\S)[ -~]{8,72}$/,
  "is not a usable password. Give 8 to 72 printable ASCII characters.",
);

/** The web UI, and netmaster's API behind TLS and a login. */
export interface ContivApiProxyArgs {
  /**
   * Whether the proxy runs.
   * @default true
   */
  readonly enabled?: boolean;
  /** By default a self-signed certificate is made once. */
  readonly tls?: ContivTlsArgs;
  /** DNS names and addresses for that certificate, beside the control-plane nodes'. A change issues a new one. */
  readonly names?: string[];
  /** By default a random one is made. */
  readonly adminPassword?: Input<string>;
  /**
   * False leaves the logins admin/admin and ops/ops as they are.
   * @default true
   */
  readonly replaceDefaultPasswords?: boolean;
}

export const apiProxyShape: Shape<ContivApiProxyArgs> = object({
  enabled: flag.optional(),
  tls: tlsShape.optional(),
  names: z.array(hostAddress).optional(),
  adminPassword: input(adminPasswordRule).optional(),
  replaceDefaultPasswords: flag.optional(),
});
