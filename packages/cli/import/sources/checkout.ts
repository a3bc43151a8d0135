// The Kubespray that an inventory lies in, or beside. Its roles' defaults are the very ones that it ran with.
import path from "node:path";
import type { Checkout, Vars } from "../../../core/ansible/inventory";
import { isRecord, textOf } from "../../../core/records";
import { valueAt } from "../../../core/shape";
import { readBytes } from "../../files/text";
import { maxYamlBytes, YamlFile } from "../../files/yaml";
import { filesIn, isFolder } from "./files";

/** Under all the names that they have had. A later one beats an earlier one. */
const roles = [
  "download",
  "kubespray-defaults",
  "kubespray_defaults",
  "network_plugin/calico",
  "network_plugin/calico_defaults",
];

async function isCheckout(folder: string): Promise<boolean> {
  const has = (role: string) => isFolder(path.join(folder, "roles", role, "defaults"));
  const hasCalico = (await has("network_plugin/calico")) || (await has("network_plugin/calico_defaults"));
  return hasCalico && ((await has("kubespray-defaults")) || (await has("kubespray_defaults")));
}

async function variablesIn(folder: string): Promise<Vars> {
  let variables = {};
  for (const name of await filesIn(folder)) {
    const { value } = new YamlFile(name, (await readBytes(name, maxYamlBytes)).toString(), { lenient: true });
    if (isRecord(value)) variables = { ...variables, ...value };
  }
  return variables;
}

async function defaultsIn(folder: string): Promise<Vars> {
  let defaults = {};
  for (const role of roles)
    defaults = { ...defaults, ...(await variablesIn(path.join(folder, "roles", role, "defaults"))) };
  if (!textOf(valueAt(defaults, ["calico_version"]))?.includes("calicoctl_binary_checksums")) return defaults;
  // Since 2.28, the version that has the first checksum is the default.
  const withSums = { ...defaults, ...(await variablesIn(path.join(folder, "roles", "kubespray_defaults", "vars"))) };
  const [newest] = Object.keys(valueAt(withSums, ["calicoctl_binary_checksums", "amd64"]) ?? {});
  return newest ? { ...defaults, calico_version: newest } : defaults;
}

/** Looks in --playbook-dir, the inventory's folder and what holds `inventory/`, and in a `kubespray/` of each. */
export async function checkoutAround(inventoryFolder: string, playbookDir?: string): Promise<Checkout | undefined> {
  const top = [inventoryFolder, path.join(inventoryFolder, "..")].find((folder) =>
    /^inventor(y|ies)$/.test(path.basename(path.resolve(folder))),
  );
  const bases = [playbookDir, inventoryFolder, top && path.join(top, ".."), playbookDir ?? "."];
  for (const folder of bases.flatMap((base) => (base === undefined ? [] : [base, path.join(base, "kubespray")]))) {
    if (await isCheckout(folder)) return { folder: path.resolve(folder), defaults: await defaultsIn(folder) };
  }
  return undefined;
}
