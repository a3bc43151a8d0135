# shellcheck shell=sh disable=SC2154
# What every node needs before Contiv's pods start.

take_host

have curl || install_packages curl curl curl
provide_cni_plugins "$cni_bin_dir" "$state/cni-plugins" loopback portmap
put_text "$state/pod-files" 644 "$(pod_files)"

if [ ! -f "$module_file" ]; then
  : >"$state/wrote-module-file"
  put_text "$module_file" 644 openvswitch
elif ! grep -qx openvswitch "$module_file"; then
  modules=$(cat "$module_file")
  put_text "$module_file" 644 "$modules
openvswitch"
fi
if [ ! -d /sys/module/openvswitch ]; then
  : >"$state/loaded-module"
  modprobe openvswitch || fail "the openvswitch module does not load. See dmesg there, then retry."
fi

[ -e /etc/openvswitch/conf.db ] || : >"$state/made-ovs-database"
mkdir -p /var/contiv

if [ "$control_plane" = true ]; then
  have jq || install_packages jq jq jq
  mkdir -p "$config_dir" "$data_dir" "$manifest_dir"
  chown 0:0 "$config_dir" "$data_dir" "$manifest_dir"
  chmod 750 "$config_dir" "$data_dir"
  chmod 755 "$manifest_dir"
  put_text "$state/data-dir" 644 "$data_dir"
  put_text "$netctl_profile" 644 "export NETMASTER=http://127.0.0.1:$netmaster_port"
else
  remove_control_plane_files
fi
