# shellcheck shell=sh disable=SC2154
# What the first step asks of the kernel. Follows preflight.sh.

# New links take the default, and the bridge plugin fails on an IPv6 range where that is off.
check_ipv6() {
  case $pod_ranges in *:*) ;; *) return 0 ;; esac
  if [ ! -d /proc/sys/net/ipv6 ]; then
    refuse "its kernel has no IPv6. Take ipv6.disable=1 off its command line and reboot, or remove podCidrV6."
    return
  fi
  settings=
  for link in default "$tunnel" "$bridge" $zones; do
    setting=net/ipv6/conf/${link%%,*}/disable_ipv6
    ! holds "/proc/sys/$setting" 1 || settings="$settings $setting=0"
  done
  [ -z "$settings" ] ||
    refuse "IPv6 is disabled, so no pod would start. Remove podCidrV6; or run \`sysctl -w$settings\`, and take disable_ipv6 out of /etc/sysctl.d."
}

# Tries the kinds of rule that the mesh uses, in a network namespace that goes at once.
check_netfilter() {
  have iptables-restore && have unshare || return 0
  error=$(printf '%s\n' '*filter' '-A FORWARD -m conntrack --ctstate ESTABLISHED -j ACCEPT' COMMIT \
    '*nat' '-A POSTROUTING -j MASQUERADE' COMMIT | unshare --net iptables-restore -w 2>&1) ||
    refuse "iptables cannot load a rule (${error%%"$nl"*}). Its kernel probably lacks netfilter's modules: install $(modules_package); if the kernel was upgraded, reboot."
}
