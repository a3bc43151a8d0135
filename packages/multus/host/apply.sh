# shellcheck shell=sh disable=SC2154
# Makes the VLAN links, the DHCP daemon and the node's own configurations, then tests every need.
# Follows needs.sh and claims.sh.

# install_unit NAME DESCRIPTION SERVICE_LINE...: never restarts what is unchanged, since a daemon would lose its leases.
install_unit() {
  have systemctl || fail "attachment $attachment needs systemd to run $1. Turn it off in provide, and set it up yourself."
  unit_name=$1 unit_description=$2
  shift 2
  unit_text=$(printf '%s\n' '[Unit]' "Description=$unit_description" 'After=network.target' 'StartLimitIntervalSec=0' \
    '[Service]' "$@" 'RestartSec=2' '[Install]' 'WantedBy=multi-user.target')
  unit_verb=start
  if ! holds "$units/$unit_name" "$unit_text"; then
    put_text "$units/$unit_name" 644 "$unit_text"
    systemctl daemon-reload
    unit_verb=restart
  fi
  systemctl enable --quiet "$unit_name"
  systemctl "$unit_verb" "$unit_name" || fail "$unit_name did not start. See \`journalctl -u $unit_name\` there."
}

provide_vlan() {
  vlan_master=${detail%:*} vlan_id=${detail#*:}
  # A link that the node's own settings make is not ours to keep or to remove.
  [ ! -d "$net/$subject" ] || [ -d "$claims/vlan@$subject" ] || return 0
  [ -d "$net/$vlan_master" ] || fail "attachment $attachment needs the NIC $vlan_master, and this node has" \
    "only:$(nic_names). Correct master, or list the attachment's nodes."
  want "vlan@$subject"
  vlan_program=$(place_of_program "$usual_vlan_program")
  put_text "$vlan_program" 755 "#!/bin/sh
$vlan_script"
  vlan_log=$("$vlan_program" "$subject" "$vlan_master" "$vlan_id" 2>&1) ||
    fail "attachment $attachment needs VLAN $vlan_id of $vlan_master, which cannot be made: $vlan_log" \
      "If the node has that VLAN under another name, make that link the master. Otherwise load the module 8021q."
  # It retries until the NIC is there, so it does not depend on what brings that up.
  install_unit "podnet-vlan-$subject.service" "VLAN $vlan_id of $vlan_master for pods" Type=oneshot \
    RemainAfterExit=yes Restart=on-failure "ExecStart=$vlan_program $subject $vlan_master $vlan_id"
}

provide_dhcp() {
  [ "$subject" = "$dhcp_socket" ] && [ -x "$bin_dir/dhcp" ] || return 0
  ! is_listening "$dhcp_socket" || [ -d "$claims/dhcp@daemon" ] || return 0
  want dhcp@daemon
  install_unit podnet-dhcp.service "DHCP client for pods" Restart=always \
    "ExecStartPre=/bin/rm -f $dhcp_socket" "ExecStart=$bin_dir/dhcp daemon"
  dhcp_waits=0
  until is_listening "$dhcp_socket" || [ $((dhcp_waits += 1)) -gt 100 ]; do sleep 0.2; done
}

provide_need() {
  case $kind in
  vlan) [ "$provide_vlans" = false ] || provide_vlan ;;
  dhcp) [ "$provide_dhcp" = false ] || provide_dhcp ;;
  esac
}

verify_needs() {
  missing=$([ "$verify" = false ] || missing_needs)
  [ -n "$missing" ] || return 0
  echo "$missing" >&2
  exit 1
}

each_need provide_need
# Before anything is overwritten or removed, so that a mistyped NIC leaves a working node as it is.
verify_needs

# $configs has one attachment a line: its name, a space and its JSON text.
while read -r attachment config; do
  [ -n "$attachment" ] || continue
  config_file=$node_config_dir/$attachment.conflist
  # Multus finds the file by the attachment's name alone, whatever its namespace.
  [ ! -e "$config_file" ] || holds "$config_file" "$config" || is_ours_alone "config@$attachment" ||
    fail "attachment $attachment needs $config_file, which something else wrote. Move it, or rename the attachment."
  want "config@$attachment"
  put_text "$config_file" 600 "$config"
done <<END
$configs
END

release_unwanted
# What was turned off in `provide` has only just gone.
verify_needs
