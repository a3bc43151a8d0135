# shellcheck shell=sh disable=SC2154
# Undoes all steps, and what Contiv's pods left behind.

keep_claims

if have ovs-vsctl && bridges=$(ovs-vsctl --timeout=5 list-br 2>/dev/null); then
  for bridge in $bridges; do
    case $bridge in contiv*) ovs-vsctl --timeout=5 --no-wait del-br "$bridge" ;; esac
  done
elif [ -f "$state/made-ovs-database" ]; then
  # Open vSwitch went with its pod. Without its database, the bridges cannot come back.
  rm -f /etc/openvswitch/conf.db /etc/openvswitch/.conf.db.~lock~ /etc/openvswitch/system-id.conf
  rmdir /etc/openvswitch 2>/dev/null || :
fi

for link in $(ip -o link show type veth | sed -n 's/^[0-9]*: \(v\{1,2\}port[0-9]*\)[@:].*/\1/p') "vxlan_sys_$vxlan_port"; do
  # One end of a pair goes with the other.
  ip link delete "$link" 2>/dev/null || :
done

# Only Open vSwitch can delete its links, and they hold the module. Left up, they would keep the routes to pods.
for link in $(ip -o link show type openvswitch | sed -n 's/^[0-9]*: \([^@:]*\).*/\1/p'); do
  case $link in contiv*) ;; *) [ -f "$state/made-ovs-database" ] || continue ;; esac
  ip address flush dev "$link"
  ip link set dev "$link" down
done

[ ! -f "$state/loaded-module" ] || modprobe -r vport_vxlan openvswitch 2>/dev/null || :
[ ! -f "$state/wrote-module-file" ] || rm -f "$module_file"

# An earlier folder may have become read-only.
pod_files | while read -r file; do ! is_writable "${file%/*}" || rm -f "$file"; done
remove_cni_plugins "$state/cni-plugins"
remove_control_plane_files

if [ "$delete_data" = true ] && [ -f "$peer_url_file" ]; then
  rm -rf "$data_dir/member" "$data_dir"/former-member.* "$password_file" "$peer_url_file"
fi
rmdir "$data_dir" 2>/dev/null || :

rm -rf /etc/contiv /var/contiv /run/contiv "$state"
rmdir "${state%/*}" 2>/dev/null || :
