import * as pulumi from "@pulumi/pulumi";
import * as random from "@pulumi/random";
import { parseAddress } from "../../core/addresses";
import { checksum } from "../../core/checksum";
import { textRule } from "../../core/fields";
import { certificateRule, certificatesIn, pemBlocks, privateKeyIn, privateKeyRule } from "../../core/pem";
import { whenKnown } from "../../core/resources/checked";
import type { StepArgs } from "../../core/resources/host";
import type { ContivTlsArgs } from "../args";
import { proxyKeyFault } from "../rules/api-proxy";
import { adminPasswordRule } from "../args/api-proxy";
import { scripts } from "./scripts";
import type { Context } from "./context";

export interface KeyPair {
  readonly certificate: pulumi.Output<string>;
  /** Secret. */
  readonly key: pulumi.Output<string>;
}

export interface Credentials {
  readonly authority: KeyPair;
  /** What the etcd proxies show to the members. */
  readonly etcdClient: KeyPair;
  readonly apiProxy?: KeyPair;
  /** Secret. Absent if the default is left. */
  readonly adminPassword?: pulumi.Output<string>;
}

/** Runs on the lead, and never again, whichever nodes come and go. */
function makeOnce({ leadHost, spec }: Context, name: string, { script, variables }: StepArgs): pulumi.Output<string[]> {
  const step = leadHost.stepOnce(name, {
    script,
    variables: { ...variables, install_packages: spec.installPackages },
    secretOutput: true,
    timeoutSeconds: 900,
  });
  return pulumi.secret(step.answer.apply(pemBlocks));
}

const pairAt = (blocks: pulumi.Output<string[]>, position: number): KeyPair => ({
  certificate: pulumi.unsecret(blocks.apply((all) => all[position] ?? "")),
  key: blocks.apply((all) => all[position + 1] ?? ""),
});

function generatedPair(context: Context, names: readonly string[], prepared: pulumi.Input<string>): KeyPair {
  const altNames = context.members.apply((members) => {
    const all = new Set(["localhost", "127.0.0.1", ...members.flatMap((member) => member.split("=")), ...names]);
    return [...all].map((name) => `${parseAddress(name) ? "IP" : "DNS"}:${name}`).join();
  });
  // Other names make another resource, and so a new certificate.
  const name = names.length === 0 ? "proxy-certificate" : `proxy-certificate-${checksum(names).slice(0, 8)}`;
  const variables = { ...context.paths, alt_names: altNames, prepared };
  return pairAt(makeOnce(context, name, { script: scripts.proxyCertificate, variables }), 0);
}

function suppliedPair({ parent }: Context, tls: ContivTlsArgs): KeyPair {
  const path = ["apiProxy", "tls"];
  const given = whenKnown(tls.certificate, certificateRule, [...path, "certificate"], parent);
  const certificate = pulumi.unsecret(pulumi.output(given).apply(certificatesIn));
  const key = pulumi.all([certificate, tls.key]).apply(([known, unchecked]) => {
    const rule = privateKeyRule.pipe(textRule((text) => proxyKeyFault(known, text)));
    return pulumi.output(whenKnown(pulumi.secret(unchecked), rule, [...path, "key"], parent));
  });
  return { certificate, key: pulumi.secret(key.apply(privateKeyIn)) };
}

function adminPassword({ name, parent, args }: Context): pulumi.Output<string> {
  const given = args.apiProxy?.adminPassword;
  if (given !== undefined) {
    return pulumi.secret(whenKnown(given, adminPasswordRule, ["apiProxy", "adminPassword"], parent));
  }
  return new random.RandomPassword(`${name}/admin-password`, { length: 32, special: false }, { parent }).result;
}

export function provideCredentials(context: Context, prepared: pulumi.Input<string>): Credentials {
  const blocks = makeOnce(context, "etcd-authority", { script: scripts.etcdAuthority, variables: { prepared } });
  const etcd = { authority: pairAt(blocks, 0), etcdClient: pairAt(blocks, 2) };
  const proxy = context.spec.apiProxy;
  if (!proxy) return etcd;
  const tls = context.args.apiProxy?.tls;
  return {
    ...etcd,
    apiProxy: tls ? suppliedPair(context, tls) : generatedPair(context, proxy.names, prepared),
    adminPassword: proxy.adminPassword === "default" ? undefined : adminPassword(context),
  };
}
