# shellcheck shell=sh disable=SC2034,SC2154
# Comes before every script. `kubeadm reset` empties the folder of these marks, so none outlives what it describes.
owner=/etc/kubernetes/pki/podnet-owner   # "<cluster id> <node>", written before kubeadm starts
record=/etc/kubernetes/pki/podnet-record # the settings that it was set up with
# These outlive a reset.
claims=/var/lib/podnet-kubeadm/$cluster_id.$node
awaits_init=$claims.awaits-init
label=pulumi-podnet/joined-as
token_label=pulumi-podnet/join-token

fail() {
  echo "$node: $*" >&2
  exit 1
}

admin() { kubectl --kubeconfig=/etc/kubernetes/admin.conf "$@"; }

# Sets `known_as` to the name that this stack has given the machine, if any. It fails on anyone else's node.
identify() {
  known_as=''
  if [ -f "$owner" ]; then
    read -r owner_id known_as <"$owner"
    [ "$owner_id" = "$cluster_id" ] || fail "this machine is $known_as of another stack's cluster ($owner_id, not \
$cluster_id). Check its host. If the machine is free, run kubeadm reset there."
  elif [ -f /etc/kubernetes/kubelet.conf ]; then
    fail "this machine is a node that this program has not set up. If it is free, run kubeadm reset there."
  fi
}

# Whether kubeadm init has run to its end here. It fails if this is not the control plane that the config describes.
has_cluster() {
  identify
  [ "${known_as:-$node}" = "$node" ] || fail "this machine is $known_as. A control plane cannot be renamed or moved."
  [ -f "$record" ] || return 1
  [ -f /etc/kubernetes/admin.conf ] || fail "this machine is a worker. A control plane cannot be moved."
  [ "$(cat "$record")" = "$settings" ] || fail "kubeadm init cannot change a cluster. Revert the config, or make the
change by hand and then in $record, which must read:
$settings"
}

fail_for_lost_cluster() {
  fail "this machine has no cluster, and is not the one that waits for kubeadm init. Check controlPlane and its host,
or restore a backup. If the stack has never had a cluster, run: pulumi up --replace '**::drain'"
}

# Leaves a machine that is fit for kubeadm, and ours.
start_afresh() {
  for program in kubeadm kubelet kubectl; do
    command -v "$program" >/dev/null || fail "$program is missing. Install it, and run up again."
  done
  identify
  [ -z "$known_as" ] || kubeadm reset --force
  mkdir -p "${owner%/*}"
  write "$owner" "$cluster_id $node"
}

write() {
  printf '%s\n' "$2" >"$1.new"
  mv "$1.new" "$1"
}

revoke_tokens() { admin delete secrets --namespace=kube-system --selector="$token_label"; }
