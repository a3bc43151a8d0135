import { linuxRoot, requirement } from "../skip";
import { canGetKubernetes, canGetPulumi, condaClient } from "../../../tools/toolchain";

/** What a test with an API server hands to `skipped`. */
export const needsCluster = [
  linuxRoot,
  requirement(canGetPulumi(), "Pulumi, or Go to build it"),
  requirement(canGetKubernetes(), `Kubernetes' programs on PATH, or ${condaClient}`),
];
