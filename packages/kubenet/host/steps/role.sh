# shellcheck shell=sh disable=SC2154
# Taking a host over from the Ansible role, and handing it back. The steps carry this file only with `adopt`.
role_cni_file=/etc/cni/net.d/k8s.json

# role_setting KEY: the first such value in the role's CNI file.
role_setting() { tr ',{}' '[\n*]' <"$role_cni_file" | sed -n "s/^[[:space:]]*\"$1\"[[:space:]]*:[[:space:]]*\"\(.*\)\".*/\1/p" | head -n 1; }

# Running pods keep their addresses only if the subnet, the bridge and the name of the leases all stay.
check_role() {
  if [ ! -f "$role_cni_file" ]; then
    [ -d "$role_backup" ] || refuse "the role's $role_cni_file is missing. Run the playbook once more."
    return
  fi
  found=$(role_setting subnet)
  [ "${found:-$pod_subnet}" = "$pod_subnet" ] ||
    refuse "its pods are in $found, and the plan says $pod_subnet. Set index, podCidr and nodePrefixLength as the role has them."
  found=$(role_setting bridge)
  [ "${found:-cni0}" = "$bridge" ] || refuse "its pods are on the bridge ${found:-cni0}. Set bridge to that."
  found=$(role_setting name)
  [ "$found" = "$network" ] || refuse "its address leases are under the name $found. Set cniNetworkName to that."
}

# A node that was forgotten in the args would be cut off without a word.
check_role_peers() {
  for unit in "$units"/kubenet-peer-*.service; do
    [ -f "$unit" ] || continue
    subnet=$(sed -n 's/^ExecStart=.*\(route add \|\/32,\)\([0-9./]*\).*/\2/p' "$unit" | head -n 1)
    case $new_view in *",$subnet"*) continue ;; esac
    peer=${unit#*kubenet-peer-}
    fail "the role's peer ${peer%.service} ($subnet) is not in the mesh. Add it, with leaveToAnsible if need be, or have the role remove it."
  done
}

mark_zone_addresses() {
  for nic in $zone_nics; do
    sed -n "s/^address $nic \([0-9./]*\)\$/address replace \1 dev $nic metric $address_mark/p" "$view" | ip -batch -
  done
}

# The units' stop actions would remove peers and take zone NICs down, so systemd forgets them before they are stopped.
# The interface unit is left running: wireguard-go may live in it.
retire_role() {
  mkdir -p "$role_backup"
  [ ! -f "$role_cni_file" ] || mv "$role_cni_file" "$role_backup"
  rm -f "$units"/*.wants/kubenet-peer-*.service "$units"/*.wants/kubenet-interfaces.service
  for file in "$state/ifupdown.sh" "$units"/kubenet-peer-*.service "$role_unit"; do
    [ ! -f "$file" ] || mv "$file" "$role_backup"
  done
  systemctl daemon-reload
  systemctl stop 'kubenet-peer-*.service'
}

hand_back() {
  [ ! -f "$view" ] || "$program" remove --keep-pods >/dev/null
  systemctl stop kubenet-interfaces.service 2>/dev/null || :
  set --
  for unit in "$role_backup"/*.service; do set -- "$@" "${unit##*/}"; done
  cp -p "$role_backup"/*.service "$units"
  cp -p "$role_backup/k8s.json" "$role_cni_file"
  [ ! -f "$role_backup/ifupdown.sh" ] || cp -p "$role_backup/ifupdown.sh" "$state"
  systemctl -q enable --now "$@" || echo "$node: not all of the role's units start. Run its playbook." >&2
  rm -rf "$role_backup"
}
