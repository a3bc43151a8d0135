# shellcheck shell=sh disable=SC2034
# What the steps and the cleanup share.
state_dir=/var/lib/podnet/calico
owner_mark=$state_dir/owner
ledger=$state_dir/files
network_manager_file=/etc/NetworkManager/conf.d/calico.conf

# note PATH: call it before writing there. Only what we were the first to write is removed in the end.
note() {
  [ ! -e "$1" ] || return 0
  mkdir -p "$state_dir"
  grep -qsxF "$1" "$ledger" || echo "$1" >>"$ledger"
}

reload_network_manager() {
  systemctl is-active --quiet NetworkManager 2>/dev/null || return 0
  systemctl reload NetworkManager
}
