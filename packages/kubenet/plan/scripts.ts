// The scripts of a node's steps, and the variables that each is given.
import { digest } from "../../core/checksum";
import { cniPluginFiles, cniPluginVariables } from "../../core/cni-plugins";
import { entryOf, sortedEntries } from "../../core/records";
import { type HostScript, hostScript, ownerFiles, readHostFile, readShell, type ShellValue } from "../../core/scripts";
import { cniFile } from "./cni";
import { foreignRoutes } from "./firewall";
import { encryptedPart } from "./paths";
import type { KubenetPlan } from ".";
import { meshRanges, slicesOf } from "./slices";

const own = (...files: string[]): string[] => files.map((name) => `kubenet/host/${name}.sh`);

const cniConfigs = "core/host/cni-configs.sh";
const modules = "core/host/modules.sh";
const names = ["core/host/programs.sh", ...own("names")];
const keyFiles = ["core/host/kept.sh", ...own("keys")];

const programParts = [
  "common",
  "links",
  "wireguard",
  "sessions",
  "routes",
  "relays",
  "firewall",
  "probe",
  "sync",
  "drops",
  "verify",
  "datagrams",
  "inbound",
  "status",
  "lease",
  "rollout",
].map((part) => `program/${part}`);

/** A rollout runs the library in its own shell, and installs it with `main` as the host program. */
const installedFiles = (predecessors: string[]): Record<string, string> => ({
  library: readShell("core/host/prelude.sh", cniConfigs, modules, ...names, ...own(...predecessors, ...programParts)),
  main: readShell(...own("program/main")),
  service_unit: readHostFile("kubenet/host/kubenet.service").trimEnd(),
  timer_unit: readHostFile("kubenet/host/kubenet.timer").trimEnd(),
});

/** What a mesh with `adopt` has beyond the others, whose scripts are in the state for every node. */
const takeOver = {
  program: ["predecessors", "role", "flannel"],
  checks: ["steps/predecessors", "steps/role", "steps/flannel"],
};

export type StepScripts = Record<"prepare" | "apply" | "session" | "verify" | "cleanup", HostScript>;

function buildScripts(adopt: boolean): StepScripts {
  const toAdopt = (...files: string[]): string[] => (adopt ? files : []);
  const checks = toAdopt(...takeOver.checks);
  const installed = () => installedFiles(toAdopt(...takeOver.program));
  const staging = [...ownerFiles.toTake, ...keyFiles, ...own("networks", "fingerprints", ...checks, "steps/stage")];
  return {
    prepare: hostScript([
      "core/host/packages.sh",
      "core/host/runtime.sh",
      cniConfigs,
      modules,
      ...cniPluginFiles,
      ...ownerFiles.toCheck,
      ...keyFiles,
      ...names,
      ...own("networks", "plugins", ...toAdopt("predecessors"), ...checks),
      ...own("steps/uplinks", "steps/preflight", "steps/kernel", "steps/cni", "steps/prepare"),
    ]),
    apply: hostScript([...staging, ...own("steps/mirror", "steps/apply")], installed),
    session: hostScript([...staging, "core/host/session.sh", ...own("steps/session")], installed),
    verify: () => readShell(...own("steps/verify")),
    cleanup: hostScript([
      "core/host/cni-links.sh",
      ...ownerFiles.toClean,
      ...names,
      ...own(...toAdopt("role"), "steps/cleanup"),
    ]),
  };
}

const scripts = { plain: buildScripts(false), adopting: buildScripts(true) };

export const stepScripts = (adopt: boolean): StepScripts => (adopt ? scripts.adopting : scripts.plain);

/** Scripts travel compressed, so this is how a preview shows that a release of the library changes the hosts. */
export const hostProgramDigest = (): string =>
  digest(
    JSON.stringify(installedFiles(takeOver.program)) +
      readShell(...own(...takeOver.checks, "steps/stage", "steps/mirror", "steps/apply", "steps/session")),
  );

/** What steps/stage.sh needs of the plan. */
export const stageVariables = ({ spec }: KubenetPlan, name: string): Record<string, ShellValue> => ({
  adopt: spec.adopt,
  key_version: entryOf(spec.nodes, name).keyVersion,
  lans: foreignRoutes(spec, name).join(" "),
});

/** The first step knows nothing of the other nodes, so that adding one leaves it, and the keys, alone. */
export function prepareVariables({ spec, nodes }: KubenetPlan, name: string): Record<string, ShellValue> {
  const node = entryOf(spec.nodes, name);
  const { podCidr, zones, peers } = entryOf(nodes, name);
  const links = sortedEntries(zones).map(([zone, link]) => ({
    nic: link.interface,
    address: link.address,
    cidr: entryOf(spec.zones, zone).transferCidr,
  }));
  const words = (...items: (string | undefined)[]): string => items.filter(Boolean).join(" ");
  return {
    key_version: node.keyVersion,
    port: node.listenPort,
    mtu: spec.mtu,
    // A mesh that lies wholly in a zone may have jumbo frames there, whatever the default route can carry.
    has_tunnels: links.length === 0 || Object.values(peers).some(encryptedPart),
    bridge: spec.bridge,
    pod_ranges: words(...meshRanges(spec)),
    ranges: words(...meshRanges(spec), spec.serviceCidr, spec.serviceCidrV6, ...links.map(({ cidr }) => cidr)),
    zones: words(...links.map(({ nic, cidr, address }) => `${nic},${cidr},${address}`)),
    routes: words(...node.routes),
    cni_file: cniFile(spec),
    cni_bin_dir: spec.cniBinDir,
    config_dir_is_stated: spec.statedFolders?.includes("cniConfigDir") ?? false,
    bin_dir_is_stated: spec.statedFolders?.includes("cniBinDir") ?? false,
    install_packages: spec.installPackages,
    ...cniPluginVariables(spec.cniPlugins),
    adopt: spec.adopt,
    leave_to_ansible: node.leaveToAnsible,
    ...(spec.adopt && {
      pod_subnet: podCidr,
      gateways: words(...slicesOf(spec).map((slices) => slices.bridgeAddress(node))),
      network: spec.cniNetworkName,
      rollout: spec.rollout,
    }),
  };
}
