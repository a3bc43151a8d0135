# shellcheck shell=sh disable=SC2154
# What would keep Calico's pods from giving this node a network. Follows core's obstacles.sh.

# final_reject IPTABLES: Felix appends the rule that accepts pods' packets, so they never reach it past such a one.
# Any rule of the user's own ahead of it may be one that lets them through.
final_reject() {
  rule=$("$1" -w 10 -S FORWARD 2>/dev/null | awk '
    { whole = $0; sub(/ -m comment --comment ("([^"\\]|\\.)*"|[^ ]*)/, "") }
    /^-A FORWARD -j (REJECT|DROP)( |$)/ { print whole; exit }
    /^-A/ && $0 !~ / -j (KUBE-|cali-|(LOG|MARK|REJECT|DROP)( |$))/ { exit }')
  [ -z "$rule" ] || echo "the $1 rule \`$rule\` comes before the one with which Calico accepts pods' packets." \
    "Remove it, from the saved rules too, or put \`-m mark --mark 0x10000/0x10000 -j ACCEPT\` ahead of it."
}

# One NIC may have IPv6 although `all` has not.
has_ipv6_address() { grep -qs '^[^ ]* [^ ]* [^ ]* 00 ' /proc/net/if_inet6; }

obstacles() {
  $installs || return 0
  ask_runtime
  unread_plugins cni.binDir "$cni_bin_dir" calico
  unread_configs cni.configDir "$cni_dir" "$cni_file"
  if $has_ipv6 && ! has_ipv6_address; then ipv6_off podCidrV6 all; fi
  if lists_modules; then for module in $modules; do missing_module "$module" Calico; done; fi
  for tables in $forwards_through; do final_reject "$tables"; done
}
