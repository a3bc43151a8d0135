import pulumi
import pulumi_podnet as podnet

other = podnet.KubenetMesh(
    "other", pod_cidr="172.19.0.0/16", nodes={"z": podnet.KubenetNodeArgs(index=9, host="192.0.2.9")}
)

mesh = podnet.KubenetMesh(
    "mesh",
    podnet.KubenetMeshArgs(
        pod_cidr="172.18.0.0/16",
        mtu=1380,
        rollout=podnet.KubenetRollout.ATOMIC,
        nodes={
            "hostKey": podnet.KubenetNodeArgs(
                index=1,
                host="192.0.2.1",
                listen_port=51900,
                ssh=podnet.SshArgs(password=pulumi.Config().require_secret("password")),
            ),
            "pod_cidr": podnet.KubenetNodeArgs(index=2, host=other.nodes["z"].endpoint),
        },
    ),
)

calico = podnet.CalicoNetwork(
    "calico",
    version="3.32.1",
    pod_cidr="10.244.0.0/16",
    service_cidr="10.96.0.0/12",
    pools={
        "main": podnet.CalicoPoolArgs(
            cidr="10.244.0.0/17", block_size=25, encapsulation=podnet.CalicoEncapsulation.NONE
        )
    },
    felix={"logSeverityScreen": "Warning", "healthPort": 9199, "failsafeInboundHostPorts": [{"protocol": "tcp", "port": 22}]},
    bgp=podnet.CalicoBgpArgs(
        as_number=4200000001,
        filters={
            "edge": podnet.CalicoFilterArgs(
                import_=[
                    podnet.CalicoFilterRuleArgs(
                        action=podnet.CalicoFilterAction.REJECT, cidr="10.0.0.0/8", match=podnet.CalicoFilterMatch.IN_
                    )
                ]
            )
        },
    ),
)

podnet.ContivNetwork(
    "contiv",
    version="1.2.1",
    accept_end_of_life=True,
    container_runtime=podnet.ContivRuntime.DOCKER,
    pod_cidr="10.233.64.0/18",
    service_cidr="10.233.0.0/18",
    api_server=podnet.ContivApiServerArgs(host="192.0.2.10", port=6443),
    nodes={"m1": podnet.ContivNodeArgs(host="192.0.2.10", address="192.0.2.10", control_plane=True)},
)

multus = podnet.MultusAttachments(
    "multus",
    version="4.3.0",
    attachments={
        "storage": podnet.MultusAttachmentArgs(
            host_device=podnet.MultusHostDeviceArgs(pci_bus_id="0000:3d:00.1"),
            tuning=podnet.MultusTuningArgs(tx_q_len=2000, sysctl={"net.ipv4.conf.IFNAME.arp_filter": "1"}),
            cni_version=podnet.MultusCniVersion.V100,
        )
    },
)

podnet.NetworkPolicyEnforcer(
    "enforcer", version="1.1.1", node_agent=podnet.EnforcerNodeAgentArgs(node_selector={"node_selector": "podCidr"})
)

pulumi.export("address", mesh.addresses["pod_cidr"].tunnel_address)
pulumi.export("unencapsulated", calico.pools["main"].encapsulation.apply(lambda it: it is podnet.CalicoEncapsulation.NONE))
pulumi.export("annotations", multus.attachments["storage"].annotations)
