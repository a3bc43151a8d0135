import { type ContivSpec, defaultFolders } from "../spec";

/** Where netplugin's pod puts its files, as variables of a host script. The spec in an older state names none. */
export function folderVariables(spec: Partial<ContivSpec>) {
  const { cniConfigDir, cniBinDir, netctl } = { ...defaultFolders, ...spec };
  return { cni_dir: cniConfigDir, cni_bin_dir: cniBinDir, netctl_dir: netctl.binDir };
}
