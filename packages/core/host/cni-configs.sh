# shellcheck shell=sh

# earlier_cni_configs PATH: the files that a runtime would choose before this one, which need not be there yet.
# Multus goes first on purpose, and hands over to the next.
earlier_cni_configs() {
  for cni_config in "${1%/*}"/*; do
    case ${cni_config##*/} in *multus*) continue ;; *.conf | *.conflist | *.json) ;; *) continue ;; esac
    [ "$(printf '%s\n' "$cni_config" "$1" | sort | head -n 1)" != "$1" ] || break
    echo "$cni_config"
  done
}
