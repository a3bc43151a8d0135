import { z } from "zod";
import { familyOf } from "../../calico/plan/mtu";
import { parseSubnet } from "../../contiv/args/ranges";
import { hostNetwork } from "../../contiv/spec";
import { cidrOf, overlaps, sizeOf } from "../../core/addresses";
import { sortedEntries } from "../../core/records";
import { formatPath } from "../../core/report";
import { claimsOf } from "../../kubenet/rules/ranges";
import { slicesOf } from "../../kubenet/plan/slices";
import type { Component, Specs } from "../component";
import { rule } from "../rule";

/** Something that each node takes one of. */
interface Supply {
  readonly what: string;
  readonly used: number;
  readonly size: number;
  readonly cure: string;
}

const countOf = (record: object): number => Object.keys(record).length;

function meshSupplies(spec: Specs["KubenetMesh"]): Supply[] {
  const families = slicesOf(spec);
  const highest = Math.min(...families.flatMap(({ count, lastHost }) => [count - 1, lastHost]));
  const inTheWay = claimsOf(spec).filter(({ use }) => use !== "pods");
  const external = new Set(Object.values(spec.externalPeers).map(({ index }) => index));
  const isForNodes = (index: number): boolean =>
    !external.has(index) &&
    !families.some((slices) => inTheWay.some(({ cidr }) => overlaps(cidr, slices.slice(index))));
  const size = Array.from({ length: highest }, (_, position) => position + 1).filter(isForNodes).length;
  return [
    { what: "node indexes", used: countOf(spec.nodes), size, cure: "Widen podCidr, or change nodePrefixLength." },
    ...sortedEntries(spec.zones).map(([name, { interfaces, transferCidr }]) => ({
      what: `addresses of ${formatPath(["zones", name])}`,
      used: countOf(interfaces),
      size: Number(sizeOf(cidrOf(transferCidr))) - 2,
      cure: "Widen its transferCidr.",
    })),
  ];
}

/** Only the nodes that the args name can be counted, and each needs at least one block. */
function calicoSupplies({ pools, nodes, install }: Specs["CalicoNetwork"]): Supply[] {
  const forPods = Object.values(install ? pools : {}).filter(
    ({ disabled, uses }) => !disabled && uses.includes("workload"),
  );
  return [4, 6].flatMap((family) => {
    const blocks = forPods
      .filter((pool) => familyOf(pool) === family)
      .map(({ cidr, blockSize }) => 2 ** (blockSize - cidrOf(cidr).prefixLength));
    const size = blocks.reduce((sum, count) => sum + count, 0);
    return size > 0 ? [{ what: `IPv${family} blocks`, used: countOf(nodes), size, cure: "Add a pool." }] : [];
  });
}

function contivSupplies({ networks, nodes }: Specs["ContivNetwork"]): Supply[] {
  const subnet = parseSubnet(networks[hostNetwork]?.subnet);
  if (!subnet) return [];
  // Less the network's own address, its gateway and its broadcast address.
  const size = Math.min(Number(sizeOf(subnet.used)), Number(sizeOf(subnet.network)) - 3);
  return [{ what: `addresses of networks.${hostNetwork}`, used: countOf(nodes), size, cure: "Widen its subnet." }];
}

function suppliesOf(component: Component<"KubenetMesh" | "CalicoNetwork" | "ContivNetwork">): Supply[] {
  if (component.kind === "KubenetMesh") return meshSupplies(component.spec);
  return component.kind === "CalicoNetwork" ? calicoSupplies(component.spec) : contivSupplies(component.spec);
}

export const addressHeadroom = rule({
  name: "address-headroom",
  description: "The address plan has room for more nodes.",
  enforcementLevel: "advisory",
  settings: { maxUsedPercent: z.number().min(1).max(100).default(80).describe("How full a plan may be.") },
  kinds: ["KubenetMesh", "CalicoNetwork", "ContivNetwork"],
  checkComponent: (component, { settings: { maxUsedPercent } }) =>
    suppliesOf(component)
      .filter(({ used, size }) => used * 100 > size * maxUsedPercent)
      .map(
        ({ what, used, size, cure }) => `uses ${used} of ${size} ${what}, which is over ${maxUsedPercent}%. ${cure}`,
      ),
});
