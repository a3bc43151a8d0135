# shellcheck shell=sh disable=SC2154
# A rule that drops only the connections that come in fails the peers' checks, and they cannot see it. So this host has
# its peers send its own probes back as new connections, and watches those. steps/mirror.sh is the peers' side.

# A value of DSCP that is set aside for local use.
mirror_mark=3

# in_both_families COMMAND: calls it with iptables, and under dual stack with ip6tables.
in_both_families() { "$1" iptables && { ! $dual_stack || "$1" ip6tables; }; }

mark_probes() { in_probe "$1" -w -t mangle -A OUTPUT -m conntrack --ctstate NEW -j DSCP --set-dscp $mirror_mark; }
unmark_probes() { in_probe "$1" -w -t mangle -F OUTPUT; }

# It fails only for a rule that the trace has seen, and warns of a guess. Any other loss is for the peer's own check to tell.
# A peer with no mirror just answers.
verify_inbound() (
  # Our probe answers each datagram that comes back, and the kernel allows it 50 such answers at once.
  chosen_peers=$(list_probes | awk '!seen[$1]++ && ++count <= 16 { printf "%s ", $1 }')
  [ -n "$chosen_peers" ] || exit 0
  trap 'in_both_families unmark_probes 2>/dev/null || :' EXIT
  trap 'exit 1' HUP INT TERM PIPE
  in_both_families mark_probes 2>/dev/null || exit 0
  list_probes | silent pod_ping 84 | silent pod_ping 84 >"$suspects"
  [ -s "$suspects" ] || ! have bash || unreached_by_udp >"$suspects"
  rules=$(blame_rules 2>&1)
  case $rules in
  '') ;;
  *'what is probably'*) echo "$rules" ;;
  *) fail "its pods reach their peers, but the connections that come in are lost.$nl$rules" ;;
  esac
)
