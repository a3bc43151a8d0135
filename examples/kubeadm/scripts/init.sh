# shellcheck shell=sh disable=SC2154
if has_cluster; then exit 0; fi
[ "$1" = create ] || fail "this machine has no cluster, but the stack has made one. Check its host, or restore a backup."
[ -f "$awaits_init" ] || fail_for_lost_cluster
start_afresh

# With no podSubnet, Kubernetes gives out no Node.spec.podCIDR. The mesh has its own subnets.
kubeadm init --skip-token-print --config=/dev/stdin <<EOF
apiVersion: kubeadm.k8s.io/v1beta4
kind: InitConfiguration
localAPIEndpoint: { advertiseAddress: "$address" }
nodeRegistration:
  name: "$node"
  ignorePreflightErrors: $preflight
  kubeletExtraArgs:
    - { name: node-ip, value: "$address" }
---
apiVersion: kubeadm.k8s.io/v1beta4
kind: ClusterConfiguration
kubernetesVersion: $(kubeadm version --output=short)
networking: { serviceSubnet: "$service_cidr" }
---
$kubelet
---
$kube_proxy
EOF
# kubeadm always makes a token of its own.
admin delete secrets --namespace=kube-system --field-selector=type=bootstrap.kubernetes.io/token
write "$record" "$settings"
rm "$awaits_init"
