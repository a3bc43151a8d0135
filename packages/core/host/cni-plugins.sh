# shellcheck shell=sh
# The reference CNI plugins, from the distribution's package. Follows packages.sh.

packaged_plugin() {
  for plugin_dir in /usr/lib/cni /usr/libexec/cni; do
    if [ -x "$plugin_dir/$1" ]; then
      echo "$plugin_dir/$1"
      return
    fi
  done
  return 1
}

# provide_cni_plugins BIN_DIR LEDGER PLUGIN...: links the missing ones into BIN_DIR, and notes each link in LEDGER.
provide_cni_plugins() {
  plugin_bin=$1 plugin_ledger=$2
  shift 2
  for plugin; do
    [ ! -x "$plugin_bin/$plugin" ] || continue
    packaged_plugin "$plugin" >/dev/null ||
      install_packages "the CNI plugin $plugin" containernetworking-plugins containernetworking-plugins
    plugin_source=$(packaged_plugin "$plugin") ||
      fail "the distribution's package has no CNI plugin $plugin. Put it in $plugin_bin, then retry."
    [ ! -x "$plugin_bin/$plugin" ] || continue
    mkdir -p "${plugin_ledger%/*}"
    echo "$plugin_bin/$plugin" >>"$plugin_ledger"
    link_log=$(mkdir -p "$plugin_bin" 2>&1 && ln -sfn "$plugin_source" "$plugin_bin/$plugin" 2>&1) ||
      fail "cannot put the CNI plugin $plugin in $plugin_bin (${link_log##*: }). Put it there, or use another folder."
  done
}

# remove_cni_plugins LEDGER: removes our links, but not a file that has since taken one's place.
remove_cni_plugins() {
  [ -f "$1" ] || return 0
  while read -r plugin_link; do
    [ ! -L "$plugin_link" ] || rm -f "$plugin_link"
    rmdir "${plugin_link%/*}" 2>/dev/null || :
  done <"$1"
  rm -f "$1"
}
