# shellcheck shell=sh disable=SC2154
# What `podnet status` asks of a host.

# A runtime may have been installed or moved since the first step asked it.
runtime_faults() {
  ask_runtime
  cure="give the node a new instanceId, and run \`pulumi up\`"
  [ -z "$(plugins_runtime_lacks)" ] || echo "$runtime does not find the CNI plugins: $cure"
  [ -z "$runtime" ] || [ -f "$runtime_config_dir/${cni_file##*/}" ] || runtime_reads_configs_in "${cni_file%/*}" ||
    grep -qs multus "$runtime_config_dir"/* || echo "$runtime reads CNI files in $runtime_config_dir, which has none of the mesh: $cure"
}

on_inspect() {
  if $leave_to_ansible; then
    need_files "$role_unit"
    return
  fi
  need_claim
  need_first_cni_config "$(cat "$runtime_folder" 2>/dev/null || echo "${cni_file%/*}")/${cni_file##*/}"
  for plugin in $plugins; do need_files "$cni_bin_dir/$plugin"; done
  runtime_faults 2>&1 | sed "s/^$node: //; s/^/fault /"
  echo "installed $node $(fingerprints)"
  if [ -d "$confirmed" ]; then echo "rollout confirmed"; else echo "rollout unconfirmed"; fi
  need_files "$program" "$view"
  [ -s "$program" ] && [ -s "$view" ] || return 0
  report=$("$program" status --json 2>/dev/null)
  case $report in '{'*) echo "status $report" ;; *) fault "\`kubenet status\` does not run" ;; esac
}
