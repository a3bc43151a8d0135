# shellcheck shell=sh disable=SC2154,SC2016
# Finds the rule of this host that drops the packets of a probe, be it ours or a peer's.

# "NAME ADDRESS" for each peer that the last verify has missed although the way to its host works.
suspects=$run/suspects

suspect() { echo "$1 $2" >>"$suspects"; }

# knock SECONDS: keeps sending to the suspects, if there are any.
knock() {
  until=$(($(date +%s) + $1))
  while [ "$(date +%s)" -lt "$until" ]; do
    for address in $addresses; do
      pod_ping 84 - "$address" &
      in_probe bash --norc -c 'echo >"/dev/udp/$0/33434"' "$address" 2>/dev/null &
    done
    sleep 0.3
  done
  wait
}

# "PACKETS TOOL TABLE RULE" for each rule that can drop a forwarded packet. Naming no table keeps a legacy one from being made.
count_drops() {
  for tool in iptables-nft iptables-legacy ip6tables-nft ip6tables-legacy; do
    "$tool-save" -c 2>/dev/null | awk -v tool="${tool%-nft}" '
      function reach(chain, next_chains, i) {
        if ((table, chain) in reached) return
        reached[table, chain]
        for (i = split(jumps[table, chain], next_chains, " "); i; i--) reach(next_chains[i])
      }
      /^\*/ { table = substr($0, 2); n = 0 }
      /^\[/ && $(NF - 1) ~ /^-[jg]$/ { jumps[table, $3] = jumps[table, $3] " " $NF }
      /^\[.* -j (DROP|REJECT)/ { chain_of[++n] = $3; packets[n] = substr($1, 2); sub(/:.*/, "", packets[n]); sub(/^[^ ]* /, ""); rule[n] = $0 }
      $0 == "COMMIT" {
        reach("PREROUTING"); reach("FORWARD"); reach("POSTROUTING")
        for (j = 1; j <= n; j++) if ((table, chain_of[j]) in reached) print packets[j], tool, table, rule[j]
      }'
  done
}

# trace_drops SECONDS: the kernel's word on each packet of a probe. Rules of nftables need not count.
trace_drops() (
  have nft || exit 0
  trap 'nft delete table inet kubenet-trace' EXIT
  trap 'exit 1' HUP INT TERM PIPE
  {
    echo 'table inet kubenet-trace { chain in { type filter hook prerouting priority -450;'
    for address in $addresses $probes; do
      case $address in *:*) family=ip6 ;; *) family=ip ;; esac
      printf '%s meta nftrace set 1\n' "$family daddr ${address%%/*}" "$family saddr ${address%%/*}"
    done
    echo '}; }'
  } | nft -f - && echo watched && timeout "$1" nft monitor trace | grep -E '^trace id .*( policy drop|\(verdict drop\))'
)

# Other traffic moves counters too. So they only give iptables' wording to what the trace has found, or stand in for it
# where it is blind: with no nft, and in the legacy back end.
dropping_rules() {
  {
    count_drops | sed 's/^/before /'
    knock "$1" &
    trace_drops "$1" 2>/dev/null
    wait
    count_drops | sed 's/^/after /'
  } | awk '
    $1 == "before" || $1 == "after" { packets = $1 == "after" ? $2 : -$2; sub(/^[^ ]* [^ ]* /, ""); hits[$0] += packets }
    $1 == "watched" { watched = 1 }
    $1 == "trace" {
      chain = ($4 == "ip" ? "iptables" : $4 == "ip6" ? "ip6tables" : $4) " " $5 " " $6
      where = " of the chain " $6 " in nftables\047 table " $4 " " $5
      sub(/ \(verdict drop\)$/, ""); gsub(/counter packets [0-9]+ bytes [0-9]+/, "counter")
      traced[chain] = ($7 == "policy" ? "the policy `drop`" : "`" substr($0, index($0, " rule ") + 6) "`") where
      has_trace = 1
    }
    END {
      for (rule in hits) if (hits[rule] >= 3) {
        split(rule, word, " "); chain = word[1] " " word[2] " " word[4]
        if ((has_trace || watched && word[1] !~ /legacy/) && !(chain in traced)) continue
        worded[chain]
        print (has_trace ? "" : "what is probably ") "`" word[1] (word[2] == "filter" ? "" : " -t " word[2]) substr(rule, index(rule, " -A ")) "`"
      }
      for (chain in traced) if (!(chain in worded)) print traced[chain]
    }'
}

# name_dropping_rules SECONDS
name_dropping_rules() {
  addresses=$(awk 'NR <= 5 { print $2 }' "$suspects" 2>/dev/null)
  dropping_rules "$1" | while read -r rule; do
    printf '%s\n' "$node drops its pods' packets by $rule. Remove that, or accept the packets of $bridge, $tunnel and the zones before it."
  done
}

blame_rules() { [ ! -s "$suspects" ] || name_dropping_rules 4 >&2; }
