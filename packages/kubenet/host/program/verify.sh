# shellcheck shell=sh disable=SC2154,SC2016
# Pings every peer's probe from our own, and says why one does not answer.

# pod_ping PACKET_SIZE NAME ADDRESS
pod_ping() {
  case $3 in *:*) headers=48 ;; *) headers=28 ;; esac
  in_probe ping -nq -c 1 -i 0.2 -w 1 -M "do" -s $(($1 - headers)) "$3" >/dev/null 2>&1
}

# has_session KEY
has_session() {
  wg show "$tunnel" latest-handshakes | awk -v key="$1" -v now="$(date +%s)" '$1 == key { last = $2 } END { exit now - last > 180 }'
}

# list_checks KINDS: "NAME ADDRESS" for each probe of those peers, and with a KEY for a tunnel that stands by for a zone.
# A peer with several relays also has its lines of `list_relays`.
list_checks() {
  with_peers '$1 == "peer" && $3 ~ /'"$1"'/ && chosen(n) {
    for (j = split($10, to, ","); j; j--) print $2, to[j]
    if ($4 != "-" && direct(n)) print $2, to[1], $4
  }'
  ! $has_standbys || list_relays "$1"
}

# passes CHECK...
passes() {
  case $# in
  2) pod_ping "$mtu" "$@" ;;
  # The peer may well drop a ping that bypasses the zone, but the ping asks for a handshake.
  3) has_session "$3" || { answers "$1" "$2" "$tunnel"; has_session "$3"; } ;;
  *) relay_carries "$@" ;;
  esac
}

no_udp() {
  [ "$dialled" != - ] || dialled="its NAT"
  echo "nothing comes back from $dialled. A firewall probably blocks UDP to there, or to port $port here; or the endpoint is wrong."
}

# likely_cause NAME ADDRESS, with the facts that `explain` reads.
likely_cause() {
  if pod_ping 84 "$@"; then
    fits=84 lost=$mtu
    while [ $((lost - fits)) -gt 1 ]; do
      size=$(((fits + lost) / 2))
      if pod_ping $size "$@"; then fits=$size; else lost=$size; fi
    done
    echo "small packets pass, but not those of $mtu bytes. A link on the way is too narrow: set mtu to $fits or less."
  elif answers "$@" >/dev/null 2>&1; then
    suspect "$@"
    echo "the host gets through, but its pods do not. Look for a rule that drops forwarded packets: \`nft list ruleset\`, \`iptables -S FORWARD\`."
  elif [ "$2" != "$peer_probe" ] && pod_ping 84 "$1" "$peer_probe"; then
    echo "its pods answer at $peer_probe, but not there. If its LAN address has changed, give the node a new instanceId; else look there for a rule that drops it."
  elif answers "$1" "$peer_tunnel" >/dev/null 2>&1; then
    suspect "$@"
    echo "that host answers, but its pods do not. Look there for a rule that drops forwarded packets: \`kubenet verify\`, \`nft list ruleset\`, \`iptables -S FORWARD\`."
  elif [ "$nic" != - ] && ! answers "$1" "$next_hop" "$nic" >/dev/null 2>&1; then
    echo "$next_hop does not answer on $nic. Check the cable, the switch, and the NICs that the zone names."
  elif [ "$nic" = - ] && [ "$dialled" != - ] && [ -z "$seen_at" ]; then
    echo "its endpoint $dialled does not resolve. Correct the name or the DNS."
  elif [ "$nic" = - ] && ip route get "$seen_at" 2>/dev/null | grep -q "dev $tunnel "; then
    echo "its endpoint $seen_at lies in a range that the mesh routes. Narrow or move that range."
  else
    case $nic$via in
    -tunnel*) no_udp ;;
    *) echo "nothing comes back. See \`kubenet status\` there and on any relay, and whether a firewall drops pings." ;;
    esac
  fi
}

# explain_relay NAME RELAY_ADDRESS RELAY INDEX
explain_relay() {
  if answers "$3" "$(with_peers 'END { split(prefixes[at["'"$3"'"]], own, "/"); print own[1] }')" >/dev/null 2>&1; then
    cause="$3 answers, but passes nothing on. See \`kubenet status\` there for $1, and look for a rule that drops forwarded pings."
  else
    cause="$3 itself does not answer. See \`kubenet status\` here and there. If it is down, set offline on it."
  fi
  echo "$node cannot reach $1 through $3, which is one of their relays: $cause"
}

