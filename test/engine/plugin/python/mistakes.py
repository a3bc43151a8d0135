import pulumi_podnet as podnet

podnet.KubenetMesh(
    "mesh",
    pod_cidr="172.18.0.1/16",
    nodes={"a": {"index": 1, "host": "192.0.2.1"}, "b": {"index": 1, "host": "192.0.2.2"}},
)
