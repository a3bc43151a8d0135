import { type Inspection, inspectionScript } from "../../core/insights/inspection";
import { obstacleFiles } from "../../core/obstacles";
import { entryOf } from "../../core/records";
import { folderVariables } from "../plan/folders";
import type { ContivSpec } from "../spec";

export const inspection: Inspection<ContivSpec> = {
  script: inspectionScript(
    "core/host/cni-configs.sh",
    ...obstacleFiles("contiv"),
    "contiv/host/paths.sh",
    "contiv/host/inspect.sh",
  ),
  variablesOf: (spec) => (node) => ({
    ...folderVariables(spec),
    config_dir: spec.etcd.configDir,
    data_dir: spec.etcd.dataDir,
    control_plane: entryOf(spec.nodes, node).controlPlane,
  }),
};
