import { type Inspection, inspectionScript } from "../../core/insights/inspection";
import { cniFileName } from "../manifests/cni";
import { hostCertDir } from "../manifests/wiring";
import type { CalicoSpec } from "../spec";

export const inspection: Inspection<CalicoSpec> = {
  script: inspectionScript("core/host/cni-configs.sh", "calico/host/files.sh", "calico/host/inspect.sh"),
  variablesOf: (spec) => () => ({
    installs: spec.install,
    bin_dir: spec.calicoctl.binDir,
    cert_dir: spec.etcd && spec.etcd.tls !== "none" ? hostCertDir : undefined,
    cni_dir: spec.cni.configDir,
    cni_file: cniFileName,
  }),
};
