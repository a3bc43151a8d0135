# shellcheck shell=sh disable=SC2154
# Puts netctl, the CNI plugin and its config on the host, from netplugin's image and with any container runtime.
place() {
  cat >"$1.new"
  chmod "$2" "$1.new"
  mv -f "$1.new" "$1"
}
place /host/bin/netctl 755 </contiv/bin/netctl
place /host/cni-bin/contivk8s 755 </contiv/bin/contivk8s
printf '%s\n' "$CONTIV_CNI_CONFIG" | place /host/cni-config/1-contiv.conf 644
