import { z } from "zod";
import { cidr, ipAddress } from "../../../core/fields";
import { object, type Shape } from "../../../core/shape";
import { count } from "../fields";
import { dhcpShape, type MultusDhcpArgs } from "./dhcp";
import { hostLocalShape, type MultusHostLocalArgs } from "./host-local";
import { type MultusStaticArgs, staticShape } from "./static";
import { type MultusWhereaboutsArgs, whereaboutsShape } from "./whereabouts";

/** A route in the pod. */
export interface MultusRouteArgs {
  /** The destination network, such as 10.99.0.0/16. */
  readonly dst: string;
  /**
   * The router. It must be on the attachment's subnet, and not among the addresses that pods are given.
   * 0.0.0.0 says that `dst` is on the link itself.
   * @default the range's `gateway`
   */
  readonly gw?: string;
  /** The route's metric: of two routes to one network, the lower wins. eth0's default route has 0. */
  readonly priority?: number;
}

const routeShape: Shape<MultusRouteArgs> = object({
  dst: cidr(),
  gw: ipAddress().optional(),
  priority: count.optional(),
});

/** Where addresses come from. Set one of `hostLocal`, `whereabouts`, `static` and `dhcp`. */
export interface MultusIpamArgs {
  /** Gives out addresses from a separate record on each node. */
  readonly hostLocal?: MultusHostLocalArgs;
  /** Gives out addresses from one record for the whole cluster. */
  readonly whereabouts?: MultusWhereaboutsArgs;
  /** Uses the pod's `ips`, or addresses that are fixed here. */
  readonly static?: MultusStaticArgs;
  /** Leases addresses from the LAN's DHCP server. */
  readonly dhcp?: MultusDhcpArgs;
  /** Routes through the interface. Routes to 0.0.0.0/1 and 128.0.0.0/1 win over eth0's default route. */
  readonly routes?: MultusRouteArgs[];
}

/** The plugins that give out addresses. */
const sources = {
  hostLocal: hostLocalShape.optional(),
  whereabouts: whereaboutsShape.optional(),
  static: staticShape.optional(),
  dhcp: dhcpShape.optional(),
};

export const sourceKeys = Object.keys(sources) as (keyof typeof sources)[];

export const ipamShape: Shape<MultusIpamArgs> = object({ ...sources, routes: z.array(routeShape).optional() });
