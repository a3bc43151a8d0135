# shellcheck shell=sh disable=SC2034,SC2154
# Where Contiv's files are on a host.

# What this component put here, so that the cleanup removes that and no more.
state=/var/lib/podnet/contiv
owner_mark=$state/owner
other_owners=refuse
module_file=/etc/modules-load.d/openvswitch.conf
proxy_key_file=/var/contiv/auth_proxy_key.pem
proxy_certificate_file=/var/contiv/auth_proxy_cert.pem
netctl_profile=/etc/profile.d/contiv.sh
manifest_dir=/etc/kubernetes/contiv
etcd_settings=$config_dir/contiv-etcd.env

# These two describe etcd's data, and so stay or go with it.
peer_url_file=$data_dir/podnet-peer-url
password_file=$data_dir/podnet-admin-password

# What netplugin's pod writes, one path a line: in the present folders, and in all earlier ones that were noted.
pod_files() {
  {
    [ ! -f "$state/pod-files" ] || cat "$state/pod-files"
    printf '%s\n' "$cni_dir/1-contiv.conf" "$cni_bin_dir/contivk8s" "$netctl_dir/netctl"
  } | sort -u
}

has_etcd_data() { [ -d "$data_dir/member" ]; }

remove_control_plane_files() {
  for name in contiv-etcd.env waiting ca.crt member.crt member.key; do rm -f "$config_dir/$name"; done
  rm -f "$proxy_key_file" "$proxy_certificate_file" "$netctl_profile" "$manifest_dir/contiv.yaml"
  rmdir "$config_dir" "$manifest_dir" 2>/dev/null || :
}
