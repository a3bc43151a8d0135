# shellcheck shell=sh disable=SC2154
# What `podnet status` asks of a host: the files of the steps, and those that netplugin's pod writes. Follows paths.sh.
on_inspect() {
  need_claim
  need_files "$module_file" "$cni_bin_dir/loopback" "$cni_bin_dir/portmap" "$cni_bin_dir/contivk8s"
  need_first_cni_config "$cni_dir/1-contiv.conf"
  report_obstacles
  ! $control_plane || need_files "$etcd_settings" "$config_dir/member.crt" "$config_dir/member.key"
}
