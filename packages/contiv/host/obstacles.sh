# shellcheck shell=sh disable=SC2154
# What would keep Contiv's pods from giving this node a network. Follows core's obstacles.sh.

uses_cri_runtime() {
  case $(set +ef && kubelet_endpoint) in
  containerd.sock | crio.sock) ;;
  # Docker brings a containerd of its own.
  '') [ ! -S /run/docker.sock ] && { [ -S /run/containerd/containerd.sock ] || [ -S /run/crio/crio.sock ]; } ;;
  *) return 1 ;;
  esac
}

obstacles() {
  # Under Docker, the kubelet runs the plugins itself.
  if [ ! -S /run/docker.sock ] || uses_cri_runtime; then
    ask_runtime
    unread_plugins cniBinDir "$cni_bin_dir" contivk8s
    unread_configs cniConfigDir "$cni_dir" 1-contiv.conf
  fi
  read_only_programs netctl.binDir "$netctl_dir"
  missing_module openvswitch
}
