# shellcheck shell=sh disable=SC2154
# The first step's part in getting the CNI plugins and file to where the runtime looks. A folder that the args state is
# the only one used. Beside a default one, the runtime's own is served too.

check_config_folder() {
  copy_dir=
  if [ -z "$runtime" ] && ! $config_dir_is_stated && [ -f "$runtime_folder" ]; then
    # k3s takes its containerd along when it is stopped.
    read -r copy_dir <"$runtime_folder"
  elif runtime_reads_configs_in "${cni_file%/*}"; then
    :
  elif ! $config_dir_is_stated; then
    copy_dir=$runtime_config_dir
    is_writable "$copy_dir" || refuse "$runtime reads CNI files in $copy_dir, which is read-only. Give it a writable folder."
  else
    # Multus can be told to look for the primary network anywhere.
    if grep -qs multus "$runtime_config_dir"/*; then tell=warn; else tell=refuse; fi
    $tell "$runtime reads CNI files in $runtime_config_dir, and not in ${cni_file%/*}. Remove cniConfigDir, or set it to that."
  fi
  earlier=$(earlier_cni_configs "${copy_dir:-${cni_file%/*}}/${cni_file##*/}")
  while read -r file; do
    [ -z "$file" ] || refuse "$file sorts before ${cni_file##*/}, so pods would use that network. Remove it, and what wrote it."
  done <<END
$earlier
END
}

check_plugin_folder() {
  link_dir=
  ! runtime_reads_plugins_in "$cni_bin_dir" || return 0
  folders=$(printf '%s\n' "$runtime_bin_dirs" | paste -sd ' ' -)
  if $bin_dir_is_stated; then
    if [ -z "$(plugins_runtime_lacks)" ]; then tell=warn; else tell=refuse; fi
    $tell "$runtime looks for CNI plugins in $folders, and not in $cni_bin_dir. Remove cniBinDir, or set it to that."
  elif [ -n "$(plugins_runtime_lacks)" ]; then
    link_dir=$(printf '%s\n' "$runtime_bin_dirs" | while read -r folder; do ! is_writable "$folder" || { echo "$folder" && break; }; done)
    [ -n "$link_dir" ] || refuse "$runtime looks for CNI plugins in $folders, which is read-only. Have it look in $cni_bin_dir."
  fi
}

check_cni_folders() {
  ask_runtime
  check_config_folder
  check_plugin_folder
}

serve_plugins() {
  # Links in an earlier folder stay until the cleanup: a revert may need them, and not run this step.
  # shellcheck disable=SC2086 # a list of names
  provide_cni_plugins "$cni_bin_dir" "$state/plugins" $plugins
  [ -n "$link_dir" ] || return 0
  mkdir -p "$state"
  for plugin in $(plugins_runtime_lacks); do
    echo "$cni_bin_dir/$plugin $link_dir/$plugin" >>"$state/runtime-plugins"
    error=$({ mkdir -p "$link_dir" && ln -sfn "$cni_bin_dir/$plugin" "$link_dir/$plugin"; } 2>&1) ||
      cannot_write "$link_dir/$plugin" "$error"
  done
}

# The host program writes the copy, once the network works.
note_config_folder() {
  former_dir=
  [ ! -f "$runtime_folder" ] || read -r former_dir <"$runtime_folder"
  [ "$former_dir" != "$copy_dir" ] || return 0
  if [ -n "$copy_dir" ]; then put_text "$runtime_folder" 644 "$copy_dir"; else rm "$runtime_folder"; fi
  [ -z "$former_dir" ] || same_folder "$former_dir" "${cni_file%/*}" || rm -f "$former_dir/${cni_file##*/}"
}
