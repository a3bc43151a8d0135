// Random policies. Most values are legal, so that it is their combinations that the rules must judge.
import * as fc from "fast-check";
import type { CalicoPolicyArgs, CalicoRuleArgs } from "../../../packages/calico/args";

const mostly = <Value>(good: Value[], bad: Value[] = []) =>
  fc.constantFrom(...Array.from({ length: 6 }, () => good).flat(), ...bad);

/** Each field in one of `rarity` samples. */
export const sparse = (fields: Record<string, fc.Arbitrary<unknown>>, rarity: number) =>
  fc
    .tuple(
      ...Object.entries(fields).map(([name, value]) =>
        fc
          .tuple(fc.noBias(fc.nat(rarity - 1)), value)
          .map(([draw, drawn]) => (draw === 0 ? [[name, drawn] as const] : [])),
      ),
    )
    .map((entries) => Object.fromEntries(entries.flat()));

const few = <Item>(item: fc.Arbitrary<Item>) => fc.array(item, { maxLength: 2 });

const selector = mostly(
  ["", "all()", "role == 'db'", "!has(a) || b in {'x',}"],
  ["global()", "global( )", "!global()", "role = db"],
);
const nets = few(mostly(["10.0.0.0/8", "192.0.2.1", "0.0.0.0/0", "fd00::/8", "::/0"], ["10.0.0.1/8", "office"]));
const ports = few(mostly(["53", "080", "1:65535", "http"], ["0", "65536", "9:8", "80-90", "HTTP", "a--b"]));
const protocol = mostly(
  ["tcp", "TCP", "udp", "sctp", "udplite", "icmp", "icmpv6", "6", "1", "47"],
  ["0", "256", "gre"],
);
const icmp = fc.record({ type: mostly([0, 8, 254], [255]), code: mostly([0, 255], [256]) }, { requiredKeys: ["type"] });

const entity = sparse(
  {
    nets,
    notNets: nets,
    selector,
    notSelector: selector,
    namespaceSelector: selector,
    ports,
    notPorts: ports,
    serviceAccounts: sparse({ names: few(mostly(["web", "Web"])), selector }, 2),
    services: fc.record({ name: mostly(["db"], ["DB"]), namespace: mostly(["shop"]) }, { requiredKeys: ["name"] }),
  },
  5,
);

const path = mostly(["/", "/a/b"], ["a", "/a?b"]);
const http = sparse({ methods: few(mostly(["GET", "PUT"])), paths: few(sparse({ exact: path, prefix: path }, 2)) }, 2);
const annotations = mostly<Record<string, string>>([{ "Example.com/Why": "a b" }], [{ "a b": "c" }]);

const rule = fc
  .tuple(
    mostly(["allow", "allow", "deny", "log", "pass"]),
    sparse({ protocol, source: entity, destination: entity }, 2),
    sparse({ notProtocol: protocol, ipVersion: mostly([4, 6], [5]), icmp, notIcmp: icmp, http, annotations }, 10),
  )
  .map(([action, common, rare]) => ({ action, ...common, ...rare }) as CalicoRuleArgs);

export const anyPolicy: fc.Arbitrary<CalicoPolicyArgs> = fc
  .tuple(
    sparse({ ingress: few(rule), egress: few(rule), selector, namespace: mostly(["shop"]) }, 2),
    sparse(
      {
        objectName: mostly(["db", "default.db", "edge.db"], ["a.b.c", "knp.default.a.b"]),
        tier: mostly(["default", "edge"]),
        order: mostly([-1, 0, 1.5]),
        namespaceSelector: selector,
        serviceAccountSelector: selector,
        types: few(mostly(["ingress", "egress"])),
        preDnat: fc.boolean(),
        doNotTrack: fc.boolean(),
        applyOnForward: fc.boolean(),
        performanceHints: few(mostly(["assumeNeededOnEveryNode"])),
      },
      7,
    ),
  )
  .map(([common, rare]) => ({ ...common, ...rare }));
