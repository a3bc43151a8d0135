# shellcheck shell=sh disable=SC2154
# Whether a host can be taken over from the Ansible role. The steps carry this file only with `adopt`.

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
