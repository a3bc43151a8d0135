# shellcheck shell=sh disable=SC2154
# What `podnet status` asks of a host: the files of the steps, and those that calico-node writes. Follows files.sh
# and obstacles.sh.
on_inspect() {
  need_claim
  need_files "$bin_dir/calicoctl.sh"
  [ -z "$cert_dir" ] || need_files "$cert_dir/ca_cert.crt" "$cert_dir/cert.crt" "$cert_dir/key.pem"
  $installs || return 0
  need_files "$cni_dir/calico-kubeconfig"
  need_first_cni_config "$cni_dir/$cni_file"
  report_obstacles
}