# explain CHECK...
explain() {
  [ $# != 4 ] || { explain_relay "$@" && return; }
  with_peers 'END {
    i = at["'"$1"'"]; c = carrier(i); split(direct(c) ? zone[c] : "-,-,-", hop, ",")
    sub(/\/.*/, "", prefixes[i]); sub(/,.*/, "", targets[i])
    print hop[2], hop[3], key[c], endpoint[c], prefixes[i], targets[i], path(i)
  }' | {
    read -r nic next_hop peer_key dialled peer_tunnel peer_probe via
    seen_at=$(wg show "$tunnel" endpoints | awk -v key="$peer_key" '$1 == key && sub(/:[0-9]+$/, "") { gsub(/[][]/, ""); print $2 }')
    if [ $# = 2 ]; then
      echo "$node cannot reach $1 ($2) by $via: $(likely_cause "$@")"
    else
      echo "$node has no tunnel to $1 for $via to fall back on: $(no_udp)"
    fi
  }
}

verify_pings() {
  borrow_address || fail "cannot give the probe an address. See the errors above, or set verify to false."
  [ ! -d "$flannel_backup" ] || steer_checks
  pending=$(list_checks 'node|ansible') rounds=0
  # WireGuard repeats a lost handshake after 5 s, and a peer looks at its zones every 15 s.
  while [ -n "$pending" ]; do
    before=${#pending}
    pending=$(echo "$pending" | silent passes)
    [ "${#pending}" = "$before" ] && [ -n "${deadline-}" ] || deadline=$(($(date +%s) + 20))
    [ -n "$pending" ] || return 0
    [ "$(date +%s)" -lt "$deadline" ] || break
    # Seldom enough for a handshake to be repeated in between.
    [ $(((rounds += 1) % 7)) != 2 ] || renew_dead_sessions "$pending" "$rounds"
    sleep 0.1
  done
  [ -n "$pending" ] || return 0
  echo "$pending" | sort -u -k 1,1 | {
    count=0 others=
    # shellcheck disable=SC2086
    while read -r name check; do
      if [ $((count += 1)) -le 5 ]; then explain "$name" $check & else others="$others $name"; fi
    done
    wait
    [ -z "$others" ] || echo "$node cannot reach these either:$others"
  } >&2
  blame_rules
  drop_queued_probes
  return 1
}

# The first step has checked this host's own NIC, but the way to a peer may leave by another.
doubt_mtu() {
  wg show "$tunnel" endpoints | sed -n 's/^.*\t\[\{0,1\}\([^]]*\)\]\{0,1\}:[0-9]*$/route get \1/p' | ip -o -force -batch - 2>/dev/null | awk -v mtu="$mtu" '{
    for (i = 1; i < NF; i++) if ($i == "dev") nic = $(i + 1)
    if (!(nic in room) && (getline room[nic] < ("/sys/class/net/" nic "/mtu")) < 1) next
    if (mtu + ($1 ~ /:/ ? 80 : 60) > room[nic] + 0 && !told[nic]++)
      print "The tunnel to " $1 " leaves by " nic ", whose MTU of " room[nic] " splits full packets in two. Set mtu to " room[nic] - 80 " or less"
  }'
}

doubt_bridge() {
  [ -e /proc/sys/net/bridge ] ||
    echo "The module br_netfilter is missing, so a pod cannot use a Service whose pod is on the same node. Install $(modules_package)"
}

# Call it with the lock held. It gives that up before it probes.
verify_host() {
  # When this host switched, its zone peers may not have had their addresses yet.
  watch_zones >/dev/null
  [ -z "$fallen" ] || echo "The zone link is down, and traffic has fallen back, for: $fallen"
  sync_routes >/dev/null
  sync_probe >/dev/null
  settle_sessions
  rm -f "$suspects"
  unlock
  verify_pings && verify_udp && doubt_endpoints && doubt_mtu && doubt_bridge
}
