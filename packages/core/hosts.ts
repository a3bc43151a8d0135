import type { Input } from "@pulumi/pulumi";
import { z } from "zod";
import { flag, hostAddress, integer, matching, nonEmptyText, port } from "./fields";
import { knownHostsRule } from "./pins";
import { overlay, withoutUndefined } from "./records";
import { input, inputRules, object, type Shape } from "./shape";
import { sudoPasswordRule } from "./sudo-password";

/** How to log in. With no key or password, the SSH agent is used. */
export interface SshLoginArgs {
  /**
   * A user other than root runs the steps through sudo.
   * @default "root"
   */
  readonly user?: Input<string>;
  /** @default 22 */
  readonly port?: Input<number>;
  /** The private key's contents, not its path. */
  readonly privateKey?: Input<string>;
  /** The passphrase of `privateKey`. */
  readonly privateKeyPassword?: Input<string>;
  /** The user's password. */
  readonly password?: Input<string>;
  /** @default the value of `SSH_AUTH_SOCK` */
  readonly agentSocketPath?: Input<string>;
  /**
   * Failed attempts before giving up; -1 never does.
   * @default 10
   */
  readonly dialErrorLimit?: Input<number>;
  /**
   * Seconds for each attempt.
   * @default 15
   */
  readonly perDialTimeout?: Input<number>;
}

const loginShape: Shape<SshLoginArgs> = object({
  user: input(matching(/^[\w.@\\$-]+$/, "is not a user name. Give the login name alone.")).optional(),
  port: input(port).optional(),
  privateKey: input(
    matching(/-----BEGIN [A-Z ]*PRIVATE KEY-----/, "is not a private key. Give the file's contents, not its path."),
  ).optional(),
  privateKeyPassword: input(z.string()).optional(),
  password: input(nonEmptyText).optional(),
  agentSocketPath: input(nonEmptyText).optional(),
  dialErrorLimit: input(integer(-1, 10_000)).optional(),
  perDialTimeout: input(integer(0, 3600)).optional(),
});

export const loginRules = inputRules(loginShape);

export const hostKeyRule = matching(
  /^\s*(ssh-(ed25519|rsa)|ecdsa-sha2-nistp\d+) AAAA[\w+/]+=*( .*)?\s*$/,
  "is not a host key. Give one line like `ssh-ed25519 AAAA…`: what ssh-keyscan prints, without the host's name.",
);

/** A bastion. It inherits the user and the credentials that it doesn't set. */
export interface SshProxyArgs extends SshLoginArgs {
  /** The bastion's address or DNS name. */
  readonly host: Input<string>;
  /** The bastion's public host key, in authorized_keys form. It overrides `ssh.knownHosts`. */
  readonly hostKey?: Input<string>;
}

const proxyShape: Shape<SshProxyArgs> = object({
  ...loginShape.fields,
  host: input(hostAddress),
  hostKey: input(hostKeyRule).optional(),
});

/** How to reach hosts over SSH. A node's `ssh` overrides the component's, key by key. */
export interface SshArgs extends SshLoginArgs {
  /** A bastion to go through. */
  readonly proxy?: SshProxyArgs;
  /** What sudo asks `user` for. It is tried once, and only if sudo asks. Without it, sudo must not ask. */
  readonly sudoPassword?: Input<string>;
  /**
   * The contents of a known_hosts file, not its path. It pins every node and bastion that has no `hostKey`, and one that
   * it lacks is an error.
   */
  readonly knownHosts?: Input<string>;
}

export const sshShape: Shape<SshArgs> = object({
  ...loginShape.fields,
  proxy: proxyShape.optional(),
  sudoPassword: input(sudoPasswordRule).optional(),
  knownHosts: input(knownHostsRule).optional(),
});

/** All about a machine but its address, for nodes that may do without SSH. */
export interface HostOptions {
  /** The host's public key, in authorized_keys form. It overrides `ssh.knownHosts`. With neither, the host's identity is not checked. */
  readonly hostKey?: Input<string>;
  /** Overrides the component's `ssh`, key by key. */
  readonly ssh?: SshArgs;
  /** A new value means a rebuilt machine: every step runs again. */
  readonly instanceId?: Input<string>;
  /**
   * Never dial this host: the others go on, and after one `up` it can be removed. Unset, it catches up.
   * @default false
   */
  readonly offline?: boolean;
}

export const hostOptionsShape: Shape<HostOptions> = object({
  hostKey: input(hostKeyRule).optional(),
  ssh: sshShape.optional(),
  instanceId: input(z.string()).optional(),
  offline: flag.optional(),
});

/** A machine that is set up over SSH. */
export interface HostArgs extends HostOptions {
  /** The address or DNS name to log in to. */
  readonly host: Input<string>;
}

export const hostShape: Shape<HostArgs> = object({ host: input(hostAddress), ...hostOptionsShape.fields });

export const mergeSsh = (shared: SshArgs | undefined, own: SshArgs | undefined): SshArgs =>
  overlay(withoutUndefined(shared ?? {}), own);

/** A login, told without its values. */
export interface LoginFacts {
  readonly hostKeyPinned: boolean;
  readonly passwordLogin: boolean;
}

/** What a spec says of a host: plain, and free of anything unknown or secret. */
export interface HostFacts extends LoginFacts {
  readonly offline: boolean;
  readonly proxy?: LoginFacts;
}

export function hostFacts(node: HostOptions, shared: SshArgs | undefined): HostFacts {
  const { password, proxy, knownHosts } = mergeSsh(shared, node.ssh);
  return {
    hostKeyPinned: (node.hostKey ?? knownHosts) !== undefined,
    passwordLogin: password !== undefined,
    offline: node.offline ?? false,
    ...(proxy && {
      proxy: {
        hostKeyPinned: (proxy.hostKey ?? knownHosts) !== undefined,
        passwordLogin: (proxy.password ?? password) !== undefined,
      },
    }),
  };
}
