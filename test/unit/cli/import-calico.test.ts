import { describe, expect, it } from "vitest";
import type { CalicoNetworkArgs } from "../../../packages/calico/args";
import { planCalico } from "../../../packages/calico/plan";
import { configOf, type Outcome } from "../../support/podnet";
import { current, importCluster, importVars, old, type Vars } from "./samples";

/** The objects that the component makes of an import, to compare with those that the role makes. */
const calicoOf = (outcome: Outcome) => planCalico(configOf(outcome).calico as unknown as CalicoNetworkArgs);
const specsOf = (objects: { name: string; spec: object }[]) =>
  Object.fromEntries(objects.map(({ name, spec }) => [name, spec]));

describe("importing Calico", () => {
  it("keeps the defaults of the role of 2020 under the old names", async () => {
    const plan = calicoOf(await importCluster(old, {}));
    expect(specsOf(plan.pools)).toMatchObject({
      "default-pool": {
        cidr: "10.233.64.0/18",
        blockSize: 24,
        ipipMode: "Always",
        vxlanMode: "Never",
        natOutgoing: true,
      },
    });
    expect(plan.bgpConfiguration?.spec).toMatchObject({ asNumber: 64512, nodeToNodeMeshEnabled: true });
    expect(plan.spec).toMatchObject({
      adopt: true,
      backend: "bird",
      cni: { networkName: "cni0" },
      felix: { iptablesBackend: "Legacy" },
    });
  });

  it("keeps today's defaults under the current names, or when told to", async () => {
    const plan = calicoOf(await importCluster(current, {}));
    expect(plan.pools[0]?.spec).toMatchObject({ blockSize: 26, ipipMode: "Never", vxlanMode: "Always" });
    expect(plan.spec).toMatchObject({ backend: "vxlan", version: "3.31.7", nodeAgent: { limits: { memory: "500M" } } });
    expect(calicoOf(await importCluster(old, {}, {}, "--kubespray", "current"))).toEqual(plan);
    const fresh = calicoOf(await importCluster(current, {}, {}, "--no-adopt")).spec;
    expect(fresh).toMatchObject({
      adopt: false,
      cni: { bandwidth: true },
      felix: { defaultEndpointToHostAction: "Return" },
    });
  });

  it.each([
    [{ ipip: "False" }, "none"],
    [{ ipip_mode: "crosssubnet" }, "ipipCrossSubnet"],
    [{ calico_ipip_mode: "NEVER", calico_vxlan_mode: "CrossSubnet" }, "vxlanCrossSubnet"],
  ])("reads %j as %s", async (vars, encapsulation) => {
    expect(calicoOf(await importCluster(old, vars)).spec.pools["default-pool"]).toMatchObject({ encapsulation });
  });

  it.each(["ipv6_stack", "enable_dual_stack_networks"])("makes the second pool for %s", async (name) => {
    const plan = calicoOf(await importCluster(current, { [name]: "yes", calico_pool_name: "pods" }));
    expect(specsOf(plan.pools)["pods-ipv6"]).toMatchObject({
      cidr: "fd85:ee78:d8a6:8607::1:0/112",
      blockSize: 122,
      natOutgoing: false,
    });
  });

  it("gives routers the names and numbers that the role does", async () => {
    const tor = { router_id: "192.0.2.1", as: "65000", scope: "global" };
    const shared = {
      peer_with_router: "True",
      peers: [tor],
      calico_advertise_service_external_ips: ["198.51.100.0/24"],
    };
    const rack = { router_id: "192.0.2.2", as: "1.10", name: "rack", sourceaddress: "None", password: "hunter2" };
    const imported = await importCluster(old, shared, { a1: { local_as: "65021", peers: [tor, rack] } });
    const plan = calicoOf(imported);
    expect(Object.keys(specsOf(plan.peers))).toEqual(["global-192.0.2.1", "a1-rack"]);
    expect(specsOf(plan.peers)["a1-rack"]).toMatchObject({
      node: "a1",
      peerIP: "192.0.2.2",
      asNumber: 65546,
      sourceAddress: "None",
    });
    expect(plan.nodes.a1?.annotations).toEqual({ "projectcalico.org/ASNumber": "65021" });
    expect(plan.bgpConfiguration?.spec).toMatchObject({
      nodeToNodeMeshEnabled: false,
      serviceExternalIPs: [{ cidr: "198.51.100.0/24" }],
    });
    expect(plan.pools[0]?.spec.natOutgoing).toBe(false);
    expect(imported.err).toContain("peers[1].password: ");
    expect(imported.out + imported.err).not.toContain("hunter2");
    expect(
      calicoOf(await importCluster(current, { ...shared, calico_network_backend: "bird" })).pools[0]?.spec.natOutgoing,
    ).toBe(true);
  });

  it.each(["kube_control_plane", "kube-master"])(
    "follows the first host of %s, not the first by name",
    async (name) => {
      const groups = { [name]: ["m1", "a1"], kube_node: ["a2"], k8s_cluster: ["a1", "a2", "m1"] };
      const own = { peer_with_router: true, peers: [{ router_id: "192.0.2.1", as: 65000, scope: "global" }] };
      const imported = await importCluster(groups, { calico_network_backend: "bird" }, { m1: own });
      expect(Object.keys(specsOf(calicoOf(imported).peers))).toEqual(["global-192.0.2.1"]);
    },
  );

  it("keeps a node mesh off that the inventory has turned off", async () => {
    const own = { a1: { peer_with_router: true, peers: [{ router_id: "192.0.2.1", as: 65000 }] } };
    const meshWith = async (vars: Vars) => calicoOf(await importCluster(old, vars, own)).spec.bgp.nodeMesh;
    expect([await meshWith({}), await meshWith({ nodeToNodeMeshEnabled: "false" })]).toEqual([true, false]);
  });

  it("keeps the bastion with --limit, and says that etcd's hosts are beyond it", async () => {
    const own = { bastion: { ansible_host: "192.0.2.9" }, e1: { ip: "192.0.2.5" } };
    const groups = { ...current, etcd: ["e1"] };
    const imported = await importCluster(groups, { calico_datastore: "etcd" }, own, "--limit", "k8s_cluster");
    expect(configOf(imported).calico?.ssh).toEqual({ proxy: { host: "192.0.2.9" } });
    expect(imported.err).toContain("none of these hosts is in the group etcd");
  });

  it.each([
    ["unrelated=1 calico_mtu=1400 calico_ds_nodeselector='role: pods'"],
    ['n=1400 calico_mtu={{ n }}  calico_ds_nodeselector="role: pods" '],
    ['{"calico_mtu": 1400, "calico_ds_nodeselector": "role: pods"}'],
  ])("takes -e %s as Ansible does", async (extra) => {
    expect(configOf(await importCluster(current, {}, {}, "-e", extra)).calico).toMatchObject({
      podMtu: 1400,
      nodeAgent: { nodeSelector: { role: "pods" } },
    });
  });

  it("lists a CNI log that is turned off, host keys, and whatever is named like a credential", async () => {
    const names = ["DB_PWD", "APIKEY", "CLOUD_CREDENTIALS"];
    const calico_node_extra_envs = Object.fromEntries(names.map((name) => [name, "hunter2"]));
    const { status, out, err } = await importCluster(current, {
      calico_cni_log_file_path: false,
      calico_node_extra_envs,
    });
    expect(status).toBe(0);
    expect(out + err).not.toContain("hunter2");
    for (const said of [...names, "calico_cni_log_file_path: the plugin always logs", "known_hosts is not read"])
      expect(err).toContain(said);
  });

  it("makes reflectors, alone and in groups", async () => {
    const groups = { ...old, "calico-rr": ["a2"] };
    const plain = calicoOf(await importCluster(groups, { cluster_id: "244.0.0.1" }));
    expect(Object.keys(specsOf(plain.peers))).toEqual(["peer-to-rrs", "rr-mesh"]);
    expect(plain.nodes.a2?.annotations).toEqual({ "projectcalico.org/RouteReflectorClusterID": "244.0.0.1" });
    const grouped = calicoOf(
      await importCluster(groups, { cluster_id: "244.0.0.1", calico_rr_id: "rr1", calico_group_id: "g1" }),
    );
    expect(Object.keys(specsOf(grouped.peers))).toEqual(["rr-mesh", "rr1-to-node"]);
    expect(grouped.nodes.a1?.labels).toEqual({ "calico-group-id": "g1" });
    expect((await importCluster(groups, {})).err).toContain(
      "cluster_id of a2: is not set, and a route reflector needs it",
    );
  });

  it("finds etcd's members and each node's certificate", async () => {
    const shared = { calico_datastore: "etcd", kube_etcd_key_file: "{{ inventory_hostname }}.key" };
    const imported = await importCluster({ ...current, etcd: ["e1"] }, shared, { e1: { ip: "192.0.2.5" } });
    expect(configOf(imported).calico?.etcd).toEqual({
      endpoints: ["https://192.0.2.5:2379"],
      controlNode: "m1",
      files: {
        ca: "/etc/ssl/etcd/ssl/ca.pem",
        cert: "/etc/ssl/etcd/ssl/node-{node}.pem",
        key: "/etc/ssl/etcd/ssl/{node}.key",
      },
    });
    expect(imported.err).toContain("Not Kubernetes nodes, so left out: e1.");
  });

  it("carries the installation's settings", async () => {
    const imported = await importCluster(current, {
      ...{
        calico_version: "v3.32.1",
        calico_mtu: "1440",
        calico_ip_auto_method: "interface=eth.*",
        calico_loglevel: "debug",
      },
      ...{ typha_enabled: "yes", typha_secure: true, calico_bpf_enabled: 1, calico_bpf_service_mode: "dsr" },
      ...{ quay_image_repo: "mirror.example.net", calico_node_image_tag: "v3.32.1-fix", calico_vxlan_port: 8472 },
      loadbalancer_apiserver: { address: "192.0.2.100", port: 8443 },
      calico_node_extra_envs: {
        FELIX_XDPENABLED: false,
        TZ: "UTC",
        API_TOKEN: "hunter2",
        FELIX_ROUTEREFRESHINTERVAL: 60,
      },
    });
    expect(configOf(imported).calico).toMatchObject({
      ...{ version: "3.32.1", podMtu: 1440, addressDetection: { interface: "eth.*" }, ebpf: true },
      apiServer: { host: "192.0.2.100", port: 8443 },
      typha: { replicas: 1, tls: { secrets: { server: "typha-server" } } },
      felix: { logSeverityScreen: "Debug", bpfExternalServiceMode: "DSR", xdpEnabled: false, vxlanPort: 8472 },
      images: { registry: "mirror.example.net", node: "mirror.example.net/calico/node:v3.32.1-fix" },
      nodeAgent: { env: { TZ: "UTC" } },
    });
    expect(imported.err).toContain("calico_node_extra_envs.API_TOKEN: may be a secret");
    expect(imported.err).toContain("calico_node_extra_envs.FELIX_ROUTEREFRESHINTERVAL: no field of felix");
    expect(imported.out).not.toContain("hunter2");
  });

  it("carries a mirror of calicoctl, unless its URL holds a login", async () => {
    const calicoctl_download_url = "{{ files_repo }}/v{{ calico_ctl_version }}/calicoctl-linux-{{ image_arch }}";
    const from = (files_repo: string) => importCluster(current, { calicoctl_download_url, files_repo });
    expect(calicoOf(await from("https://files.example.net")).spec.calicoctl.url).toBe(
      "https://files.example.net/v{version}/calicoctl-linux-{arch}",
    );
    const { out, err } = await from("https://me:hunter2@files.example.net");
    expect(err).toContain("calicoctl_download_url: holds a login");
    expect(out + err).not.toContain("hunter2");
  });

  it.each([
    ["v1.28.6", "{{ calico_ctl_version }}", "v{version}"],
    ["v1.28.6", "dev{{ calico_version }}", "devv{version}"],
    ["v1.28.6", "v{{ calico_version }}", "v{version}"],
    ["1.32.5", "{{ calico_ctl_version }}", "{version}"],
  ])("spells the version in a mirror's URL as the role did with %s: %s", async (kube_version, written, folder) => {
    const calicoctl_download_url = `https://files.example.net/${written}/calicoctl`;
    const imported = await importCluster(current, { kube_version, calicoctl_download_url });
    expect(calicoOf(imported).spec.calicoctl.url).toBe(`https://files.example.net/${folder}/calicoctl`);
    expect(imported.err).toContain("mirrors must hold Calico 3.31.7");
  });

  it.each<[Vars, string]>([
    [{ etcd_kubeadm_enabled: true }, "/etc/kubernetes/ssl"],
    [{ etcd_deployment_type: "kubeadm", kube_cert_dir: "{{ kube_config_dir }}/pki" }, "/etc/kubernetes/pki"],
  ])("takes kubeadm's certificates for etcd with %j", async (vars, folder) => {
    const imported = await importCluster(current, { calico_datastore: "etcd", ...vars });
    const client = `${folder}/apiserver-etcd-client`;
    expect(configOf(imported).calico?.etcd).toMatchObject({
      files: { ca: `${folder}/etcd/ca.crt`, cert: `${client}.crt`, key: `${client}.key` },
    });
  });

  it("says what a source lacks for etcd", async () => {
    const { err } = await importVars("kube_network_plugin: calico\nkube_version: v1.17.5\n");
    expect(err).toMatch(/calico_datastore: is etcd by Kubespray's default, .* Give the inventory with its hosts/);
    const workers = await importCluster({ k8s_cluster: ["a1"] }, { calico_datastore: "etcd" });
    expect(workers.err).toContain("etcd_access_addresses: is not set, and no host is in the group etcd");
  });

  it("does not blame a template for a variable that it would not carry anyway", async () => {
    const { err } = await importCluster(current, { calico_crds_download_url: "{{ a }}", cni_download_url: "{{ a }}" });
    expect(err).toMatch(/calico_crds_download_url: the component brings[^]*cni_download_url: no arg stands/);
    expect(err).not.toContain("template");
  });

  it("lists a way of logging in only if it differs from the component's", async () => {
    const same = { ansible_connection: "ssh", ansible_become_method: "sudo" };
    expect((await importCluster(current, same)).err).not.toContain("Not carried over");
    const { err } = await importCluster(current, same, { m1: { ansible_connection: "local" } });
    expect(err).toContain("ansible_connection: every host is reached over SSH");
  });

  it("lists what has no effect, has no arg or differs between nodes", async () => {
    const shared = { calico_veth_mtu: 1440, calico_apiserver_enabled: true, local_as: 1, calico_pool_blocksize: 25 };
    const imported = await importCluster(current, shared, {
      a1: { calico_pool_blocksize: 27, kube_override_hostname: "Worker" },
    });
    for (const name of ["calico_veth_mtu", "calico_apiserver_enabled", "local_as"])
      expect(imported.err).toContain(`: ${name}: `);
    expect(imported.err).toContain(
      "calico_pool_blocksize: differs on a1. The cluster has one value, and it is that of m1.",
    );
    expect(calicoOf(imported).pools[0]?.spec.blockSize).toBe(25);
    expect(Object.keys(calicoOf(imported).nodes)).toEqual(["a2", "m1", "worker"]);
  });

  it.each([
    [{ calico_ipip_mode: "Always" }, "calico_ipip_mode: is on, and so is VXLAN"],
    [{ calico_version: "v3.40.0" }, 'calico_version: becomes calico.version: "3.40.0" is not a supported'],
    [{ nat_outgoing: "maybe" }, "nat_outgoing: is neither true nor false"],
    [{ calico_datastore: "sql" }, "calico_datastore: is not a choice. Use kdd or etcd."],
    [{ calico_vxlan_mode: "{{ 'Never' if a else 'Always' }}" }, "calico_vxlan_mode: is a template"],
    [{ peer_with_router: true, peers: "192.0.2.1" }, "peers of m1, a1 and a2: is not a list"],
    [{ kube_pods_subnet: ["10.0.0.0/16"] }, "kube_pods_subnet: is a list or a mapping"],
    [{ kube_override_hostname: "one" }, "would be the same Kubernetes node"],
  ])("refuses %j", async (vars, cause) => {
    expect(await importCluster(current, vars)).toMatchObject({
      status: 1,
      out: "",
      err: expect.stringContaining(cause) as string,
    });
  });

  it.each<[string, unknown]>([
    ["calico_loglevel", "verbose"],
    ["calico_node_memory_limit", "{{ memory | default('1G') }}"],
    ["calico_node_cpu_requests", ["150m"]],
    ["calico_felix_prometheusmetricsenabled", "maybe"],
    ["calico_node_image_tag", "{{ calico_version }}"],
    ["calico_version", "{{ versions | first }}"],
    ["quay_image_repo", { __ansible_vault: "6162" }],
    ["ansible_port", "ssh"],
    ["kube_network_plugin_multus", "{{ lookup('env', 'MULTUS') }}"],
  ])("lists %s as not carried over, and imports all else", async (name, value) => {
    const imported = await importCluster(current, { [name]: value });
    expect(configOf(imported)).toEqual(configOf(await importCluster(current, {})));
    expect(imported.err).toMatch(new RegExp(`^Not carried over:\\n(  list.json: ${name}\\b.*\\n)+\\n`));
  });

  it("leaves out one entry of the environment, unless the network depends on it", async () => {
    const withEntry = (name: string) =>
      importCluster(current, { calico_node_extra_envs: { TZ: "UTC", [name]: "{{ x }}" } });
    expect(configOf(await withEntry("GOMAXPROCS")).calico).toMatchObject({ nodeAgent: { env: { TZ: "UTC" } } });
    expect((await withEntry("FELIX_LOGSEVERITYFILE")).status).toBe(0);
    for (const name of ["IP_AUTODETECTION_METHOD", "FELIX_VXLANPORT", "FELIX_WIREGUARDENABLED", "AS"])
      expect((await withEntry(name)).status, name).toBe(1);
  });

  it("takes an unencapsulated pool without BIRD where Felix makes all routes", async () => {
    const imported = await importCluster(current, {
      calico_version: "3.32.1",
      calico_vxlan_mode: "Never",
      calico_node_extra_envs: { FELIX_PROGRAMCLUSTERROUTES: "Enabled" },
    });
    expect(configOf(imported).calico).toMatchObject({ backend: "vxlan", felix: { programClusterRoutes: "Enabled" } });
  });

  it("leaves out advertisements that no BIRD makes", async () => {
    const imported = await importCluster(current, { calico_advertise_cluster_ips: true });
    expect(configOf(imported).calico?.bgp).not.toHaveProperty("advertise");
    expect(imported.err).toContain("calico_advertise_cluster_ips: has no effect");
  });

  it.each([
    ["3.28.0", "The first `up` upgrades Calico."],
    ["v3.19.2", "upgrade with Kubespray first."],
  ])("replaces the version %s and its images, and says what follows", async (calico_version, consequence) => {
    const imported = await importCluster(current, { calico_version, calico_node_image_tag: "{{ calico_version }}" });
    expect(configOf(imported).calico?.version).toBe("3.31.7");
    expect(configOf(imported).calico).not.toHaveProperty("images");
    expect(imported.err).toContain(consequence);
  });

  it.each<[Vars, string]>([
    [{ kube_pods_subnet: "{{ x }}", calico_pool_cidr: "10.1.0.0/16" }, "kube_pods_subnet: is a template"],
    [{ kube_network_plugin: "{{ x }}", calico_datastore: "sql" }, "kube_network_plugin: is a template"],
    [{ calico_vxlan_mode: "{{ x }}", calico_ipip_mode: "Always" }, "calico_vxlan_mode: is a template"],
    [
      { kube_version: "v1.21.5", calico_vxlan_mode: "Always" },
      "calico_vxlan_mode: is on, and so is IPIP, by Kubespray's",
    ],
    [
      { kube_version: "v1.28.6", enable_dual_stack_networks: true },
      "calico_network_backend: is vxlan by Kubespray's default while calico_vxlan_mode_ipv6 is Never",
    ],
    [
      { calico_vxlan_mode: "Never" },
      "calico_network_backend: is vxlan by Kubespray's default while calico_vxlan_mode is",
    ],
    [{ calico_pool_cidr: "10.233.64.0/24", calico_pool_blocksize: 19 }, "calico_pool_blocksize: becomes"],
    [
      { peer_with_router: true, peers: [{ router_id: "192.0.2.1", as: 1 }] },
      "calico_network_backend: is not set, which gives",
    ],
  ])("blames nothing but the cause in %j", async (vars, cause) => {
    const { err } = await importCluster(current, vars);
    expect(err).toContain(`list.json: ${cause}`);
    expect(err).toContain("Found 1 problem.");
  });

  it.each<[Vars, RegExp]>([
    [{ kube_network_plugin: "Cilium" }, /is cilium, which no component takes over.*-e kube_network_plugin=calico/],
    [{ kube_network_plugin: "kube-ovn" }, /is kube-ovn, which no component/],
    [{ kube_network_plugin: "flannel" }, /is flannel, which KubenetMesh takes over.*kubectl get nodes/],
    [{ kube_network_plugin: "flannel", flannel_backend_type: "wireguard" }, /only where flannel_backend_type is vxlan/],
    [{ kube_network_plugin: "cni" }, /is cni, so the inventory does not describe the network/],
    [{ kube_network_plugin: "calcio" }, /is none of Kubespray's plugins. Did you mean "calico"/],
  ])("says what %j means, and no more", async (vars, advice) => {
    const { status, err } = await importCluster(current, { ...vars, kube_pods_subnet: "10.1.0.0/16" });
    expect([status, err.split("\n")]).toEqual([1, [expect.stringMatching(advice), ""]]);
  });

  it("imports the Multus beside another plugin", async () => {
    const imported = await importCluster(current, { kube_network_plugin: "cilium", kube_network_plugin_multus: true });
    expect(Object.keys(configOf(imported))).toEqual(["multus"]);
    expect(imported.err).toContain("kube_network_plugin: is cilium");
  });

  it("refuses a listing that lacks the variables of k8s_cluster", async () => {
    const { k8s_cluster, ...groups } = current;
    expect((await importCluster(groups, {})).err).toContain("a group that Kubespray makes as it runs");
  });

  it("reads a vars file with no hosts", async () => {
    const { calico } = configOf(
      await importVars('kube_network_plugin: Calico\ncalico_pool_cidr: "{{ kube_pods_subnet }}"\n'),
    );
    expect(calico).toMatchObject({ pools: { "default-pool": { cidr: "10.233.64.0/18" } } });
    expect(calico).not.toHaveProperty("nodes");
  });
});
