# shellcheck shell=sh disable=SC2154
# What `podnet status` asks of a host.
on_inspect() {
  if $leave_to_ansible; then
    need_files "$role_unit"
    return
  fi
  need_claim
  need_first_cni_config "$cni_file"
  for plugin in bridge host-local loopback portmap; do need_files "$cni_bin_dir/$plugin"; done
  echo "installed $node $(fingerprints)"
  if [ -d "$confirmed" ]; then echo "rollout confirmed"; else echo "rollout unconfirmed"; fi
  need_files "$program" "$view"
  [ -s "$program" ] && [ -s "$view" ] || return 0
  report=$("$program" status --json 2>/dev/null)
  case $report in '{'*) echo "status $report" ;; *) fault "\`kubenet status\` does not run" ;; esac
}
