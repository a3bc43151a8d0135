import { cniPluginFiles, cniPluginVariables } from "../../core/cni-plugins";
import type { HostArgs } from "../../core/hosts";
import { obstacleFiles } from "../../core/obstacles";
import { entryOf, mapRecord, sortedEntries } from "../../core/records";
import { childOptions } from "../../core/resources/component";
import { Host } from "../../core/resources/host";
import type { Dependency, Step } from "../../core/resources/step";
import { hostScript, ownerFiles, readShell, type ShellValue } from "../../core/scripts";
import { dhcpSocket, nodeConfigDir, referencePlugins } from "../plan/distributions";
import { hostNeeds } from "../plan/host-needs";
import { arrivesLate, needsTable } from "../plan/needs";
import type { Context } from "./context";

const places = { node_config_dir: nodeConfigDir, dhcp_socket: dhcpSocket };

const claimFiles = ["core/host/programs.sh", "multus/host/claims.sh"];

const prepareScript = hostScript([
  "core/host/packages.sh",
  ...cniPluginFiles,
  ...obstacleFiles("multus"),
  "multus/host/prepare.sh",
]);
const applyScript = hostScript(["multus/host/needs.sh", ...claimFiles, "multus/host/apply.sh"], () => ({
  ...places,
  root: "",
  reference_plugins: referencePlugins.join(" "),
  vlan_script: readShell("multus/host/vlan.sh"),
}));
const cleanupScript = hostScript([...ownerFiles.toClean, ...claimFiles, "multus/host/cleanup.sh"], () => places);

export interface HostSteps {
  readonly cleanup: Step;
  readonly apply: Pick<Step, "answer" | "passed">;
}

function setUpHost(
  context: Context,
  node: string,
  login: HostArgs,
  needed: Record<string, ShellValue>,
  rights: Dependency[],
): HostSteps {
  const { name, args, spec, plan, parent } = context;
  const host = new Host({ component: name, node, args: login, ssh: args.ssh, parent });
  const { needs: all, configs } = entryOf(plan.nodes, node);
  // The check pod waits for the others.
  const needs = all.filter((need) => !arrivesLate(need));
  const plugins = needs.filter(({ kind }) => kind === "plugin");

  const prepare = host.step(
    "prepare",
    {
      script: prepareScript,
      timeoutSeconds: 900,
      variables: {
        ...needed,
        plugins: spec.provide.plugins ? [...new Set(plugins.map(({ subject }) => subject))].join(" ") : "",
        install_packages: spec.installPackages,
        ...cniPluginVariables(spec.cniPlugins),
      },
    },
    childOptions(context),
  );

  const cleanup = host.cleanup(
    prepare,
    "cleanup",
    {
      script: cleanupScript,
      variables: {
        config_dir: spec.cniConfigDir,
        runs_multus: Boolean(spec.multus),
        runs_whereabouts: Boolean(spec.images.whereabouts),
      },
    },
    { dependsOn: rights },
  );

  const variables = {
    bin_dir: spec.cniBinDir,
    needs: needsTable(needs),
    configs: sortedEntries(configs)
      .map((entry) => entry.join(" "))
      .join("\n"),
    provide_vlans: spec.provide.vlanLinks,
    provide_dhcp: spec.provide.dhcpDaemon,
    verify: spec.verify,
    // The needs are tested again whenever the first step has run.
    prepared: prepare.attempt,
  };
  const apply = host.step("apply", { script: applyScript, variables }, { dependsOn: [cleanup.passed] });
  return { cleanup, apply };
}

/** @param rights What Multus may do. A node is cleaned before that goes. */
export function setUpHosts(context: Context, rights: Dependency[]): Record<string, HostSteps> {
  const neededOn = hostNeeds(context.spec);
  return mapRecord(context.args.nodes, (login, node) => setUpHost(context, node, login, neededOn(node), rights));
}
