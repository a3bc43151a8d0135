# shellcheck shell=sh disable=SC2154,SC2016
# Probes every peer as a pod would. A ping from the host never crosses FORWARD, so it proves nothing about pods.
probe=kubenet-probe

remove_probe() {
  ! exists "$probe" || ip link del "$probe"
  [ ! -e "/run/netns/$probe" ] || ip netns del "$probe"
}

make_probe() {
  setup="link set eth0 up"
  for pair in $probes; do
    cidr=${pair%,*} address=${pair%/*} flags=nodad
    case $address in *.*)
      flags=
      # Under the Ansible role, the reserved address was a pod's like any other.
      while [ -e "/var/lib/cni/networks/$network/$address" ]; do address=${address%.*}.$((${address##*.} - 1)); done
      ;;
    esac
    setup="$setup${nl}address add $address/${cidr#*/} dev eth0 $flags${nl}route add default via ${pair#*,}"
  done
  printf 'netns add %s\nlink add %s up mtu %s master %s type veth peer name eth0 mtu %s netns %s\n' \
    "$probe" "$probe" "$mtu" "$bridge" "$mtu" "$probe" | ip -batch - &&
    echo "$setup" | nsenter --net="/run/netns/$probe" ip -batch -
}

# pod_ping PACKET_SIZE NAME ADDRESS
pod_ping() {
  case $3 in *:*) headers=48 ;; *) headers=28 ;; esac
  nsenter --net="/run/netns/$probe" ping -nq -c 1 -i 0.2 -w 1 -M "do" -s $(($1 - headers)) "$3" >/dev/null 2>&1
}

# likely_cause NAME ADDRESS, with the path's facts in $via, $nic, $next_hop, $peer_key and $dialled.
likely_cause() {
  if pod_ping 84 "$@"; then
    fits=84 lost=$mtu
    while [ $((lost - fits)) -gt 1 ]; do
      size=$(((fits + lost) / 2))
      if pod_ping $size "$@"; then fits=$size; else lost=$size; fi
    done
    echo "small packets pass, but not those of $mtu bytes. A link on the way is too narrow: set mtu to $fits or less."
  elif answers "$@" >/dev/null 2>&1; then
    echo "the host gets through, but its pods do not. Look for a rule that drops forwarded packets: \`nft list ruleset\`, \`iptables -S FORWARD\`."
  elif [ "$nic" != - ] && ! answers "$1" "$next_hop" "$nic" >/dev/null 2>&1; then
    echo "$next_hop does not answer on $nic. Check the cable, the switch, and the NICs that the zone names."
  elif [ "$nic" = - ] && [ "$dialled" != - ] && ! wg show "$tunnel" endpoints | grep -F "$peer_key" | grep -q :; then
    echo "its endpoint $dialled does not resolve. Correct the name or the DNS."
  else
    case $nic$via in
    -tunnel*)
      [ "$dialled" != - ] || dialled="its NAT"
      echo "nothing comes back from $dialled. A firewall probably blocks UDP to there, or to port $port here; or the endpoint is wrong."
      ;;
    *) echo "nothing comes back. See \`kubenet status\` there and on any relay, and whether a firewall drops pings." ;;
    esac
  fi
}

explain() {
  with_peers 'END {
    i = at["'"$1"'"]; c = carrier(i); split(direct(c) ? zone[c] : "-,-,-", hop, ",")
    print hop[2], hop[3], key[c], endpoint[c], path(i)
  }' | {
    read -r nic next_hop peer_key dialled via
    echo "$node cannot reach $1 ($2) by $via: $(likely_cause "$@")"
  }
}

verify_host() {
  exec 8>"$run/probe.lock"
  flock 8
  trap remove_probe EXIT
  trap 'exit 1' HUP INT TERM PIPE
  remove_probe
  make_probe || fail "cannot put a probe on $bridge. See the errors above, or set verify to false."
  pending=$(with_peers '$1 == "peer" && $3 ~ /node|ansible/ { for (j = split($10, to, ","); j; j--) print $2, to[j] }')
  # WireGuard repeats a lost handshake after 5 s, and a peer looks at its zones every 15 s.
  while [ -n "$pending" ]; do
    before=${#pending}
    pending=$(echo "$pending" | silent pod_ping "$mtu")
    [ "${#pending}" = "$before" ] && [ -n "${deadline-}" ] || deadline=$(($(date +%s) + 20))
    [ -n "$pending" ] || return 0
    [ "$(date +%s)" -lt "$deadline" ] || break
    sleep 0.1
  done
  [ -n "$pending" ] || return 0
  echo "$pending" | sort -u -k 1,1 | {
    count=0 others=
    while read -r name address; do
      if [ $((count += 1)) -le 5 ]; then explain "$name" "$address" & else others="$others $name"; fi
    done
    wait
    [ -z "$others" ] || echo "$node cannot reach these either:$others"
  } >&2
  return 1
}
