// The version to install, which is not always the one that runs.
import type { Context } from "../../core/ansible/context";
import type { Cluster } from "../../core/ansible/kubespray";
import type { Setting } from "../../core/ansible/setting";
import { listWords } from "../../core/report";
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

/** Calico 2 counts as 3.0. */
const minorOf = (version: string): number => Number(/^3\.(\d+)/.exec(version)?.[1] ?? 0);

/** For an inventory that leaves the version to Kubespray. */
function impliedVersion({ journal, adopt }: Context, { calicoVersions: versions }: RoleDefaults): string {
  const [only = "", other] = versions;
  if (other === undefined && /^3\.\d+\.\d+$/.test(only) && minorOf(only) >= oldestInstalled) {
    journal.notes.add(
      `calico: calico_version is not set, so version is ${only}, which the Kubespray checkout installs.`,
    );
    return only;
  }
  const [consequence, another] = new Set(versions.map((version) => consequenceOf(minorOf(version), adopt)));
  const isOlder = versions.length > 0 && versions.every((version) => minorOf(version) < oldestInstalled);
  const advice =
    isOlder && another === undefined
      ? `The inventory's Kubespray installs ${listWords(versions, "or")}.${consequence ?? ""}`
      : `Give ${adopt ? "the one that runs" : "another"} with -e calico_version=VERSION.`;
  journal.notes.add(`calico: calico_version is not known, so version is ${defaultVersion}. ${advice}`);
  return defaultVersion;
}

export function versionOf({ vars, context }: Cluster, defaults: RoleDefaults): Setting {
  const version = vars.optional("calico_version").map((text) => text.replace(/^v/, ""));
  if (version.value === undefined) return version.or(impliedVersion(context, defaults));
  const minor = minorOf(version.value);
  if (!/^[0-3]\.\d+\.\d+$/.test(version.value) || minor >= oldestInstalled) return version;

  version.leaveOut(
    `is older than the component installs, so version is ${defaultVersion}.${consequenceOf(minor, context.adopt)}`,
  );
  return version.map(() => defaultVersion);
}
