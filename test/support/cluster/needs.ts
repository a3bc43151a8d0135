import { linuxRoot, requirement } from "../skip";
import { canGetKubernetes, canGetPulumi } from "../../../tools/toolchain";

/** What a test with an API server hands to `skipped`. */
export const needsCluster = [
  linuxRoot,
  requirement(canGetPulumi(), "Pulumi, or Go to build it"),
  requirement(canGetKubernetes(), "Kubernetes' programs, or micromamba to fetch them"),
];
