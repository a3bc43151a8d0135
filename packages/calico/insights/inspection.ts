import { type Inspection, inspectionScript } from "../../core/insights/inspection";
import { obstacleFiles } from "../../core/obstacles";
import { hostCertDir } from "../manifests/wiring";
import { hostNeeds } from "../plan/host-needs";
import type { CalicoSpec } from "../spec";

export const inspection: Inspection<CalicoSpec> = {
  script: inspectionScript(
    "core/host/cni-configs.sh",
    ...obstacleFiles("calico"),
    "calico/host/files.sh",
    "calico/host/inspect.sh",
  ),
  variablesOf: (spec) => () => ({
    ...hostNeeds(spec),
    bin_dir: spec.calicoctl.binDir,
    cert_dir: spec.etcd && spec.etcd.tls !== "none" ? hostCertDir : undefined,
  }),
};
