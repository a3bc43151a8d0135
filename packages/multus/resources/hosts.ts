import type { remote } from "@pulumi/command";
import type * as pulumi from "@pulumi/pulumi";
import type { HostArgs } from "../../core/hosts";
import { lookUp, mapRecord, sortedEntries } from "../../core/records";
import { Host } from "../../core/resources/host";
import { Hub } from "../../core/resources/hub";
import { hostScript, readShell } from "../../core/scripts";
import { dhcpSocket, nodeConfigDir } from "../distributions";
import { needsTable } from "../needs";
import { referencePlugins } from "../rules/cni-config";
import type { Context } from "./context";

const places = { node_config_dir: nodeConfigDir, dhcp_socket: dhcpSocket };

const prepareScript = hostScript(["core/host/packages.sh", "core/host/cni-plugins.sh", "multus/host/prepare.sh"]);
const applyScript = hostScript(["multus/host/needs.sh", "multus/host/claims.sh", "multus/host/apply.sh"], () => ({
  ...places,
  root: "",
  reference_plugins: referencePlugins.join(" "),
  vlan_script: readShell("multus/host/vlan.sh"),
}));
const cleanupScript = hostScript(["multus/host/claims.sh", "multus/host/cleanup.sh"], () => places);

export interface HostSteps {
  readonly cleanup: remote.Command;
  readonly apply: remote.Command;
}

function setUpHost(
  { name, args, spec, plan, parent }: Context,
  node: string,
  login: HostArgs,
  rights: pulumi.Resource[],
): HostSteps {
  const host = new Host({ component: name, node, args: login, ssh: args.ssh, parent });
  const { needs = [], configs } = lookUp(plan.nodes, node) ?? {};
  const plugins = needs.filter(({ kind, subject }) => kind === "plugin" && referencePlugins.includes(subject));

  const prepare = host.step("prepare", {
    script: prepareScript,
    timeoutSeconds: 900,
    variables: {
      bin_dir: spec.cniBinDir,
      plugins: spec.provide.plugins ? [...new Set(plugins.map(({ subject }) => subject))].join(" ") : "",
      install_packages: spec.installPackages,
    },
  });

  const cleanup = host.cleanup(
    "cleanup",
    {
      script: cleanupScript,
      variables: {
        config_dir: spec.cniConfigDir,
        runs_multus: Boolean(spec.multus),
        runs_whereabouts: Boolean(spec.images.whereabouts),
      },
    },
    { dependsOn: [prepare, ...rights] },
  );

  const variables = {
    bin_dir: spec.cniBinDir,
    // A DaemonSet brings the others, which may be later than this step. The check pod waits for those.
    needs: needsTable(
      needs.filter(({ kind, subject }) => kind !== "file" && (kind !== "plugin" || referencePlugins.includes(subject))),
    ),
    configs: sortedEntries(configs)
      .map((entry) => entry.join(" "))
      .join("\n"),
    provide_vlans: spec.provide.vlanLinks,
    provide_dhcp: spec.provide.dhcpDaemon,
    verify: spec.verify,
  };
  const { attempt } = new Hub(`${name}/${node}/attempt`, JSON.stringify([variables, spec.provide.plugins]), { parent });
  const apply = host.step(
    "apply",
    { script: applyScript, variables: { ...variables, attempt } },
    { dependsOn: [cleanup] },
  );
  return { cleanup, apply };
}

/** @param rights What Multus may do. A node is cleaned before that goes. */
export const setUpHosts = (context: Context, rights: pulumi.Resource[]): Record<string, HostSteps> =>
  mapRecord(context.args.nodes, (login, node) => setUpHost(context, node, login, rights));
