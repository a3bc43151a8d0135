// How Ansible reaches hosts, as `host` and `ssh`. Credentials are never read.
import type { SshArgs } from "../hosts";
import type { Context } from "./context";
import type { Host } from "./inventory";
import type { Draft, Setting } from "./setting";
import { Variables } from "./variables";

interface Login {
  readonly user: Setting;
  readonly port: Setting;
  readonly proxy: Setting<object>;
}

export interface Logins {
  readonly shared: Draft<SshArgs>;
  readonly of: (host: Host) => { host: Setting; ssh: Draft<SshArgs> };
}

const either = (vars: Variables, name: string): Setting =>
  vars.optional(`ansible_ssh_${name}`).or(vars.optional(`ansible_${name}`));

export const addressOf = (vars: Variables, host: Host): Setting => either(vars, "host").or(host.name);

function jumpHost(vars: Variables): Setting<object> {
  const options = vars.optional("ansible_ssh_common_args");
  return options.map((text) => {
    const [, user, host, port] =
      /^(?:-J ?|-o ?['"]?ProxyJump[= ])(?:([\w.-]+)@)?([\w.-]+)(?::(\d+))?['"]?$/i.exec(text) ?? [];
    if (host === undefined) options.leaveOut("only a lone -J or ProxyJump is read. A bastion goes into ssh.proxy.");
    return host === undefined ? undefined : { host, user, port };
  });
}

/** Kubespray goes through the host called bastion. */
export function bastionOf({ inventory, journal }: Context): object | undefined {
  const bastion = [...inventory.hosts, ...(inventory.beyondLimit ?? [])].find(({ name }) => name === "bastion");
  if (!bastion) return undefined;
  const vars = Variables.of(bastion, journal);
  return { host: addressOf(vars, bastion), user: either(vars, "user"), port: either(vars, "port") };
}

function leaveCredentials(vars: Variables, key: string): void {
  const command = (arg: string) => `\`pulumi config set --secret --path ${key}.ssh.${arg}\``;
  for (const name of ["ansible_password", "ansible_ssh_pass", "ansible_ssh_password"]) {
    vars.leaveOut(name, `is a secret. Store it with ${command("password")}.`);
  }
  for (const name of ["ansible_private_key_file", "ansible_ssh_private_key_file", "ansible_private_key"]) {
    vars.leaveOut(name, `keys are not read. Add it to the SSH agent, or pipe it into ${command("privateKey")}.`);
  }
  for (const name of ["ansible_become_password", "ansible_become_pass", "ansible_sudo_pass", "ansible_sudo_password"]) {
    vars.leaveOut(name, `is a secret. Store it with ${command("sudoPassword")}, or under nodes.NAME.ssh for one host.`);
  }
}

/** @param key The component's config key, for the notes. */
export function loginsOf(hosts: readonly Host[], key: string, context: Context, bastion?: object): Logins {
  const { journal } = context;
  const loginOf = (host: Host): Login => {
    const vars = Variables.of(host, journal);
    return { user: either(vars, "user"), port: either(vars, "port").unless("22"), proxy: jumpHost(vars).or(bastion) };
  };
  const logins = hosts.map(loginOf);
  const isShared = (arg: keyof Login) => new Set(logins.map((login) => JSON.stringify(login[arg].value))).size === 1;
  const sharedArgs = (["user", "port", "proxy"] as const).filter(isShared);
  const part = (login: Login | undefined, shared: boolean) =>
    Object.fromEntries(
      Object.entries(login ?? {}).filter(([arg]) => sharedArgs.some((name) => name === arg) === shared),
    );

  leaveCredentials(new Variables(hosts, journal), key);
  if (logins.some(({ user }) => !user.isSet)) {
    journal.notes.add(`${key}: hosts with no ansible_user are logged in to as root. ~/.ssh/config is not read.`);
  }
  if (hosts.length > 0) {
    const command = `pulumi config set --path ${key}.ssh.knownHosts < ~/.ssh/known_hosts`;
    journal.notes.add(
      `${key}: known_hosts is not read, so no host's identity is checked until you run \`${command}\`.`,
    );
  }
  return {
    shared: part(logins[0], true),
    of: (host) => ({ host: addressOf(Variables.of(host, journal), host), ssh: part(loginOf(host), false) }),
  };
}
