# shellcheck shell=sh disable=SC2154,SC2034
# Whether a host can be taken over from the Ansible role. Follows predecessors.sh.

check_role() {
  inherited_routes=" via "
  if [ ! -f "$role_cni_file" ]; then
    [ -d "$role_backup" ] || refuse "the role's $role_cni_file is missing. Run the playbook once more."
    return
  fi
  found=$(cni_setting "$role_cni_file" subnet)
  [ "${found:-$pod_subnet}" = "$pod_subnet" ] ||
    refuse "its pods are in $found, and the plan says $pod_subnet. Set index, podCidr and nodePrefixLength as the role has them."
  check_pod_settings "$(cni_setting "$role_cni_file" bridge cni0)" "$(cni_setting "$role_cni_file" name)"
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
