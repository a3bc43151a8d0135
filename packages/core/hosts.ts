import type { Input } from "@pulumi/pulumi";
import { z } from "zod";
import { flag, hostAddress, integer, matching, nonEmptyText, port } from "./fields";
import { knownHostsRule } from "./pins";
import { overlay, withoutUndefined } from "./records";
import { input, inputRules, object, type Shape } from "./shape";
import { sudoPasswordRule } from "./sudo-password";

/** The settings of an SSH login. If you set neither a private key nor a password, the SSH agent is used. */
export interface SshLoginArgs {
  /**
   * The user to log in as. A user other than root must be allowed to use sudo.
   * @default "root"
   */
  readonly user?: Input<string>;
  /**
   * The SSH server's TCP port.
   * @default 22
   */
  readonly port?: Input<number>;
  /** The contents of the private key file, not its path. */
  readonly privateKey?: Input<string>;
  /** The passphrase of `privateKey`. */
  readonly privateKeyPassword?: Input<string>;
  /** The user's SSH password. For sudo's password, use `sudoPassword`. */
  readonly password?: Input<string>;
  /**
   * The path of the SSH agent's socket.
   * @default the value of `SSH_AUTH_SOCK`
   */
  readonly agentSocketPath?: Input<string>;
  /**
   * How many connection attempts may fail before Pulumi gives up. -1 means no limit.
   * @default 10
   */
  readonly dialErrorLimit?: Input<number>;
  /**
   * The timeout of each connection attempt, in seconds.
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

/** A bastion, or jump host. Login settings that you leave out are taken from the node, except for `port`. */
export interface SshProxyArgs extends SshLoginArgs {
  /** The bastion's IP address or DNS name. */
  readonly host: Input<string>;
  /** The bastion's public host key, such as `ssh-ed25519 AAAA…`. It overrides `ssh.knownHosts`. */
  readonly hostKey?: Input<string>;
}

const proxyShape: Shape<SshProxyArgs> = object({
  ...loginShape.fields,
  host: input(hostAddress),
  hostKey: input(hostKeyRule).optional(),
});

/** How to reach hosts over SSH. Each setting in a node's `ssh` overrides the same setting in the component's `ssh`. */
export interface SshArgs extends SshLoginArgs {
  /** A bastion through which to connect. */
  readonly proxy?: SshProxyArgs;
  /**
   * The password that sudo asks `user` for. It is tried once, and only if sudo asks. If you leave it unset, sudo must
   * work without a password.
   */
  readonly sudoPassword?: Input<string>;
  /**
   * The contents of a known_hosts file, not its path. Every node and bastion without a `hostKey` is checked against
   * this file, and must be listed in it.
   */
  readonly knownHosts?: Input<string>;
}

export const sshShape: Shape<SshArgs> = object({
  ...loginShape.fields,
  proxy: proxyShape.optional(),
  sudoPassword: input(sudoPasswordRule).optional(),
  knownHosts: input(knownHostsRule).optional(),
});

/** The settings of a machine other than its address. Components whose nodes do not always need SSH use them too. */
export interface HostOptions {
  /**
   * The host's public SSH key, such as `ssh-ed25519 AAAA…`. It overrides `ssh.knownHosts`. If you set neither, the
   * host's identity is not checked.
   */
  readonly hostKey?: Input<string>;
  /** SSH settings for this host. Each one overrides the same setting in the component's `ssh`. */
  readonly ssh?: SshArgs;
  /**
   * Any text that identifies this installation of the machine, such as a cloud server's id. When the value changes, the
   * next `up` sets the host up again.
   */
  readonly instanceId?: Input<string>;
  /**
   * Skips this host while it is down: Pulumi does not log in to it, and still updates the other hosts. When you unset
   * this, the next `up` brings the host up to date. To remove a dead machine, run one `up` with this set first.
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
  /** The IP address or DNS name to log in to over SSH. */
  readonly host: Input<string>;
}

export const hostShape: Shape<HostArgs> = object({ host: input(hostAddress), ...hostOptionsShape.fields });

export const mergeSsh = (shared: SshArgs | undefined, own: SshArgs | undefined): SshArgs =>
  overlay(withoutUndefined(shared ?? {}), own);

/** Whether a login checks the host key and uses a password, without the values themselves. */
export interface LoginFacts {
  readonly hostKeyPinned: boolean;
  readonly passwordLogin: boolean;
}

/** What a spec records about a host. It holds no unknown or secret value. */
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
