# shellcheck shell=sh disable=SC2154,SC2034
# The steps' part in a take-over. Follows predecessors.sh.

# check_pod_settings BRIDGE NETWORK. Running pods keep their addresses only if these stay, and their subnet.
check_pod_settings() {
  [ "$1" = "$bridge" ] || refuse "its pods are on the bridge $1. Set bridge to that."
  [ "$2" = "$network" ] || refuse "its address leases are under the name $2. Set cniNetworkName to that."
}

# Sets what the other checks then accept: $predecessor's bridge, $flannel_file, and the pattern $inherited_routes.
check_predecessor() {
  folder=${runtime_config_dir:-${cni_file%/*}}
  find_predecessor "$folder"
  if [ -n "$predecessor" ]; then
    "check_$predecessor"
  elif find_flannel "$folder" && ! flannel_shares_our_pods; then
    flannel_file=
  fi
  [ ! -d "$flannel_backup" ] || [ ! -f "$view" ] || check_flannel_can_return
}

stage_take_over() {
  cni_file=$(printf '%s\n' "$new_view" | sed -n 's/^network [^ ]* //p')
  find_predecessor "$(cat "$runtime_folder" 2>/dev/null || echo "${cni_file%/*}")"
  [ -n "$predecessor" ] || return 0
  "check_${predecessor}_peers"
  echo "$predecessor" >"$staged/takes-over"
}
