import type { types } from "@pulumi/command";
import * as pulumi from "@pulumi/pulumi";
import { hostAddress } from "../fields";
import { type HostArgs, hostKeyRule, loginRules, mergeSsh, type SshArgs, type SshLoginArgs } from "../hosts";
import { withoutUndefined } from "../records";
import type { Path } from "../report";
import { whenKnown } from "./checked";

const rules = { ...loginRules, host: hostAddress, hostKey: hostKeyRule };

function checkedLogin<Login extends SshLoginArgs>(login: Login, path: Path, resource: pulumi.Resource): Login {
  const fields = Object.entries(withoutUndefined(login)).map(([key, value]: [string, unknown]) => [
    key,
    whenKnown(value, rules[key as keyof typeof rules], [...path, key], resource),
  ]);
  return Object.fromEntries(fields) as Login;
}

/** A node's connection, with each value checked once it is known. The Command SDK marks the whole of it secret. */
export function connectionTo(
  node: string,
  { host, hostKey, ssh }: HostArgs,
  shared: SshArgs | undefined,
  resource: pulumi.Resource,
): types.input.remote.ConnectionArgs {
  const path = ["nodes", node];
  const { proxy, ...login } = mergeSsh(shared, ssh);
  const direct = {
    ...checkedLogin(login, [...path, "ssh"], resource),
    ...checkedLogin<SshLoginArgs & Pick<HostArgs, "host" | "hostKey">>({ host, hostKey }, path, resource),
  };
  if (!proxy) return direct;
  const { host: target, hostKey: targetKey, port, ...inherited } = direct;
  return { ...direct, proxy: { ...inherited, ...checkedLogin(proxy, [...path, "ssh", "proxy"], resource) } };
}
