import type { Covers, Instance } from "./instance";

/** What the policies ask of every component. A violation is in words that follow the component's title. */
export interface Audit<Spec> {
  /** Whether an update waits until the network works. */
  verifies(spec: Spec): boolean;
  /** Undefined where this one gives no pod its first interface. */
  primaryNetwork?(spec: Spec): PrimaryNetwork | undefined;
  /** Whether Kubernetes' NetworkPolicies take effect through it. */
  readonly enforcesNetworkPolicies?: boolean;
  /** For a network whose traffic no enforcer can filter: why not, and what to do instead. */
  readonly beyondEnforcers?: string;
  /** What runs out as nodes are added. */
  supplies?(spec: Spec): Supply[];

  /** The images that it runs, by their keys in the arg `images`. */
  images?(spec: Spec): Readonly<Record<string, string>>;
  /** Matches the names that its software's service accounts tend to have, in a hand-written binding too. */
  readonly accounts?: RegExp;
  /** The release that it installs, if any. With this, `no-end-of-life` has the setting `oldest<title>`. */
  version?(spec: Spec): string | undefined;
  /** The violation, for software that is abandoned in every release. */
  readonly endOfLife?: string;

  /** A violation for each way in which pod traffic crosses the wire in clear. */
  clearTraffic?(component: Instance<Spec>, covers: Covers): string[];
  /** A violation for each group of BGP sessions that have no password. */
  openBgpSessions?(component: Instance<Spec>, covers: Covers): string[];
}

export interface PrimaryNetwork {
  /** The DaemonSet that installs it, whose provider tells the cluster. Without one, only its nodes can. */
  readonly agent?: string;
  /** It names no nodes, and runs on all of its cluster's. */
  readonly takesEveryNode?: boolean;
}

/** Something that each node takes one of. */
export interface Supply {
  readonly what: string;
  readonly used: number;
  readonly size: number;
  readonly cure: string;
}

/** The last of a violation's cures. */
export const makeException = "name it in this policy's exceptions";
