import pulumi
import pulumi_podnet as podnet

other = podnet.KubenetMesh("other", pod_cidr="172.19.0.0/16", nodes={"z": {"index": 9, "host": "192.0.2.9"}})

podnet.KubenetMesh(
    "mesh",
    pod_cidr="172.18.0.0/16",
    mtu=1380,
    rollout=podnet.KubenetRollout.ATOMIC,
    nodes={
        "hostKey": {
            "index": 1,
            "host": "192.0.2.1",
            "listen_port": 51900,
            "ssh": {"password": pulumi.Config().require_secret("password")},
        },
        "pod_cidr": {"index": 2, "host": other.nodes["z"].endpoint},
    },
)

podnet.CalicoNetwork(
    "calico",
    version="3.32.1",
    pod_cidr="10.244.0.0/16",
    service_cidr="10.96.0.0/12",
    pools={"main": {"cidr": "10.244.0.0/17", "block_size": 25, "encapsulation": podnet.CalicoEncapsulation.NONE}},
    felix={"logSeverityScreen": "Warning", "healthPort": 9199, "failsafeInboundHostPorts": [{"protocol": "tcp", "port": 22}]},
    bgp={
        "as_number": 4200000001,
        "filters": {
            "edge": {
                "import_": [
                    {"action": podnet.CalicoFilterAction.REJECT, "cidr": "10.0.0.0/8", "match": podnet.CalicoFilterMatch.IN_}
                ]
            }
        },
    },
)

podnet.ContivNetwork(
    "contiv",
    version="1.2.1",
    accept_end_of_life=True,
    container_runtime=podnet.ContivRuntime.DOCKER,
    pod_cidr="10.233.64.0/18",
    service_cidr="10.233.0.0/18",
    api_server={"host": "192.0.2.10", "port": 6443},
    nodes={"m1": {"host": "192.0.2.10", "address": "192.0.2.10", "control_plane": True}},
)

podnet.MultusAttachments(
    "multus",
    version="4.3.0",
    attachments={
        "storage": {
            "host_device": {"pci_bus_id": "0000:3d:00.1"},
            "tuning": {"tx_q_len": 2000, "sysctl": {"net.ipv4.conf.IFNAME.arp_filter": "1"}},
            "cni_version": podnet.MultusCniVersion.V100,
        }
    },
)

podnet.NetworkPolicyEnforcer("enforcer", version="1.1.1", node_agent={"node_selector": {"node_selector": "podCidr"}})
