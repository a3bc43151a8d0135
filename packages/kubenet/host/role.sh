# shellcheck shell=sh disable=SC2154
# Taking a host over from the Ansible role, and handing it back. Follows predecessors.sh.

# The zone addresses become ours.
meet_role() {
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

# For a host whose own network has been removed, but for the pods.
hand_back_to_role() {
  systemctl stop kubenet-interfaces.service 2>/dev/null || :
  set --
  for unit in "$role_backup"/*.service; do set -- "$@" "${unit##*/}"; done
  cp -p "$role_backup"/*.service "$units"
  cp -p "$role_backup/k8s.json" "$role_cni_file"
  [ ! -f "$role_backup/ifupdown.sh" ] || cp -p "$role_backup/ifupdown.sh" "$state"
  systemctl -q enable --now "$@" || echo "$node: not all of the role's units start. Run its playbook." >&2
  rm -rf "$role_backup"
}

yield_to_role() {
  retire_role
  remove_host --keep-pods && hand_back_to_role
}
