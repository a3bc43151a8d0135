# shellcheck shell=sh disable=SC2034,SC2154
# Comes before every script. `kubeadm reset` empties the folder of these marks, so none outlives what it describes.
owner=/etc/kubernetes/pki/podnet-owner   # the node's name, written before kubeadm starts
record=/etc/kubernetes/pki/podnet-record # the settings that it was set up with
label=pulumi-podnet/joined-as

fail() {
  echo "$node: $*" >&2
  exit 1
}

admin() { kubectl --kubeconfig=/etc/kubernetes/admin.conf "$@"; }

# Whether kubeadm init has run to its end here. It fails if this is not the control plane that the config describes.
has_cluster() {
  [ -f "$record" ] || return 1
  [ "$(cat "$owner")" = "$node" ] || fail "this machine is $(cat "$owner"). A control plane cannot be renamed or moved."
  [ "$(cat "$record")" = "$settings" ] || fail "kubeadm init cannot change a cluster. Revert the config, or make the
change by hand and then in $record, which must read:
$settings"
}

# Leaves a machine that is fit for kubeadm, and ours.
start_afresh() {
  for program in kubeadm kubelet kubectl; do
    command -v "$program" >/dev/null || fail "$program is missing. Install it, and run up again."
  done
  if [ -f "$owner" ]; then
    kubeadm reset --force
  elif [ -f /etc/kubernetes/kubelet.conf ]; then
    fail "this machine is a node that this program has not set up. If it is free, run kubeadm reset there."
  fi
  mkdir -p "${owner%/*}"
  echo "$node" >"$owner"
}

record_settings() {
  printf '%s\n' "$settings" >"$record.new"
  mv "$record.new" "$record"
}
