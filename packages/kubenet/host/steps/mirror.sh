# shellcheck shell=sh disable=SC2154
# Has our probe send a marked packet from a peer's probe back to that probe, for program/inbound.sh. It forwards nothing else.
# It needs the view loaded.

# mirror_probes iptables|ip6tables
mirror_probes() {
  if [ "$1" = iptables ]; then forwarding=ipv4/ip_forward sign=.; else forwarding=ipv6/conf/all/forwarding sign=:; fi
  {
    echo '*nat'
    list_probes | awk -v sign=$sign -v mark="$mirror_mark" '
      index($2, sign) { print "-A PREROUTING -s " $2 " -m dscp --dscp " mark " -j DNAT --to-destination " $2 }'
    # Without its mark, the packet is answered and not sent back again.
    printf '%s\n' '-A POSTROUTING -m conntrack --ctstate DNAT -j MASQUERADE' COMMIT '*mangle' \
      '-A FORWARD -m conntrack ! --ctstate DNAT -j DROP' '-A FORWARD -j DSCP --set-dscp 0' COMMIT
  } | in_probe sh -c "echo 1 >/proc/sys/net/$forwarding && $1-restore -w || ! echo 0 >/proc/sys/net/$forwarding"
}

# It only helps to name a rule, so a kernel that lacks a module for it is no fault.
set_mirror() { in_both_families mirror_probes 2>/dev/null || :; }
