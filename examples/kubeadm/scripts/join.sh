# shellcheck shell=sh disable=SC2154
[ ! -f /etc/kubernetes/admin.conf ] || fail "this machine is a control plane, so it is not joined as a worker."

settings="$node $address $ca_hash"
certificate=/var/lib/kubelet/pki/kubelet-client-current.pem
if [ -f "$certificate" ] && [ -f "$record" ] && [ "$(cat "$record")" = "$settings" ]; then
  # A kubelet registers only when it starts, so this brings back a Node that has been deleted.
  found=$(kubectl --kubeconfig=/etc/kubernetes/kubelet.conf get node "$node" --ignore-not-found --output=name)
  [ -n "$found" ] || systemctl restart kubelet
  exit 0
fi
start_afresh
# First, since the kubelet may finish a join that was cut short. Its certificate tells.
record_settings

kubeadm join --config=/dev/stdin <<EOF
apiVersion: kubeadm.k8s.io/v1beta4
kind: JoinConfiguration
discovery:
  bootstrapToken: { apiServerEndpoint: "$api_server:6443", token: "podnet.$token", caCertHashes: ["sha256:$ca_hash"] }
nodeRegistration:
  name: "$node"
  ignorePreflightErrors: $preflight
  kubeletExtraArgs:
    - { name: node-ip, value: "$address" }
    - { name: node-labels, value: "$label=$address" }
EOF
