# shellcheck shell=sh disable=SC2154
# What `podnet status` asks of a host: all that its attachments need. Follows needs.sh and obstacles.sh.
on_inspect() {
  need_claim
  for attachment in $configured; do need_files "$node_config_dir/$attachment.conflist"; done
  missing_needs | sed 's/^[^:]*:/fault/'
  report_obstacles
  [ -n "$multus_plugin" ] || return 0
  earlier=$(earlier_cni_configs "$config_dir/00-multus.conf" | head -n 1)
  [ -z "$earlier" ] || fault "$earlier sorts before 00-multus.conf, so new pods get no second network"
}
