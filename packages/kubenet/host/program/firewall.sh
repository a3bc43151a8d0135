# shellcheck shell=sh disable=SC2154
# Two chains of our own. They hang in iptables' own chains, because an accept in another nft table undoes no drop.

# backends iptables|ip6tables: the default back end, and the other one if something uses it.
backends() {
  have "$1" || return 0
  echo "$1"
  have "$1-legacy" && have "$1-nft" || return 0
  case $("$1" -V) in
  *nf_tables*) ! grep -qs filter "/proc/net/${1%tables}_tables_names" || echo "$1-legacy" ;;
  *) case $("$1-nft" -S FORWARD 2>/dev/null) in '' | '-P FORWARD ACCEPT') ;; *) echo "$1-nft" ;; esac ;;
  esac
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

# sync_firewall iptables|ip6tables FILTER_RULES NAT_RULES
sync_firewall() {
  for tool in $(backends "$1"); do
    sync_chain "$tool" filter FORWARD "$2"
    sync_chain "$tool" nat POSTROUTING "$3"
  done
}
