# shellcheck shell=sh disable=SC2154,SC2034
# Makes the host match its view, or undoes it. Both print what they change, and nothing if there is nothing to do.
network_manager_file=/etc/NetworkManager/conf.d/kubenet.conf

# sync_file PATH TEXT: succeeds if it had to write.
sync_file() {
  holds "$1" "$2" && return 1
  echo "writing $1"
  put_text "$1" 644 "$2" || failed=true
}

reload_network_manager() { ! systemctl -q is-active NetworkManager || systemctl reload NetworkManager; }

sync_host() {
  failed=false
  if [ -d "${network_manager_file%/*}" ]; then
    # It would otherwise strip our links of their addresses, and take pods off the bridge.
    devices="interface-name:$tunnel,interface-name:$bridge,interface-name:$probe,interface-name:veth*"
    sync_file "$network_manager_file" "[device-kubenet]${nl}match-device=$devices${nl}managed=0" && reload_network_manager
  fi
  sync_kernel
  sync_firewall iptables "$filter4" "$nat4" "$dnat4"
  if $dual_stack; then sync_firewall ip6tables "$filter6" "$nat6"; fi
  # Such a relay misses parts of a connection. It would find the rest invalid, and kube-proxy drops invalid packets.
  if $is_part_time_relay; then set_kernel netfilter/nf_conntrack_tcp_be_liberal 1; fi
  sync_links || return
  sync_addresses "$bridge" "$view"
  sync_probe
  sync_wireguard || complain "cannot configure $tunnel. See the errors above."
  watch_zones
  sync_routes
  ! have sync_flannel || sync_flannel
  recall_strays
  watch_relays
  # The node turns Ready when this file appears.
  ! $failed || return
  cni_text=$(sed -n 's/^cni |//p' "$view")
  for file in "$cni_file" ${cni_copy:+"$cni_copy"}; do sync_file "$file" "$cni_text"; done
  ! $failed
}

# remove_host [--keep-pods]. Forwarding stays on and zone NICs stay up: others may have come to rely on that.
remove_host() {
  failed=false
  if have shares_with_flannel && shares_with_flannel; then
    hand_back_to_flannel
    set -- --keep-pods
  fi
  # The service is not stopped here, since it may be what runs this.
  systemctl -q disable kubenet.timer kubenet.service 2>/dev/null
  systemctl stop kubenet.timer kubenet-relays.service 2>/dev/null
  rm -f "$cni_file" ${cni_copy:+"$cni_copy"} "$units/kubenet.timer" "$units/kubenet.service"
  if [ "${1-}" = --keep-pods ]; then
    ! exists "$bridge" || ip link set "$bridge" alias ''
  else
    remove_bridges
    rm -rf "/var/lib/cni/networks/$network"
  fi
  ! exists "$tunnel" || change ip link del "$tunnel"
  for family in -4 -6; do ip $family route flush proto "$route_mark" 2>/dev/null; done
  sync_addresses '' /dev/null
  remove_probe
  sync_firewall iptables '' ''
  sync_firewall ip6tables '' ''
  if [ -f "$network_manager_file" ]; then rm "$network_manager_file" && reload_network_manager; fi
  systemctl stop kubenet-wireguard.service 2>/dev/null
  systemctl daemon-reload
  systemctl reset-failed kubenet.service kubenet.timer 2>/dev/null
  ! $failed && rm -rf "$view" "$state/endpoints" "$run" && { rm -f "$program" || :; }
}
