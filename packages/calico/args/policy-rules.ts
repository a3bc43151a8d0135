import { z } from "zod";
import { parseAddress } from "../../core/addresses";
import { cidr, dnsSubdomain, matching, textRule } from "../../core/fields";
import { labelKey } from "../../core/manifests/labels";
import { object, record, type Shape } from "../../core/shape";
import { isPort, notAPort, notAProtocol, parseProtocol } from "../rules/upstream/policy-fields";
import { icmpCode, icmpType, ipVersion } from "../rules/upstream/policy-rule";
import { anySelector, selector, selectorRule } from "../rules/upstream/selector";

/** What a rule does with a packet. `log` goes on to the next rule, and `pass` to the next tier. */
export const CalicoRuleAction = { Allow: "allow", Deny: "deny", Log: "log", Pass: "pass" } as const;
export type CalicoRuleAction = (typeof CalicoRuleAction)[keyof typeof CalicoRuleAction];

/** Pods by their service account. With both keys, an account must match both. */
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

/** The endpoints of a Kubernetes Service. Calico ignores this with etcd. */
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

/** One end of a connection. It must match every key that is set. */
export interface CalicoEntityArgs {
  /** Networks or addresses. All of one rule must be of one family. */
  readonly nets?: string[];
  /** Networks or addresses that it is not in. */
  readonly notNets?: string[];
  /** Pods, host endpoints and network sets, as a Calico selector: `role == 'web'`. */
  readonly selector?: string;
  /** A selector that it does not match. */
  readonly notSelector?: string;
  /**
   * The namespaces in which the selectors look. `global()` stands for what is in none, such as a global network set.
   * @default the policy's namespace; everywhere for a global policy
   */
  readonly namespaceSelector?: string;
  /** Numbers, ranges and the names of containers' ports, all as text: `["443", "8000:8080", "metrics"]`. */
  readonly ports?: string[];
  /** Ports that it does not use. */
  readonly notPorts?: string[];
  /** Pods by their service account. */
  readonly serviceAccounts?: CalicoServiceAccountsArgs;
  /** A Service, in place of the other keys: the source of an ingress rule, or the destination of an egress rule. */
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
  /** Its type, such as 8 for an echo request in IPv4. */
  readonly type: number;
  /**
   * Its code.
   * @default any
   */
  readonly code?: number;
}

const icmpShape: Shape<CalicoIcmpArgs> = object({ type: icmpType, code: icmpCode.optional() });

/** The path of an HTTP request. Set one key. */
export interface CalicoHttpPathArgs {
  /** The whole path. */
  readonly exact?: string;
  /** Its start. */
  readonly prefix?: string;
}

const path = matching(/^\/[^?# ]*$/, "is not a path. Start it with /, and leave out spaces, ? and #.");
const httpPathShape: Shape<CalicoHttpPathArgs> = object({ exact: path.optional(), prefix: path.optional() });

/** HTTP requests. Only Calico's application layer policy, which this component does not install, looks at these. */
export interface CalicoHttpArgs {
  /** Any of these methods, such as `GET`. */
  readonly methods?: string[];
  /** Any of these paths. */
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
  /** "tcp", "udp", "icmp", "icmpv6", "sctp", "udplite", or a number as text. Numbered ports and `icmp` need it. */
  readonly protocol?: string;
  /** A protocol that the packet is not of. */
  readonly notProtocol?: string;
  /**
   * 4 or 6.
   * @default both
   */
  readonly ipVersion?: number;
  /** A kind of ICMP message. */
  readonly icmp?: CalicoIcmpArgs;
  /** A kind of ICMP message that the packet is not. */
  readonly notIcmp?: CalicoIcmpArgs;
  /** Where the connection comes from. */
  readonly source?: CalicoEntityArgs;
  /** Where it goes. */
  readonly destination?: CalicoEntityArgs;
  /** The requests that an ingress rule allows. */
  readonly http?: CalicoHttpArgs;
  /** Notes, which Felix writes as comments beside the rule in the firewall. */
  readonly annotations?: Record<string, string>;
}

const protocol = textRule((text) => (parseProtocol(text) === undefined ? notAProtocol : undefined));
const annotationKey = textRule((text) => labelKey.safeParse(text.toLowerCase()).error?.issues[0]?.message);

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
  annotations: record(annotationKey, z.string()).optional(),
});
