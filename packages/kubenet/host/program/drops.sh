# shellcheck shell=sh disable=SC2154,SC2016
# Finds the rule of this host that drops the probe's packets. Only a verify step that has failed comes here.

# Ten packets to each, with the given command for one.
send_bursts() {
  for address in $addresses; do
    for _ in 1 2 3 4 5 6 7 8 9 10; do "$@" "$address" >/dev/null 2>&1 & done
  done
  wait
}

# One line for each rule that drops: "PACKETS TOOL -t TABLE RULE". Naming no table keeps a legacy one from being made.
count_drops() {
  for tool in iptables-nft iptables-legacy ip6tables-nft ip6tables-legacy; do
    "$tool-save" -c 2>/dev/null | awk -v tool="${tool%-nft}" '
      /^\*/ { table = $0 == "*filter" ? "" : " -t " substr($0, 2) }
      /^\[.* -j (DROP|REJECT)/ && $3 !~ /^(INPUT|OUTPUT)$/ { packets = substr($1, 2) + 0; sub(/^[^ ]*/, ""); print packets, tool table $0 }'
  done
}

counted_drops() {
  { count_drops && echo sent && (send_bursts "$@") && count_drops; } | awk '
    $0 == "sent" { sign = 1; next }
    { packets = $1; sub(/^[^ ]* /, ""); hits[$0] += sign ? packets : -packets }
    END { for (rule in hits) if (hits[rule] >= 10) print "`" rule "`" }'
}

# Rules of nftables need not count, so the kernel is asked to trace the packets.
traced_drops() (
  have nft || exit 0
  trap 'nft delete table inet kubenet-trace' EXIT
  trap 'exit 1' HUP INT TERM PIPE
  {
    echo 'table inet kubenet-trace { chain in { type filter hook prerouting priority -450;'
    for address in $addresses; do
      case $address in *:*) family=ip6 ;; *) family=ip ;; esac
      printf '%s meta nftrace set 1\n' "$family daddr $address" "$family saddr $address"
    done
    echo '}; }'
  } | nft -f - || exit 0
  { sleep 0.5 && send_bursts "$@"; } &
  timeout 2 nft monitor trace | awk '
    $1 == "trace" && $7 == "policy" && $8 == "drop" { print "the policy `drop` of the chain " $6 " in nftables\047 table " $4 " " $5 }
    $1 == "trace" && $7 == "rule" && / \(verdict drop\)$/ {
      where = " of the chain " $6 " in nftables\047 table " $4 " " $5
      sub(/ \(verdict drop\)$/, ""); gsub(/counter packets [0-9]+ bytes [0-9]+/, "counter")
      print "`" substr($0, index($0, " rule ") + 6) "`" where
    }' | sort -u
  wait
)

# name_dropping_rules COMMAND... < "NAME ADDRESS" LINES. The command sends one packet to an address.
name_dropping_rules() {
  addresses=$(awk 'NF == 2 && count++ < 5 { print $2 }')
  [ -n "$addresses" ] || return 0
  rules=$(counted_drops "$@")
  [ -n "$rules" ] || rules=$(traced_drops "$@" 2>/dev/null)
  [ -n "$rules" ] || return 0
  printf '%s\n' "$rules" | while read -r rule; do
    printf '%s\n' "$node drops its pods' packets by $rule. Remove that, or accept the packets of $bridge, $tunnel and the zones before it."
  done
}
