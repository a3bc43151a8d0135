import { type HostFacts, hostFacts } from "../../core/hosts";
import { mapRecord, sortedRecord, withoutUndefined } from "../../core/records";
import { plainText } from "../../core/shape";
import type { CalicoNetworkArgs } from "../args";
import { type CalicoPeerSpec, peerSpecs } from "./bgp";

export interface CalicoNodeSpec {
  /** Present if the node has host steps. */
  readonly host?: HostFacts;
  readonly offline: boolean;
  readonly address?: string;
  readonly asNumber?: number;
  readonly routeReflectorClusterId?: string;
  readonly labels: Record<string, string>;
  readonly peers: Record<string, CalicoPeerSpec>;
}

export const nodeSpecs = (args: CalicoNetworkArgs) =>
  mapRecord(args.nodes, (node, name): CalicoNodeSpec =>
    withoutUndefined({
      host: node.host === undefined ? undefined : hostFacts(node, args.ssh),
      offline: node.offline ?? false,
      address: plainText(node.address),
      asNumber: node.asNumber,
      routeReflectorClusterId: node.routeReflectorClusterId,
      labels: sortedRecord(node.labels),
      peers: peerSpecs(node.peers, args, name),
    }),
  );
