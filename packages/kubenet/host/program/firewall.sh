# shellcheck shell=sh disable=SC2154
# Chains of our own. They hang in iptables' own chains, because an accept in another nft table undoes no drop.

# The kernel lists the legacy tables that have been used: legacy_filter_exists iptables|ip6tables
legacy_filter_exists() {
  [ -r "/proc/net/${1%tables}_tables_names" ] || return
  while read -r table; do [ "$table" != filter ] || return 0; done <"/proc/net/${1%tables}_tables_names"
  return 1
}

# place_jump CHAIN < THE_HOOK'S_RULES: prints whether the jump to our chain is there, and the place that it must take.
# It goes last, so that kube-proxy and policy engines see a packet first, but before a rule that ends the hook for all
# packets. Such a rule is left ahead of ours if it hides another chain too, or is a DROP that was put there later.
place_jump() {
  awk -v chain="$1" '
    $1 != "-A" { next }
    { n++; sub(/ -m comment --comment ("([^"\\]|\\.)*"|[^ ]*)/, "") }
    NF == 4 && $4 == chain { ours = n; next }
    end && / -[jg] / && !/ -j (ACCEPT|DROP|REJECT|LOG|MARK|DOCKER|FLANNEL|CNI-|ufw)/ { hides = 1 }
    !end && $3 == "-j" && $4 ~ /^(REJECT|DROP)$/ { end = n; verdict = $4; place = logs ? logs : n }
    { logs = !/ -j (LOG|NFLOG)/ ? 0 : logs ? logs : n }
    END { print (ours ? "true" : "false"), (end && !hides && (!ours || ours > end && verdict == "REJECT") ? place : "") }'
}

# sync_chain TOOL TABLE HOOK RULES: swaps the whole chain in one transaction. With no rules, the chain goes.
sync_chain() {
  chain=KUBENET-$3
  live=$("$1" -w -t "$2" -S "$chain" 2>/dev/null)
  [ -n "$live$4" ] || return 0
  found=$("$1" -w -t "$2" -S "$3" 2>/dev/null | place_jump "$chain")
  is_hooked=${found% *} place=${found#* } unhook=
  ! $is_hooked || unhook="$nl-D $3 -j $chain"
  if [ -z "$4" ]; then
    rules="$unhook$nl-X $chain"
  elif [ -n "$place" ]; then
    rules="$4$unhook$nl-I $3 $place -j $chain"
  elif ! $is_hooked; then
    rules="$4$nl-A $3 -j $chain"
  else
    [ "$live" != "-N $chain$4" ] || return 0
    rules=$4
  fi
  echo "$1: setting $chain"
  printf '*%s\n:%s - [0:0]%s\nCOMMIT\n' "$2" "$chain" "$rules" | "$1-restore" -w --noflush ||
    complain "$1 refuses the chain $chain. If the kernel lacks netfilter's modules, install $(modules_package)."
}

sync_backend() {
  sync_chain "$1" filter FORWARD "$2"
  sync_chain "$1" nat POSTROUTING "$3"
  sync_chain "$1" nat PREROUTING "${4-}"
}

# sync_firewall iptables|ip6tables FILTER_RULES NAT_RULES [DNAT_RULES]: in the default back end, and in the other if that is in use.
sync_firewall() {
  have "$1" || return 0
  sync_backend "$@"
  # Were legacy the default, it would have a filter table by now.
  legacy_filter_exists "$1" && have "$1-legacy" && have "$1-nft" || return 0
  case $("$1" -V) in
  *nf_tables*) sync_backend "$1-legacy" "$2" "$3" "${4-}" ;;
  *) case $("$1-nft" -S FORWARD 2>/dev/null) in '' | '-P FORWARD ACCEPT') ;; *) sync_backend "$1-nft" "$2" "$3" "${4-}" ;; esac ;;
  esac
}
