import type { Input } from "@pulumi/pulumi";
import { z } from "zod";
import { flag, hostAddress, matching } from "../../core/fields";
import { certificateRule, privateKeyRule } from "../../core/pem";
import { input, object, type Shape } from "../../core/shape";

/** Your own certificate for the API proxy. */
export interface ContivTlsArgs {
  /** The certificate as PEM text, followed by any intermediate certificates. */
  readonly certificate: Input<string>;
  /** The private key as PEM text. It must be an RSA key with no passphrase. */
  readonly key: Input<string>;
}

const tlsShape: Shape<ContivTlsArgs> = object({ certificate: input(certificateRule), key: input(privateKeyRule) });

export const adminPasswordRule = matching(
  /^(?=.*\S)[ -~]{8,72}$/,
  "is not a usable password. Give 8 to 72 printable ASCII characters.",
);

/** The API proxy, which serves Contiv's web UI and netmaster's API behind TLS and a login. */
export interface ContivApiProxyArgs {
  /**
   * Whether the proxy runs.
   * @default true
   */
  readonly enabled?: boolean;
  /** Your own certificate and key. Without them, a self-signed certificate is generated once. */
  readonly tls?: ContivTlsArgs;
  /**
   * More DNS names and addresses for the generated certificate, which also covers the control-plane nodes. Changing the
   * list issues a new certificate.
   */
  readonly names?: string[];
  /** The password of the user `admin`. Without it, a random password is generated. */
  readonly adminPassword?: Input<string>;
  /**
   * Whether to change admin's password and disable the user ops. With false, the logins admin/admin and ops/ops stay.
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
