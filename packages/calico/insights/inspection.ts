import { type Inspection, inspectionScript } from "../../core/insights/inspection";
import { hostCertDir } from "../manifests/wiring";
import { hostNeeds } from "../plan/host-needs";
import type { CalicoSpec } from "../spec";

export const inspection: Inspection<CalicoSpec> = {
  script: inspectionScript(
    "core/host/cni-configs.sh",
    "core/host/runtime.sh",
    "core/host/obstacles.sh",
    "calico/host/obstacles.sh",
    "calico/host/files.sh",
    "calico/host/inspect.sh",
  ),
  variablesOf: (spec) => () => ({
    ...hostNeeds(spec),
    bin_dir: spec.calicoctl.binDir,
    cert_dir: spec.etcd && spec.etcd.tls !== "none" ? hostCertDir : undefined,
  }),
};
