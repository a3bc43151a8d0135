// Whether the addresses and routes that an IPAM plugin returns are of use to a pod.
import {
  type Cidr,
  contains,
  formatAddress,
  formatCidr,
  overlaps,
  parseCidr,
  type Range,
} from "../../../core/addresses";
import { quoted } from "../../../core/report";
import { poolOf, rangesOf, spanOf, subnetsOf, usable } from "../../plan/ranges";
import type { RawPlugin } from "../../spec/raw";
import type { Addressing, RawRoute, RawRouter } from "../../spec/raw/addressing";
import type { Section } from "../../spec/raw/section";
import { isRouterOn } from "../ipam";

export const secondDefaultRoute =
  "a second default route beside eth0's, so replies may leave by the wrong interface. Move the default route " +
  'with two /1 routes or with "default-route" in the pod\'s annotation, or add the plugin sbr to a list.';

interface Pool {
  readonly section: Section;
  readonly subnet?: Cidr;
  readonly span?: Range;
  readonly runs: readonly Range[];
}

function poolsOf({ typed, rangeSections }: Addressing): Pool[] {
  const isHostLocal = typed.hostLocal !== undefined;
  return rangesOf(typed).flatMap((range, position) => {
    const section = rangeSections[position];
    // Typed args exclude the gateway of whereabouts. The plugin itself does not.
    const runs = poolOf(isHostLocal ? range : { ...range, gateway: undefined }, isHostLocal);
    return section ? [{ section, subnet: parseCidr(range.subnet), span: spanOf(range), runs }] : [];
  });
}

function checkPools(pools: readonly Pool[], isHostLocal: boolean): void {
  const spanned = pools.flatMap(({ span, ...pool }) => (span ? [{ ...pool, span }] : []));
  spanned.sort((a, b) => a.span.family - b.span.family || Number(a.span.first - b.span.first));
  for (const [position, { section, span, runs }] of spanned.entries()) {
    if (runs.length === 0) section.report.problem([], "has no address left for a pod. Widen it.");
    const before = spanned[position - 1]?.span;
    if (isHostLocal && before && overlaps(before, span)) {
      section.report.problem([], "overlaps another range, which host-local refuses. Move one of them.");
    }
  }
}

const show = ({ family, first }: Range): string => formatAddress(family, first);

function warnIfGivenOut({ address, section, key }: RawRouter, pools: readonly Pool[], isHostLocal: boolean): void {
  if (!pools.some(({ runs }) => runs.some((run) => contains(run, address)))) return;
  const cure = isHostLocal
    ? 'Make it the range\'s "gateway", or leave it out with "rangeStart" or "rangeEnd".'
    : `Add "exclude": [${quoted(formatCidr(address))}] beside the range.`;
  section.warn(key, `makes ${show(address)} a router, but a pod can be given that address. ${cure}`);
}

/** Told no gateway, these plugins give the node the subnet's first address. */
function nodeAddresses({ type, section, typed }: RawPlugin, pools: readonly Pool[]): RawRouter[] {
  const key = (["isGateway", "isDefaultGateway"] as const).find((one) => typed.bridge?.[one]);
  if (type !== "bridge" || !key) return [];
  return pools.flatMap(({ subnet }) => {
    if (!subnet) return [];
    const { first } = usable(subnet);
    return [{ section, key, address: { ...subnet, first, last: first, prefixLength: subnet.family === 4 ? 32 : 128 } }];
  });
}

/** The kernel takes a router that is on one of the pod's subnets, or that an earlier route gives the link's scope. */
function checkNextHops({ typed, routes, gateways }: Addressing, report: (router: RawRouter) => void): void {
  const onLink = subnetsOf(typed);
  // The addresses come from the pod's annotation, or from a file on the node.
  if (onLink.length === 0) return;
  const unreachable = new Set<RawRouter>();
  // The gateway 0.0.0.0 stands for the link itself.
  const isInReach = ({ address }: RawRouter) =>
    address.first === 0n || onLink.some((subnet) => contains(subnet, address) || isRouterOn(subnet, address));
  for (const { target, router, hasLinkScope } of routes) {
    const nextHop = router ?? gateways.find(({ address }) => address.family === target.family);
    if (hasLinkScope) onLink.push(target);
    else if (nextHop && !isInReach(nextHop)) unreachable.add(nextHop);
  }
  unreachable.forEach(report);
}

function warnOfDefaultRoute({ section, target, standsApart }: RawRoute): void {
  if (target.prefixLength === 0 && !standsApart) section.warn("dst", `gives pods ${secondDefaultRoute}`);
}

/** These hand the routes to the kernel as they are. Another plugin may first put the router on the link. */
const plainRoutes = ["macvlan", "ipvlan", "vlan", "bridge", "host-device", "sriov", "bond", "ovs"];

export function checkAddressing(plugin: RawPlugin, addressing: Addressing, movesRoutes: boolean): void {
  const { typed, gateways, routes } = addressing;
  const isHostLocal = typed.hostLocal !== undefined;
  const pools = poolsOf(addressing);
  checkPools(pools, isHostLocal);

  const named = [...gateways, ...routes.flatMap(({ router }) => router ?? [])];
  const routers = gateways.length > 0 ? named : [...nodeAddresses(plugin, pools), ...named];
  const firstMentions = new Map(routers.toReversed().map((router) => [show(router.address), router]));
  for (const router of firstMentions.values()) warnIfGivenOut(router, pools, isHostLocal);

  if (!movesRoutes) routes.forEach(warnOfDefaultRoute);
  if (!plainRoutes.includes(plugin.type)) return;
  checkNextHops(addressing, ({ section, key, address }) => {
    section.problem(
      key,
      `${show(address)} is not on the pods' subnet, so no route can lead through it. Give a router that is.`,
    );
  });
}
