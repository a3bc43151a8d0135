# shellcheck shell=sh disable=SC2154
# Two chains of our own. They hang in iptables' own chains, because an accept in another nft table undoes no drop.

# The kernel lists the legacy tables that have been used: legacy_filter_exists iptables|ip6tables
legacy_filter_exists() {
  [ -r "/proc/net/${1%tables}_tables_names" ] || return
  while read -r table; do [ "$table" != filter ] || return 0; done <"/proc/net/${1%tables}_tables_names"
  return 1
}

# sync_chain TOOL TABLE HOOK RULES: swaps the whole chain in one transaction. With no rules, the chain goes.
sync_chain() {
  chain=KUBENET-$3
  live=$("$1" -w -t "$2" -S "$chain" 2>/dev/null)
  [ -n "$live$4" ] || return 0
  if "$1" -w -t "$2" -C "$3" -j "$chain" 2>/dev/null; then
    [ -n "$4" ] && [ "$live" = "-N $chain$4" ] && return
    rules=${4:-"$nl-D $3 -j $chain$nl-X $chain"}
  elif [ -n "$4" ]; then
    rules="$4$nl-A $3 -j $chain"
  else
    rules="$nl-X $chain"
  fi
  echo "$1: setting $chain"
  printf '*%s\n:%s - [0:0]%s\nCOMMIT\n' "$2" "$chain" "$rules" | "$1-restore" -w --noflush ||
    complain "$1 refuses the chain $chain."
}

sync_backend() {
  sync_chain "$1" filter FORWARD "$2"
  sync_chain "$1" nat POSTROUTING "$3"
}

# sync_firewall iptables|ip6tables FILTER_RULES NAT_RULES: in the default back end, and in the other if that is in use.
sync_firewall() {
  have "$1" || return 0
  sync_backend "$@"
  # Were legacy the default, it would have a filter table by now.
  legacy_filter_exists "$1" && have "$1-legacy" && have "$1-nft" || return 0
  case $("$1" -V) in
  *nf_tables*) sync_backend "$1-legacy" "$2" "$3" ;;
  *) case $("$1-nft" -S FORWARD 2>/dev/null) in '' | '-P FORWARD ACCEPT') ;; *) sync_backend "$1-nft" "$2" "$3" ;; esac ;;
  esac
}
