# shellcheck shell=sh disable=SC2154,SC2016
# Chooses among a pair's relays. Both ends send the same round trip through each relay, and take the first one that
# carries it. So they agree, also when only one of them has lost a relay. plan/relays.ts is the relay's side.

# list_relays KINDS [better]: "NAME RELAY_ADDRESS RELAY INDEX" for each relay of those peers that have several, in order
# of preference. With `better`, only for those that come before the one in use.
list_relays() {
  with_peers 'END {
    for (i = 1; i <= n; i++) if (kind[i] ~ /'"$1"'/ && chosen(i) && (count = split(relays[i], list, ",")) > 1)
      for (j = 1; j <= count && !("'"${2-}"'" && list[j] == relay[i]); j++) {
        split(prefixes[at[list[j]]], own, ","); split(own[own[2] ~ /:/ ? 3 : 2], pod_subnet, "/")
        print name[i], pod_subnet[1], list[j], number[i]
      }
  }'
}

# relay_carries NAME RELAY_ADDRESS RELAY INDEX
relay_carries() {
  set -- ping -nq -c 1 -i 0.3 -w 2 -s "$4" "$2"
  if has_reserved_address; then in_probe "$@"; else "$@"; fi >/dev/null 2>&1
}

# use_relays WORKING_RELAYS: moves each peer to its first relay among these lines. A peer that has none stays put.
use_relays() {
  moved=$(echo "$1" | sed 's/^/works /' | with_peers '
    $1 == "works" && !($2 in best) { best[$2] = $4 }
    END {
      for (i = 1; i <= n; i++) {
        if (name[i] in best) relay[i] = best[name[i]]
        if (on_standby(i)) printf "%s%s=%s", (count++ ? " " : ""), name[i], relay[i]
      }
    }' -)
  [ "$moved" != "$on_standby" ] || return 0
  on_standby=$moved
  echo "peers on a standby relay: ${on_standby:-none}"
  echo "$on_standby" >"$run/on-standby"
  sync_wireguard || complain "cannot configure $tunnel. See the errors above."
  sync_routes
}

watch_relays() {
  $has_standbys || [ -n "$on_standby" ] || return 0
  candidates=$(list_relays .)
  dead=$(echo "$candidates" | silent relay_carries)
  use_relays "$(echo "$candidates" | grep -vxF "$dead")"
  [ -z "$on_standby" ] || systemctl -q is-active kubenet-relays.service ||
    systemd-run -q --collect --unit kubenet-relays "$program" await-relays
}

# return_to_relay NAME RELAY_ADDRESS RELAY INDEX
return_to_relay() {
  relay_carries "$@" || return 0
  # Whoever gets the lock first moves all peers whose relay has answered by then.
  echo "$*" >>"$run/answered"
  lock
  [ -f "$view" ] && [ -s "$run/answered" ] || return 0
  answered=$(cat "$run/answered" && : >"$run/answered")
  load_view
  use_relays "$(list_relays . better | grep -xF "$answered")"
}

# A pair is cut while its ends are on different relays, and their timers are up to 15 s apart. So while a peer is on a
# standby, this keeps trying the better relays, and both ends move back in the moment that one of them works.
await_relays() {
  better=$(list_relays . better | head -n 200)
  [ -n "$better" ] || return 0
  echo "$better" | {
    # shellcheck disable=SC2086
    while read -r words; do return_to_relay $words & done
    wait
  }
  sleep 0.1
  # A rollout may have replaced the program meanwhile.
  exec "$program" await-relays
}
