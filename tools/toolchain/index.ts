export { cacheDir, cached } from "./cache";
export { goProgram, hasGo, type GoProgram } from "./go";
export type { PluginName } from "./plugins";
export { say, withProgress } from "./progress";
export { canGetPulumi, describeToolchain, pulumiEnvironment, pulumiToolchain } from "./pulumi";
export { hasPython, pythonWithSdk } from "./python";
export { canGetKubernetes, canInstallPackages, ensureSystemPackages, kubernetesBinaries } from "./system";
