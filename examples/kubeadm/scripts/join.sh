# shellcheck shell=sh disable=SC2154
[ ! -f /etc/kubernetes/admin.conf ] || fail "this machine is a control plane, so it is not joined as a worker."

as_kubelet() { kubectl --kubeconfig=/etc/kubernetes/kubelet.conf "$@"; }

identify
certificate=/var/lib/kubelet/pki/kubelet-client-current.pem
if [ -f "$certificate" ] && [ -f "$record" ]; then
  joined_as=$(cat "$record")
  registered_as=$(as_kubelet get node "$known_as" --ignore-not-found \
    --output=go-template="{{index .metadata.labels \"$label\"}}")
  if [ "$known_as $joined_as" = "$node $address" ]; then
    # A kubelet registers only when it starts, so this brings back a Node that has been deleted.
    [ -n "$registered_as" ] || systemctl restart kubelet
    exit 0
  fi
  # A renamed or renumbered worker has been drained by now.
  [ "$registered_as" != "$joined_as" ] || fail "this machine is still the Node $known_as, so it is not reset. Check \
its host. To give the machine to $node, remove $known_as in an up of its own."
fi
start_afresh
# First, since the kubelet may finish a join that was cut short. Its certificate tells.
write "$record" "$address"

retry="Mend the cause above, and run up again. After 24 hours the token has expired: add --replace '**::invite'."
kubeadm join --config=/dev/stdin <<EOF || fail "kubeadm join has failed. $retry"
apiVersion: kubeadm.k8s.io/v1beta4
kind: JoinConfiguration
discovery:
  bootstrapToken: { apiServerEndpoint: "$api_server:6443", token: "$token", caCertHashes: ["sha256:$ca_hash"] }
nodeRegistration:
  name: "$node"
  ignorePreflightErrors: $preflight
  kubeletExtraArgs:
    - { name: node-ip, value: "$address" }
    - { name: node-labels, value: "$label=$address" }
EOF
