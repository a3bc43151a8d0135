import { describe, expect, it } from "vitest";
import { configOf, type Outcome, podnet } from "../../support/podnet";
import { current, importCluster, old, type Vars } from "./samples";

/** What the age decides, in short. */
function networkOf(outcome: Outcome): string {
  const { pools, cni, etcd } = configOf(outcome).calico as {
    pools: Record<string, { encapsulation: string; blockSize: number }>;
    cni: { networkName?: string };
    etcd?: object;
  };
  const parts = Object.values(pools).map(({ encapsulation, blockSize }) => `${encapsulation}/${blockSize}`);
  return [...parts, cni.networkName, etcd && "etcd"].filter(Boolean).join(" ");
}

describe("the age of an inventory", () => {
  it.each<[Vars, string, string, typeof old?]>([
    [{ kube_version: "v1.12.3" }, "ipip/26 cni0 etcd", "kube_version v1.12.3 points to Kubespray 2.8", old],
    [{ kube_version: "v1.18.10" }, "ipip/24 cni0 etcd", "points to Kubespray 2.14", old],
    [{ kube_version: "v1.21.4" }, "ipip/24 cni0", "kube_version v1.21.4 fits Kubespray 2.16 and 2.17. Either way"],
    [{ kube_version: "{{ k8s }}", k8s: "v1.22.8" }, "ipip/24 cni0", "kube_version v1.22.8 points to Kubespray 2.18"],
    [{ kube_version: "v1.22.8", enable_dual_stack_networks: true }, "ipip/24 none/116 cni0", "Kubespray 2.18"],
    [{ kube_version: "v1.23.7" }, "vxlan/24", "points to Kubespray 2.19"],
    [{ kube_version: "v1.24.6" }, "vxlan/26", "points to Kubespray 2.20"],
    [{ kube_version: "1.31.3", enable_dual_stack_networks: true }, "vxlan/26 vxlan/122", "points to Kubespray 2.28"],
    [{ kube_version: "1.40.0" }, "vxlan/26", "kube_version 1.40.0 points to"],
    [{ calico_version: "v3.19.2" }, "ipip/24 cni0", "calico_version v3.19.2 points to Kubespray 2.17"],
    [{ etcd_kubeadm_enabled: false }, "ipip/24 cni0", "the variable etcd_kubeadm_enabled points to Kubespray 2.18"],
    [{ kube_version: "v1.28.6", etcd_kubeadm_enabled: false }, "vxlan/26", "v1.28.6 points to Kubespray 2.24"],
    [{ docker_options: "--debug" }, "ipip/24 cni0", "the group kube-master points to Kubespray 2.15", old],
    [{}, "ipip/24 cni0", "the group kube-master points to Kubespray 2.15", old],
    [{ kube_version: "v1.21.5" }, "ipip/24 cni0", "fits 2.17 to 2.19. Either way", old],
    [{ calico_cni_name: "k8s-pod-network" }, "vxlan/26", "fits Kubespray 2.19 or later, and the newest is taken", old],
    [
      { argocd_enabled: false },
      "ipip/24 cni0",
      "kube-master with the variable argocd_enabled points to Kubespray 2.18",
      old,
    ],
    [
      { kube_version: "v1.22.8", calico_cni_name: "k8s-pod-network" },
      "vxlan/24",
      "kube_version v1.22.8 with the variable calico_cni_name points to Kubespray 2.19",
    ],
    [
      { kube_version: "{{ lookup('env', 'V') }}" },
      "vxlan/26",
      "the group kube_control_plane fits Kubespray 2.16 or later",
    ],
  ])("is told from %j: %s", async (vars, network, why, groups) => {
    const imported = await importCluster(groups ?? current, vars);
    expect(networkOf(imported)).toBe(network);
    expect(imported.err).toContain(why);
  });

  it.each<[Vars, string, typeof old?]>([
    [
      { kube_version: "v1.30.4" },
      "the group kube-master fits Kubespray 2.15 or earlier, but kube_version v1.30.4",
      old,
    ],
    [{ kube_version: "v1.21.4", calico_version: "v3.31.7" }, "v1.21.4 fits Kubespray 2.16 to 2.19, but calico_version"],
    [{ kube_version: "v1.21.4", kubeadm_patches: [] }, "but the variable kubeadm_patches fits 2.21 or later"],
    [
      { kube_version: "v1.26.5", auto_renew_certificates: true },
      "kube-master with the variable auto_renew_certificates fits Kubespray 2.16 or earlier, but",
      old,
    ],
    [{ ipip: true, calico_cni_name: "cni0" }, "the variable ipip fits Kubespray 2.18 or earlier, but"],
    [{ kube_version: "v1.23.4" }, "kube_version v1.23.4 fits Kubespray 2.18 and 2.19"],
  ])("is asked for with %j", async (vars, why, groups) => {
    const { status, out, err } = await importCluster(groups ?? current, vars);
    expect([status, out]).toEqual([1, ""]);
    for (const said of [why, "calico_vxlan_mode (Never or Always)", "--kubespray"]) expect(err).toContain(said);
    expect(networkOf(await importCluster(groups ?? current, vars, {}, "--kubespray", "v2.18.1"))).toBe("ipip/24 cni0");
  });

  it("is not asked for where the inventory sets all that it would decide", async () => {
    const imported = await importCluster(old, {
      ...{ kube_version: "v1.30.4", calico_network_backend: "bird", calico_pool_blocksize: 25 },
      ...{ calico_ipip_mode: "Always", calico_vxlan_mode: "Never" },
      calico_cni_name: "cni0",
    });
    expect(networkOf(imported)).toBe("ipip/25 cni0");
    const between = await importCluster(current, { kube_version: "v1.24.2", calico_pool_blocksize: 25 });
    expect(networkOf(between)).toBe("vxlan/25");
  });

  it.each<[string, string]>([
    ["v1.9.5", "installs 3.1 or earlier. adopt takes over 3.27 or later"],
    ["v1.21.4", "installs 3.17 or 3.19. adopt takes over 3.27 or later"],
    ["v1.32.0", "installs 3.29. The first `up` upgrades Calico."],
    ["v1.29.2", "Give the one that runs with -e calico_version=VERSION."],
  ])("tells which Calico runs beside Kubernetes %s", async (kube_version, advice) => {
    const groups = kube_version === "v1.9.5" ? old : current;
    expect((await importCluster(groups, { kube_version })).err).toContain(advice);
  });

  it("is not told from the Calico that the command line asks for", async () => {
    const given = (groups: typeof old | typeof current, version: string) =>
      importCluster(groups, {}, {}, "-e", `calico_version=${version}`);
    expect(networkOf(await given(old, "v3.31.7"))).toBe("ipip/24 cni0");
    expect(networkOf(await given(current, "v3.19.2"))).toBe("ipip/24 cni0");
  });

  it("does not leave a new cluster's IPv6 without routes", async () => {
    const vars = { kube_version: "v1.28.6", enable_dual_stack_networks: true };
    expect(networkOf(await importCluster(current, vars, {}, "--no-adopt"))).toBe("vxlan/26 vxlan/122");
  });

  it("is told from one file of group_vars, with a reminder of the others", async () => {
    const file = "group_vars/k8s_cluster/k8s-cluster.yml";
    const imported = await podnet(["import", file], { [file]: "kube_version: v1.21.4\nkube_network_plugin: calico\n" });
    expect(networkOf(imported)).toBe("ipip/24 cni0");
    expect(imported.err).toContain("is read without the other files of group_vars");
  });

  it("is given by --kubespray as a release, old or current", async () => {
    const given = (name: string) => importCluster(current, { kube_version: "v1.23.7" }, {}, "--kubespray", name);
    expect(networkOf(await given("old"))).toBe("ipip/24 cni0");
    expect(networkOf(await given("current"))).toBe("vxlan/26");
    expect(networkOf(await given("2.14"))).toBe("ipip/24 cni0 etcd");
    expect((await given("new")).err).toContain("--kubespray: takes a release such as 2.18");
  });
});
