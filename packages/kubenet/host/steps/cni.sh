# shellcheck shell=sh disable=SC2154
# The first step's part in getting the CNI plugins and file to where the runtime looks. A folder that the args state is
# the only one used. Beside a default one, the runtime's own is served too.

check_config_folder() {
  former_dir='' copy_dir=''
  [ ! -f "$runtime_folder" ] || read -r former_dir <"$runtime_folder"
  if runtime_reads_configs_in "${cni_file%/*}" "${cni_file##*/}"; then
    # It is kept for a revert of the args, and for a k3s that has stopped and taken its containerd along.
    if [ -n "$former_dir" ] && runtime_reads_configs_in "$former_dir"; then copy_dir=$former_dir; fi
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
    if [ -z "$file" ] || same_file "$file" "$flannel_file"; then continue; fi
    cure="Remove it, and what wrote it."
    $adopt || ! grep -q '"flannel"' "$file" || cure="$cure To take flannel over with its pods running, set adopt to true."
    refuse "$file sorts before ${cni_file##*/}, so pods would use that network. $cure"
  done <<END
$earlier
END
}

# has_our_plugins FOLDER. A package may have taken the links' place since.
has_our_plugins() {
  for plugin in $plugins; do [ ! -L "$1/$plugin" ] || ! grep -qsxF "$1/$plugin" "$state/plugins" || return 0; done
  return 1
}

check_plugin_folder() {
  link_dir=
  ! runtime_reads_plugins_in "$cni_bin_dir" || return 0
  folders=$(printf '%s\n' "$runtime_bin_dirs" | paste -sd ' ' -) lacking=$(plugins_runtime_lacks) writable=$(writable_runtime_bin_dir)
  if $bin_dir_is_stated; then
    if [ -z "$lacking" ]; then tell=warn; else tell=refuse; fi
    $tell "$runtime looks for CNI plugins in $folders, and not in $cni_bin_dir. Remove cniBinDir, or set it to that."
  elif [ -n "$lacking" ] || has_our_plugins "$writable"; then
    link_dir=$writable
    [ -n "$link_dir" ] || refuse "$runtime looks for CNI plugins in $folders, which is read-only. Have it look in $cni_bin_dir."
  elif [ -n "${plugins_url-}" ]; then
    warn "$runtime has plugins of its own in $folders, and does not use those of cniPlugins. To use them, have it look in $cni_bin_dir."
  fi
}

# Links in an earlier folder stay until the cleanup: a revert may need them, and not run this step.
serve_plugins() {
  # shellcheck disable=SC2086 # a list of names
  for served in "$cni_bin_dir" ${link_dir:+"$link_dir"}; do provide_cni_plugins "$served" "$state/plugins" $plugins; done
}

# The host program writes the copy, once the network works.
note_config_folder() {
  [ "$former_dir" != "$copy_dir" ] || return 0
  if [ -n "$copy_dir" ]; then put_text "$runtime_folder" 644 "$copy_dir"; else rm "$runtime_folder"; fi
  [ -z "$former_dir" ] || same_folder "$former_dir" "${cni_file%/*}" || rm -f "$former_dir/${cni_file##*/}"
}
