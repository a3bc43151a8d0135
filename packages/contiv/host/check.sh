# shellcheck shell=sh disable=SC2154
# Changes nothing. No host is touched until every host has passed. Prints "member" if etcd has data here.

refuse_other_owner
refuse_move

if [ "$own_build" = false ] && uses_cri_runtime; then
  fail "this host runs containerd or CRI-O, where no release of Contiv gives a pod a network." \
    "Set images.netplugin to a build of Contiv's master branch, which has the fix."
fi

refuse_obstacles

if [ -n "$vlan_interface" ]; then
  [ -e "/sys/class/net/$vlan_interface" ] ||
    fail "there is no interface $vlan_interface. Set vlanInterface to an uplink that every node has."
  # $3 is the address that this SSH session came to.
  for needed in ${3-} ${address-}; do
    ! ip -o address show dev "$vlan_interface" | grep -qF " $needed/" ||
      fail "$vlan_interface carries this node's address $needed, which goes dead when Open vSwitch takes it over." \
        "Set vlanInterface to an uplink of its own."
  done
fi

[ "$control_plane" = true ] || exit 0

ip -o -4 address | grep -qF " $address/" ||
  fail "no interface has the address $address, so etcd cannot listen there. Correct this node's address."

if [ -f "$state/data-dir" ] && ! holds "$state/data-dir" "$data_dir" && ! has_etcd_data; then
  fail "etcd's data is in $(cat "$state/data-dir"). Put etcd.dataDir back, or stop etcd and move the data first."
fi

if has_etcd_data; then
  [ -f "$peer_url_file" ] ||
    fail "$data_dir holds the data of another etcd, such as the plain-HTTP one of the Ansible role." \
      "Reset that installation, or set etcd.dataDir to a new folder."
  holds "$peer_url_file" "https://$address:$peer_port" ||
    fail "etcd's data belongs to $(cat "$peer_url_file"). Put the address and ports.etcdPeer back." \
      "To move a member, remove the node, delete $data_dir and add the node again."
  echo member
fi

# Restarted in another mode, netmaster would report the new one and go on with the old.
netmaster=http://127.0.0.1:$netmaster_port/api/v1
if have jq && have curl && request "$netmaster/globals/"; then
  running_mode=$(from_reply '.[0].fwdMode')
  if [ "$running_mode" != "$forward_mode" ] && request "$netmaster/networks/" && [ "$(from_reply length)" != 0 ]; then
    fail "forwardMode cannot change from $running_mode to $forward_mode while networks exist." \
      "Put it back, or destroy with etcd.deleteData and start anew."
  fi
fi
