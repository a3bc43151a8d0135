# shellcheck shell=sh disable=SC2154
# The CNI plugins that the mesh's file names, and the runtime itself. Follows core/host/runtime.sh.
plugins="bridge host-local loopback portmap"

# Prints those that are in none of the runtime's folders.
plugins_runtime_lacks() {
  [ -n "$runtime" ] || return 0
  for plugin in $plugins; do
    printf '%s\n' "$runtime_bin_dirs" | {
      while read -r folder; do [ ! -x "$folder/$plugin" ] || exit 0; done
      echo "$plugin"
    }
  done
}
