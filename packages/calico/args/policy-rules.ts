import { z } from "zod";
import { parseAddress } from "../../core/addresses";
import { cidr, dnsSubdomain, matching, textRule } from "../../core/fields";
import { annotationsShape } from "../../core/manifests/labels";
import { object, type Shape } from "../../core/shape";
import { isPort, notAPort, notAProtocol, parseProtocol } from "../rules/upstream/policy-fields";
import { icmpCode, icmpType, ipVersion } from "../rules/upstream/policy-rule";
import { anySelector, selector, selectorRule } from "../rules/upstream/selector";

/** What a rule does with a packet. `log` goes on to the next rule, and `pass` to the next tier. */
export const CalicoRuleAction = { Allow: "allow", Deny: "deny", Log: "log", Pass: "pass" } as const;
export type CalicoRuleAction = (typeof CalicoRuleAction)[keyof typeof CalicoRuleAction];

/** Matches pods by their service account. If both keys are set, an account must match both. */
export interface CalicoServiceAccountsArgs {
  /** The accounts' names. */
  readonly names?: string[];
  /** A Calico selector for the accounts' labels. */
  readonly selector?: string;
}

const serviceAccountsShape: Shape<CalicoServiceAccountsArgs> = object({
  names: z.array(z.string()).optional(),
  selector: anySelector.optional(),
});

/** Matches the endpoints of a Kubernetes Service. Calico ignores this match with the etcd datastore. */
export interface CalicoServiceArgs {
  /** The Service's name. */
  readonly name: string;
  /**
   * The Service's namespace. A global policy must give it.
   * @default the policy's
   */
  readonly namespace?: string;
}

const serviceShape: Shape<CalicoServiceArgs> = object({ name: dnsSubdomain, namespace: dnsSubdomain.optional() });

/** The source or the destination of a connection. It must match every key that is set. */
export interface CalicoEntityArgs {
  /** Match these networks or addresses. One rule cannot mix IPv4 and IPv6. */
  readonly nets?: string[];
  /** Exclude these networks or addresses. */
  readonly notNets?: string[];
  /** Match the pods, host endpoints and network sets that this Calico selector picks, such as `role == 'web'`. */
  readonly selector?: string;
  /** Exclude whatever this Calico selector picks. */
  readonly notSelector?: string;
  /**
   * The namespaces in which the other selectors look. Use `global()` for objects that have no namespace, such as a
   * global network set.
   * @default the policy's namespace; everywhere for a global policy
   */
  readonly namespaceSelector?: string;
  /**
   * Match these ports. Give numbers, ranges and named container ports as strings: `["443", "8000:8080", "metrics"]`.
   */
  readonly ports?: string[];
  /** Exclude these ports. */
  readonly notPorts?: string[];
  /** Match pods by their service account. */
  readonly serviceAccounts?: CalicoServiceAccountsArgs;
  /**
   * Match a Service's endpoints. Use it instead of the other keys, as the source of an ingress rule or the destination
   * of an egress rule.
   */
  readonly services?: CalicoServiceArgs;
}

const network = textRule((text) => (parseAddress(text) ? undefined : cidr().safeParse(text).error?.issues[0]?.message));

const portName = /^(?=.{1,15}$)(?=.*[a-z])[a-z0-9]+(-[a-z0-9]+)*$/;
const port = textRule((text) => (isPort(text, portName) ? undefined : notAPort));

const namespaceSelector = selectorRule((text) =>
  text.includes("global(") && !/^\s*global\(\s*\)\s*$/.test(text)
    ? "has global() among other terms. Give it a rule of its own."
    : undefined,
);

const entityShape: Shape<CalicoEntityArgs> = object({
  nets: z.array(network).optional(),
  notNets: z.array(network).optional(),
  selector: selector.optional(),
  notSelector: anySelector.optional(),
  namespaceSelector: namespaceSelector.optional(),
  ports: z.array(port).optional(),
  notPorts: z.array(port).optional(),
  serviceAccounts: serviceAccountsShape.optional(),
  services: serviceShape.optional(),
});

/** A kind of ICMP message. */
export interface CalicoIcmpArgs {
  /** The ICMP type, such as 8 for an echo request in IPv4. */
  readonly type: number;
  /**
   * The ICMP code.
   * @default any
   */
  readonly code?: number;
}

const icmpShape: Shape<CalicoIcmpArgs> = object({ type: icmpType, code: icmpCode.optional() });

/** The path of an HTTP request. Set one key. */
export interface CalicoHttpPathArgs {
  /** Match exactly this path. */
  readonly exact?: string;
  /** Match the paths that start with this text. */
  readonly prefix?: string;
}

const path = matching(/^\/[^?# ]*$/, "is not a path. Start it with /, and leave out spaces, ? and #.");
const httpPathShape: Shape<CalicoHttpPathArgs> = object({ exact: path.optional(), prefix: path.optional() });

/**
 * Matches HTTP requests. It takes effect only with Calico's application layer policy, which this component does not
 * install.
 */
export interface CalicoHttpArgs {
  /** Match any of these methods, such as `GET`. */
  readonly methods?: string[];
  /** Match any of these paths. */
  readonly paths?: CalicoHttpPathArgs[];
}

const httpShape: Shape<CalicoHttpArgs> = object({
  methods: z.array(z.string()).optional(),
  paths: z.array(httpPathShape).optional(),
});

/**
 * A rule of a policy. A packet must match every key that is set.
 *
 * @example
 * { action: "allow", protocol: "tcp", source: { selector: "role == 'web'" }, destination: { ports: ["5432"] } }
 */
export interface CalicoRuleArgs {
  /** What happens to a packet that matches. */
  readonly action: CalicoRuleAction;
  /**
   * Match this protocol: "tcp", "udp", "icmp", "icmpv6", "sctp", "udplite", or a number as a string. It is required
   * with numbered ports and with `icmp`.
   */
  readonly protocol?: string;
  /** Exclude this protocol. */
  readonly notProtocol?: string;
  /**
   * Match only this IP version: 4 or 6.
   * @default both
   */
  readonly ipVersion?: number;
  /** Match this kind of ICMP message. */
  readonly icmp?: CalicoIcmpArgs;
  /** Exclude this kind of ICMP message. */
  readonly notIcmp?: CalicoIcmpArgs;
  /** Where the connection comes from. */
  readonly source?: CalicoEntityArgs;
  /** Where the connection goes. */
  readonly destination?: CalicoEntityArgs;
  /** The HTTP requests that an ingress rule allows. */
  readonly http?: CalicoHttpArgs;
  /** Notes, which Felix writes as comments beside the rule in the firewall. */
  readonly annotations?: Record<string, string>;
}

const protocol = textRule((text) => (parseProtocol(text) === undefined ? notAProtocol : undefined));

export const ruleShape: Shape<CalicoRuleArgs> = object({
  action: z.enum(CalicoRuleAction),
  protocol: protocol.optional(),
  notProtocol: protocol.optional(),
  ipVersion: ipVersion.optional(),
  icmp: icmpShape.optional(),
  notIcmp: icmpShape.optional(),
  source: entityShape.optional(),
  destination: entityShape.optional(),
  http: httpShape.optional(),
  annotations: annotationsShape.optional(),
});
