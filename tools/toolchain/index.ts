export { cacheDir, cached } from "./cache";
export { canUseCondaForge, condaClient, condaPrograms } from "./conda";
export { goProgram, canGetGo, type GoProgram } from "./go";
export { canGetKubernetes, kubernetesBinaries } from "./kubernetes";
export type { PluginName } from "./plugins";
export { say, withProgress } from "./progress";
export { canGetPulumi, describeToolchain, pulumiEnvironment, pulumiToolchain } from "./pulumi";
export { hasPython, pythonWithSdk } from "./python";
export { canInstallPackages, ensureSystemPackages } from "./system";
