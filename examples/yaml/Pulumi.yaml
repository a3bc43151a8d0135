name: yaml
description: Three machines in a WireGuard mesh, from Pulumi YAML. It needs pulumi-resource-podnet on PATH, and no Node project.
runtime: yaml

resources:
  pods:
    type: podnet:KubenetMesh
    properties:
      podCidr: 172.18.0.0/16
      rollout: atomic
      ssh:
        user: admin
      nodes:
        a: { index: 1, host: 192.0.2.1 }
        b: { index: 2, host: 192.0.2.2 }
        c: { index: 3, host: 192.0.2.3 }

outputs:
  # The first preview already shows these.
  addresses: ${pods.addresses}
  # Known once the hosts have made their keys.
  nodes: ${pods.nodes}
