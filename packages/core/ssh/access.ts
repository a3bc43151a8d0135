import type { ShellValue } from "../scripts";

/** One SSH server and the credentials for it: a Command's `connection`, with every value known. */
export interface Endpoint {
  readonly host: string;
  readonly hostKey?: string;
  readonly port?: number;
  readonly user?: string;
  readonly privateKey?: string;
  readonly privateKeyPassword?: string;
  readonly password?: string;
  readonly agentSocketPath?: string;
  readonly dialErrorLimit?: number;
  readonly perDialTimeout?: number;
}

export interface Login extends Endpoint {
  readonly proxy?: Endpoint;
}

/** All that it takes to run a script on a host. */
export interface HostAccess {
  readonly login: Login;
  readonly sudoPassword?: string;
  readonly variables: Readonly<Record<string, ShellValue>>;
}
