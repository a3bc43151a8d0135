# shellcheck shell=sh disable=SC2154
# What `podnet status` asks of a host: the files of the steps, and those that netplugin's pod writes. Follows paths.sh.
on_inspect() {
  need_claim
  need_files "$module_file" /opt/cni/bin/loopback /opt/cni/bin/portmap /opt/cni/bin/contivk8s
  need_first_cni_config /etc/cni/net.d/1-contiv.conf
  ! $control_plane || need_files "$etcd_settings" "$config_dir/member.crt" "$config_dir/member.key"
}
