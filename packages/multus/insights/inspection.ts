import { type Inspection, inspectionScript } from "../../core/insights/inspection";
import { obstacleFiles } from "../../core/obstacles";
import { entryOf } from "../../core/records";
import { planFromSpec } from "../plan";
import { dhcpSocket, nodeConfigDir, referencePlugins } from "../plan/distributions";
import { hostNeeds } from "../plan/host-needs";
import { needsTable } from "../plan/needs";
import type { MultusSpec } from "../spec";

export const inspection: Inspection<MultusSpec> = {
  script: inspectionScript(
    "core/host/cni-configs.sh",
    ...obstacleFiles("multus"),
    "multus/host/needs.sh",
    "multus/host/inspect.sh",
  ),
  variablesOf(spec) {
    const plan = planFromSpec(spec);
    const neededOn = hostNeeds(spec);
    return (node) => {
      const { needs, configs } = entryOf(plan.nodes, node);
      return {
        owner_mark: "/var/lib/podnet/multus/owner",
        root: "",
        node_config_dir: nodeConfigDir,
        dhcp_socket: dhcpSocket,
        reference_plugins: referencePlugins.join(" "),
        ...neededOn(node),
        needs: needsTable(needs),
        configured: Object.keys(configs).join(" "),
      };
    };
  },
};
