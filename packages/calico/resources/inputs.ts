// The args that other resources may produce, each checked by its rule once it is known.
import * as pulumi from "@pulumi/pulumi";
import type { z } from "zod";
import { hostAddress, ipAddress } from "../../core/fields";
import { certificatesIn, privateKeyIn } from "../../core/pem";
import { mapRecord } from "../../core/records";
import type { Path } from "../../core/report";
import { whenKnown } from "../../core/resources/checked";
import { checkLater } from "../../core/resources/component";
import { isPending, valueAt } from "../../core/shape";
import { identityFault } from "../rules/certificates";
import { routerAddressRule } from "../rules/bgp";
import { apiServerFault, etcdSchemeFault } from "../rules/install";
import { etcdEndpoint, etcdPemRules } from "../args/etcd";
import { typhaPemRules } from "../args/typha";
import type { Context } from "./context";

type Fault = (text: string) => string | undefined;

/** The text at `path` in the args, if there is any. */
export function inputAt(
  context: Context,
  path: Path,
  rule: z.ZodType,
  faultOf?: Fault,
): pulumi.Input<string> | undefined {
  const value = valueAt(context.args, path) as pulumi.Input<string> | undefined;
  if (value === undefined || !isPending(value)) return value;
  const whole = rule.superRefine((text, refinement) => {
    const message = faultOf?.(String(text));
    if (message) refinement.addIssue({ code: "custom", message });
  });
  return whenKnown(value, whole, path, context.parent);
}

export const routerAddress = (context: Context, peer: Path) =>
  inputAt(context, [...peer, "address"], ipAddress(), (text) => routerAddressRule(context.spec)(text));

export const apiServerHost = (context: Context) =>
  inputAt(context, ["apiServer", "host"], hostAddress, (text) => apiServerFault(text, context.spec));

/** The PEM files under `path`, each cut down to its own kind of block. They are secret, as keys are among them. */
function pemFiles<Key extends string>(
  context: Context,
  path: Path,
  rules: Record<Key, z.ZodType>,
  identities: readonly [cert: NoInfer<Key>, key: NoInfer<Key>, commonName?: string][],
): pulumi.Output<Record<Key, string>> {
  const given = pulumi.secret(
    mapRecord<z.ZodType, pulumi.Input<string>>(rules, (rule, key) => inputAt(context, [...path, key], rule) ?? ""),
  );
  return checkLater(context, given, (texts, report) => {
    const files = mapRecord(
      texts,
      (text, key) => `${/key$/i.test(key) ? privateKeyIn(text) : certificatesIn(text)}\n`,
    ) as Record<Key, string>;
    for (const [cert, key, commonName] of identities) {
      const fault = identityFault(files[cert], files[key], commonName);
      if (fault) report.problem([...path, cert], fault);
    }
    return files;
  });
}

export type TyphaFiles = Record<keyof typeof typhaPemRules, string>;

export const typhaPem = (context: Context): pulumi.Output<TyphaFiles> =>
  pemFiles(context, ["typha", "tls", "pem"], typhaPemRules, [
    ["serverCert", "serverKey", context.spec.typha?.tls?.serverName],
    ["clientCert", "clientKey", context.spec.typha?.tls?.clientName],
  ]);

export interface EtcdAccess {
  /** Joined with commas. */
  readonly endpoints: pulumi.Output<string>;
  readonly pem?: pulumi.Output<Record<keyof typeof etcdPemRules, string>>;
}

export function etcdAccess(context: Context): EtcdAccess | undefined {
  const { etcd } = context.args;
  if (!etcd) return undefined;
  const endpoints = etcd.endpoints.map((_, position) =>
    inputAt(context, ["etcd", "endpoints", position], etcdEndpoint, (text) => etcdSchemeFault(text, context.spec)),
  );
  return {
    endpoints: pulumi.all(endpoints).apply((known) => known.join(",")),
    pem: etcd.pem && pemFiles(context, ["etcd", "pem"], etcdPemRules, [["cert", "key"]]),
  };
}
