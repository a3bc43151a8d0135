# shellcheck shell=sh disable=SC2154,SC2086
# Provides the reference CNI plugins: from upstream's tarball if $plugins_url is set, and else from the distribution's
# package. Follows packages.sh, download.sh and cni-links.sh.

release_cure="Or set cniPlugins to { version: \"1.10.0\" }, to take the plugins from upstream's tarball."

packaged_plugin() {
  for plugin_dir in /usr/lib/cni /usr/libexec/cni; do
    if [ -x "$plugin_dir/$1" ] && ! leads_to_release "$plugin_dir/$1"; then
      echo "$plugin_dir/$1"
      return
    fi
  done
  return 1
}

# Sets $release, the folder of the stated release below a folder of plugins. It is empty if none is stated.
name_release() {
  release=
  [ -n "${plugins_url-}" ] || return 0
  release_sum=$(printf '%s\n' "$plugins_sums" | sed -n "s/^$(release_arch) //p")
  [ -n "$release_sum" ] || ! $plugins_sums_stated || fail "cniPlugins.sha256 has no checksum for $(release_arch). Add it."
  release=$release_store/$plugins_version${release_sum:+-$release_sum}
}

# A component that keeps no ledger can tell its links only by where they lead, and moves them only to a stated release.
is_in_ledger() { if [ "$plugin_ledger" = /dev/null ]; then [ -n "$release" ]; else grep -qsxF "$1" "$plugin_ledger"; fi; }

# needs_link PLUGIN: whether it is missing, or is a link of ours that leads to other plugins than the args ask for.
needs_link() {
  plugin_link=$plugin_bin/$1
  [ -e "$plugin_link" ] || return 0
  [ -x "$plugin_link" ] || fail "the CNI plugin $plugin_link cannot be run. Make it executable or remove it, then retry."
  is_in_ledger "$plugin_link" || return 1
  if leads_to_release "$plugin_link"; then
    [ "$(readlink "$plugin_link")" != "$release/$1" ]
  else
    [ -n "$release" ] && leads_to_package "$plugin_link"
  fi
}

# link_plugin PLUGIN TARGET
link_plugin() {
  mkdir -p "${plugin_ledger%/*}"
  grep -qsxF "$plugin_bin/$1" "$plugin_ledger" || echo "$plugin_bin/$1" >>"$plugin_ledger"
  link_log=$(ln -sfn "$2" "$plugin_bin/$1" 2>&1) || cannot_write "$plugin_bin/$1" "$link_log"
}

# link_plugins FOLDER PLUGIN...: to copies of those in FOLDER, or to the package if that is empty.
link_plugins() {
  plugin_source=$1
  shift
  # Every copy comes before the first link, so that a full disk leaves no mix of two releases.
  [ -z "$plugin_source" ] || for plugin; do put "$plugin_bin/$release/$plugin" 755 <"$plugin_source/$plugin"; done
  for plugin; do
    # The package may have put the plugin itself here.
    needs_link "$plugin" || continue
    if [ -n "$release" ]; then link_plugin "$plugin" "$release/$plugin"; else link_plugin "$plugin" "$(packaged_plugin "$plugin")"; fi
  done
}

place_plugins() {
  link_log=$(mkdir -p "$plugin_bin" 2>&1) || cannot_write "$plugin_bin" "$link_log"
  with_folder_locked "$plugin_bin" link_plugins "$@"
}

place_from_package() {
  for plugin; do
    packaged_plugin "$plugin" >/dev/null ||
      package_error=$(install_packages "the CNI plugin $plugin" containernetworking-plugins containernetworking-plugins 2>&1) ||
      fail "${package_error#"$node: "}
$release_cure"
    packaged_plugin "$plugin" >/dev/null ||
      fail "the distribution's package has no CNI plugin $plugin. Put it in $plugin_bin. $release_cure"
  done
  place_plugins '' "$@"
}

place_from_tarball() (
  have tar || install_packages tar tar tar
  # /tmp may be in memory, and too small.
  scratch=$(mktemp -d /var/tmp/podnet-cni.XXXXXX 2>&1) || cannot_write /var/tmp "$scratch"
  trap 'rm -rf "$scratch"' EXIT
  trap 'exit 1' HUP INT TERM
  url=$(printf '%s\n' "$plugins_url" | sed "s/{arch}/$(release_arch)/g")
  if [ -z "$release_sum" ]; then
    sum_error=$(fetch "$url.sha256" "$scratch/sum" 2>&1) || fail "${sum_error#"$node: "} Or set cniPlugins.sha256."
    release_sum=$(head -c 64 "$scratch/sum" | grep -x '[0-9a-f]\{64\}') ||
      fail "$url.sha256 holds no checksum. Set cniPlugins.sha256."
  fi
  download "$url" "$release_sum" "$scratch/tarball" 600
  mkdir "$scratch/plugins"
  tar_log=$(tar -xzf "$scratch/tarball" -C "$scratch/plugins" --no-same-owner 2>&1) ||
    fail "cannot unpack $url in /var/tmp. Check cniPlugins.url and the free space there, then retry.
$(printf '%s\n' "$tar_log" | head -n 3)"
  for plugin; do
    [ -f "$scratch/plugins/$plugin" ] ||
      fail "$url has no CNI plugin $plugin. Put it in $plugin_bin, or choose another cniPlugins.version."
  done
  place_plugins "$scratch/plugins" "$@"
)

# holds_all FOLDER FILE...
holds_all() (
  cd "$1" 2>/dev/null && shift || exit
  for file; do [ -f "$file" ] || exit; done
)

# provide_cni_plugins BIN_DIR LEDGER PLUGIN...: links the missing ones into BIN_DIR, and notes each link in LEDGER, which
# may be /dev/null. Plugins that others have put there stay as they are.
provide_cni_plugins() {
  plugin_bin=$1 plugin_ledger=$2 unlinked=
  shift 2
  name_release
  for plugin; do ! needs_link "$plugin" || unlinked="$unlinked $plugin"; done
  if [ -n "$unlinked" ]; then
    is_writable "$plugin_bin" ||
      fail "cannot put the CNI plugins$unlinked in $plugin_bin, which is read-only. Put them there, or use another folder."
    if [ -z "$release" ]; then
      place_from_package $unlinked
    elif holds_all "${last_release:-/dev/null}" $unlinked; then
      place_plugins "$last_release" $unlinked
    else
      place_from_tarball $unlinked
    fi
  fi
  tidy_releases "$plugin_bin"
  # A second folder needs no second download.
  last_release=$plugin_bin/$release
}
