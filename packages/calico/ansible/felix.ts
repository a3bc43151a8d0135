// Felix's settings, which Kubespray spreads over calico-node's environment and the FelixConfiguration.
import type { Setting } from "../../core/ansible/setting";
import { hasLogin, isSecretName } from "../../core/ansible/templates";
import type { Variables } from "../../core/ansible/variables";
import { tidy } from "../../core/tidy";
import { derivedFelixSettings } from "../plan/felix";
import { felixSpelling } from "../rules/upstream/felix";
import { felixFields } from "../rules/upstream/felix-fields";
import type { RoleDefaults } from "./defaults";

type Settings = Record<string, Setting<unknown> | undefined>;

/** By Felix's name: the variable, and the value that needs no mention. */
const variables: Record<string, [name: string, standard?: string]> = {
  bpfExternalServiceMode: ["calico_bpf_service_mode", "Tunnel"],
  bpfLogLevel: ["calico_bpf_log_level"],
  chainInsertMode: ["calico_felix_chaininsertmode", "Insert"],
  featureDetectOverride: ["calico_feature_detect_override"],
  floatingIPs: ["calico_felix_floating_ips", "Disabled"],
  healthHost: ["calico_healthhost", "localhost"],
  // The role's variable in the environment beats its calico_felix_log_severity_screen.
  logSeverityScreen: ["calico_loglevel", "Info"],
  mtuIfacePattern: ["calico_felix_mtu_iface_pattern"],
  prometheusGoMetricsEnabled: ["calico_felix_prometheusgometricsenabled", "true"],
  prometheusMetricsPort: ["calico_felix_prometheusmetricsport", "9091"],
  prometheusProcessMetricsEnabled: ["calico_felix_prometheusprocessmetricsenabled", "true"],
  reportingInterval: ["calico_felix_reporting_interval", "0s"],
  usageReportingEnabled: ["calico_usage_reporting", "false"],
};

/** The field that an environment variable such as FELIX_LOGPREFIX sets, if that takes the value as it is. */
function fieldFor(variable: string, value: string): string | undefined {
  const [field, rule] =
    Object.entries(felixFields).find(([name]) => `felix_${name}`.toLowerCase() === variable.toLowerCase()) ?? [];
  if (field === undefined || Object.hasOwn(derivedFelixSettings, field)) return undefined;
  return rule?.safeParse(tidy(rule, value)).success ? field : undefined;
}

function extraEnvironment(vars: Variables): { felix: Settings; env: Settings } {
  const [felix, env] = [new Map<string, Setting>(), new Map<string, Setting>()];
  for (const name of vars.keys("calico_node_extra_envs")) {
    const path = ["calico_node_extra_envs", name];
    const setting = isSecretName(name) ? undefined : vars.get(path);
    const field = fieldFor(name, setting?.value ?? "");
    if (!setting || hasLogin(setting.value ?? ""))
      vars.leaveOut(path, "may be a secret, which nodeAgent.env cannot keep.");
    else if (field) felix.set(field, setting);
    else if (/^FELIX_/i.test(name))
      setting.leaveOut("no field of felix takes this value as it is. Set it there by hand.");
    else env.set(name, setting);
  }
  return { felix: Object.fromEntries(felix), env: Object.fromEntries(env) };
}

/** The args `felix` and `nodeAgent.env`. */
export function felixOf(
  vars: Variables,
  defaults: RoleDefaults,
  backend: string | undefined,
): { felix: Settings; env: Settings } {
  const extra = extraEnvironment(vars);
  const usesIpvs = (vars.optional("kube_proxy_mode").value ?? "ipvs") === "ipvs";
  const felix: Settings = {
    defaultEndpointToHostAction: vars.get("calico_endpoint_to_host_action").or("Return"),
    iptablesBackend: defaults.get("calico_iptables_backend").unless("Auto"),
    nftablesMode: vars.get("calico_nftable_mode").or("Disabled"),
    ...Object.fromEntries(
      Object.entries(variables).map(([field, [name, standard = ""]]) => [field, vars.get(name).unless(standard)]),
    ),
    ...(backend === "vxlan" && {
      vxlanVNI: vars.get("calico_vxlan_vni").unless("4096"),
      vxlanPort: vars.get("calico_vxlan_port").unless("4789"),
    }),
    ...(usesIpvs && {
      kubeNodePortRanges: vars.get("kube_apiserver_node_port_range").map((range) => [range.replace("-", ":")]),
    }),
    ...extra.felix,
  };
  // Not with `mapRecord`, as the order is that of the printed config.
  const spelled = Object.entries(felix).map(
    ([field, setting]) => [field, setting?.map((value) => felixSpelling(value, field))] as const,
  );
  return { felix: Object.fromEntries(spelled), env: extra.env };
}
