# shellcheck shell=sh disable=SC2154
# What `podnet status` asks of a host: all that its attachments need. Follows needs.sh.
on_inspect() {
  need_claim
  for attachment in $configured; do need_files "$node_config_dir/$attachment.conflist"; done
  missing_needs | sed 's/^[^:]*:/fault/'
}
