# shellcheck shell=sh disable=SC2154,SC2016
# Shows that more than pings pass between pods, with no listener anywhere. A probe answers a datagram to a closed port
# with "port unreachable". So does a firewall that rejects it, but from an address of its own, which our probe ignores.

# "NAME ADDRESS" for the probes of all peers that are online. They come first among a peer's targets.
list_probes() {
  if $dual_stack; then families=2; else families=1; fi
  with_peers '$1 == "peer" && $3 == "node" && chosen(n) { split($10, to, ","); for (j = 1; j <= '$families'; j++) print $2, to[j] }'
}

# trust_only_probes iptables|ip6tables RULE... < "NAME ADDRESS" LINES
trust_only_probes() {
  tool=$1
  shift
  {
    echo '*filter'
    awk -v v6="$([ "$tool" = iptables ] || echo 1)" '($2 ~ /:/) == (v6 == 1) { print "-A INPUT -s " $2 " -j ACCEPT" }'
    printf -- '-A INPUT %s\n' "$@"
    echo COMMIT
  } | in_probe "$tool-restore" -w
}

# For bash, since sh has no sockets. It prints the lines that got no answer; `read` ends above 128 if time runs out.
send_datagrams='
  while read -r name address; do
    exec {socket}<>"/dev/udp/$address/33434" && echo >&"$socket" && sent[socket]="$name $address" || echo "$name $address"
  done
  patience=1
  for socket in "${!sent[@]}"; do
    read -r -t $patience -u "$socket"
    [ $? -le 1 ] || { patience=0.01; echo "${sent[socket]}"; }
  done'

# unreached_by_udp [SECONDS]: prints "NAME ADDRESS" for each probe that three datagrams have not reached. With SECONDS, it
# also keeps trying until none has been reached for that long.
unreached_by_udp() {
  unreached=$(list_probes)
  [ -n "$unreached" ] || return 0
  echo "$unreached" | trust_only_probes iptables '-p icmp --icmp-type fragmentation-needed -j ACCEPT' \
    '-p icmp --icmp-type destination-unreachable -j DROP' || return
  ! $dual_stack || echo "$unreached" | trust_only_probes ip6tables '-p icmpv6 --icmpv6-type destination-unreachable -j DROP' || return
  tries=0 give_up=0
  while [ $((tries += 1)) -le 3 ] || [ "$(date +%s)" -lt "$give_up" ]; do
    before=${#unreached}
    unreached=$(echo "$unreached" | in_probe bash --norc -c "$send_datagrams" 2>/dev/null) || return
    [ -n "$unreached" ] || return 0
    [ $tries != 1 ] && [ "${#unreached}" = "$before" ] || give_up=$(($(date +%s) + ${1:-0}))
    sleep 0.1
  done
  echo "$unreached"
}

verify_udp() {
  have bash || { echo "Only pings were tried between pods, since this host has no bash to send UDP with" && return; }
  # A busy peer may be silent for seconds, so datagrams get as long as pings do.
  unreached=$(unreached_by_udp 20) || fail "cannot send UDP from the probe. See the errors above, or set verify to false."
  [ -n "$unreached" ] || return 0
  echo "$unreached" >"$suspects"
  blame_rules
  fail "pings pass to the pods of $(echo "$unreached" | awk '{ printf "%s%s (%s)", (NR > 1 ? ", " : ""), $1, $2 }'), but UDP does not." \
    "Look here, there and on any relay for a rule that rejects or drops forwarded packets: \`nft list ruleset\`, \`iptables -S FORWARD\`."
}
