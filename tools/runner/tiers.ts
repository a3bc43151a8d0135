import { ansibleBaseline, ansiblePackages } from "../../test/support/ansible-baseline";
import { prepareCluster } from "../../test/support/cluster";
import { debianReleases, prepareLab } from "../../test/support/lab";
import { prepareVirtualMachine } from "../../test/support/lab/image";
import { linuxRoot, requirement, skipped } from "../../test/support/skip";
import {
  canGetKubernetes,
  canGetPulumi,
  describeToolchain,
  ensureSystemPackages,
  goProgram,
  canGetGo,
  hasPython,
  pulumiToolchain,
  pythonWithSdk,
  say,
} from "../toolchain";
import type { Tally } from "./tally";

export type Tier = "unit" | "engine" | "lab" | "vm";

const pulumi = requirement(canGetPulumi(), "Pulumi (https://www.pulumi.com/docs/install/), or Go to build it");
const needs = { unit: [], engine: [pulumi], lab: [pulumi, linuxRoot], vm: [pulumi, linuxRoot] };

/** Builds and installs what the tiers need, so that no test waits for it. Returns the tiers that can run here. */
export async function prepareTiers(wanted: Tier[], tally: Tally): Promise<Tier[]> {
  const tiers: Tier[] = [];
  for (const tier of wanted) {
    await tally.attempt(`The ${tier} tier`, () => {
      if (!skipped(`the ${tier} tier`, ...needs[tier])) tiers.push(tier);
      return Promise.resolve();
    });
  }
  if (tiers.every((tier) => tier === "unit")) return tiers;

  const builds = async () => {
    say(describeToolchain(await pulumiToolchain()));
    if (hasPython()) await pythonWithSdk();
    if (!canGetGo()) return;
    if (tiers.includes("lab") || tiers.includes("vm")) await goProgram("cni-plugins");
    if (!tiers.includes("lab")) return;
    await goProgram("etcd");
    await goProgram("multus");
    await goProgram("whereabouts");
    await goProgram("ovs-cni");
  };
  const downloads = async () => {
    if (!linuxRoot.met) return;
    for (const release of debianReleases) await prepareLab(release);
    if (tiers.includes("vm")) await prepareVirtualMachine();
    if (canGetKubernetes()) await prepareCluster();
    if (tiers.includes("lab") && ansibleBaseline.met) await ensureSystemPackages(ansiblePackages);
  };
  await Promise.all([tally.attempt("Building the toolchain", builds), tally.attempt("Preparing the lab", downloads)]);
  return tiers;
}
