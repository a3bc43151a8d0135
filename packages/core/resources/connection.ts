import type { types } from "@pulumi/command";
import * as pulumi from "@pulumi/pulumi";
import { hostAddress } from "../fields";
import { isPlain, type Pinning, pinningsOf } from "../host-rules";
import { type HostArgs, hostKeyRule, loginRules, mergeSsh, type SshArgs, type SshLoginArgs } from "../hosts";
import { knownHostsRule, pinOf } from "../pins";
import { withoutUndefined } from "../records";
import { formatFinding, formatPath, type Path } from "../report";
import { sudoPasswordRule } from "../sudo-password";
import { plainError, whenKnown } from "./checked";

const rules = { ...loginRules, host: hostAddress, hostKey: hostKeyRule };

function checkedLogin<Login extends SshLoginArgs>(login: Login, path: Path, resource: pulumi.Resource): Login {
  const fields = Object.entries(withoutUndefined(login)).map(([key, value]: [string, unknown]) => [
    key,
    whenKnown(value, rules[key as keyof typeof rules], [...path, key], resource),
  ]);
  return Object.fromEntries(fields) as Login;
}

/** Only the chosen key goes into the connection, so that the file's other lines can change nothing. */
function pinned<Login extends Pinning["server"]>(
  login: Login,
  pinning: Pinning | undefined,
  file: Path,
  resource: pulumi.Resource,
): Login {
  if (!pinning) return login;
  if (isPlain(pinning)) return { ...login, hostKey: pinOf(pinning.knownHosts, pinning.server).hostKey };
  const server = pulumi.output({ host: login.host, port: login.port, hostKey: login.hostKey });
  const knownHosts = whenKnown(pinning.knownHosts, knownHostsRule, file, resource);
  const hostKey = pulumi.all([knownHosts, server]).apply(async ([text, known]) => {
    const pin = pinOf(text, known, await pulumi.isSecret(server));
    const path = formatPath(pinning.path);
    if (pin.problem) throw plainError(formatFinding({ path, message: pin.problem }), resource);
    if (pin.warning) await pulumi.log.warn(formatFinding({ path, message: pin.warning }), resource);
    return pin.hostKey;
  });
  return { ...login, hostKey };
}

/** Where the user wrote a key of `ssh`. */
const pathOf = (key: keyof SshArgs, node: string, own: SshArgs | undefined): Path =>
  own?.[key] === undefined ? ["ssh", key] : ["nodes", node, "ssh", key];

/** A secret, however it was given. */
export function sudoPasswordOf(
  node: string,
  { ssh }: HostArgs,
  shared: SshArgs | undefined,
  resource: pulumi.Resource,
): pulumi.Output<string> | undefined {
  const { sudoPassword } = mergeSsh(shared, ssh);
  if (sudoPassword === undefined) return undefined;
  return pulumi.secret(whenKnown(sudoPassword, sudoPasswordRule, pathOf("sudoPassword", node, ssh), resource));
}

/** A node's connection, with each value checked once it is known. The Command SDK marks the whole of it secret. */
export function connectionTo(
  node: string,
  args: HostArgs,
  shared: SshArgs | undefined,
  resource: pulumi.Resource,
): types.input.remote.ConnectionArgs {
  const { host, hostKey, ssh } = args;
  const path = ["nodes", node];
  const { proxy, sudoPassword, knownHosts, ...login } = mergeSsh(shared, ssh);
  const [pinnings, file] = [pinningsOf(node, args, shared), pathOf("knownHosts", node, ssh)];
  const direct = {
    ...checkedLogin(login, [...path, "ssh"], resource),
    ...checkedLogin<SshLoginArgs & Pick<HostArgs, "host" | "hostKey">>({ host, hostKey }, path, resource),
  };
  const connection = pinned(direct, pinnings.node, file, resource);
  if (!proxy) return connection;
  const { host: target, hostKey: targetKey, port, ...inherited } = direct;
  const bastion = { ...inherited, ...checkedLogin(proxy, [...path, "ssh", "proxy"], resource) };
  return { ...connection, proxy: pinned(bastion, pinnings.proxy, file, resource) };
}
