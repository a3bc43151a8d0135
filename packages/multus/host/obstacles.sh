# shellcheck shell=sh disable=SC2154
# What would keep Multus or an attachment from working on this node. Follows core's obstacles.sh.
# $kernel_needs has one need a line: an attachment, and "module NAME", "ipv6", or "gateway BRIDGE" for an IPv6 one.

obstacles() {
  # A Multus that others have installed has a folder of plugins of its own, which the runtime need not read.
  if [ -n "$multus_plugin" ]; then
    ask_runtime
    unread_plugins cniBinDir "$bin_dir" "$multus_plugin"
    unread_configs cniConfigDir "$config_dir" 00-multus.conf
  fi
  while read -r attachment kind subject; do
    case $kind in
    module) ! lists_modules || missing_module "$subject" "attachment $attachment" ;;
    ipv6) ipv6_off "attachment $attachment" ;;
    gateway)
      [ -d "$ipv6_settings/$subject" ] || subject=default
      ipv6_off "attachment $attachment" "$subject"
      ;;
    esac
  done <<END
$kernel_needs
END
}
