// The version to install, which is not always the one that runs.
import type { Cluster } from "../../core/ansible/kubespray";
import type { Setting } from "../../core/ansible/setting";
import type { RoleDefaults } from "./defaults";

/** What Kubespray installs today. */
const defaultVersion = "3.31.7";
const oldestInstalled = 31;
const oldestAdopted = 27;

function consequenceOf(minor: number, adopt: boolean): string {
  if (!adopt || minor >= oldestInstalled) return "";
  return minor < oldestAdopted
    ? ` adopt takes over 3.${oldestAdopted} or later, so upgrade with Kubespray first.`
    : " The first `up` upgrades Calico.";
}

export function versionOf({ vars, context }: Cluster, defaults: RoleDefaults): Setting {
  const { journal, adopt } = context;
  const version = vars.optional("calico_version").map((text) => text.replace(/^v/, ""));
  if (!version.isSet) {
    const minor = defaults.calicoMinor;
    const advice =
      minor !== undefined && minor < oldestInstalled
        ? `That Kubespray installs 3.${minor}.${consequenceOf(minor, adopt)}`
        : "Set it to what runs.";
    journal.notes.add(`calico: calico_version is not known, so version is ${defaultVersion}. ${advice}`);
    return version.or(defaultVersion);
  }
  const [, major, written] = /^([0-3])\.(\d+)\.\d+$/.exec(version.value ?? "") ?? [];
  const minor = major === "3" ? Number(written) : 0;
  if (major === undefined || minor >= oldestInstalled) return version;

  version.leaveOut(
    `is older than the component installs, so version is ${defaultVersion}.${consequenceOf(minor, adopt)}`,
  );
  return version.map(() => defaultVersion);
}
