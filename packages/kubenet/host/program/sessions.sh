# shellcheck shell=sh disable=SC2154,SC2016
# Where WireGuard, left alone, would take seconds or minutes to find a peer.

# peer_answers KEY ENDPOINT ADDRESS
peer_answers() { answers "$1" "$3"; }

# A peer may speak from another address than its endpoint. Once it is silent there, we dial the endpoint again.
recall_strays() {
  [ -s "$run/strays" ] || return 0
  silent peer_answers <"$run/strays" | while read -r key endpoint _; do
    change wg set "$tunnel" peer "$key" endpoint "$endpoint"
  done
}

# forget_sessions < "KEY ENDPOINT" LINES. Once `sync_wireguard` has given such a peer its settings back, it is dialled anew.
forget_sessions() (
  set -f
  words=$(awk '{ print "peer", $1, "remove", "peer", $1, "endpoint", $2 }')
  # shellcheck disable=SC2086
  [ -z "$words" ] || wg set "$tunnel" $words
)

# Two peers that dial each other at the same moment lose both handshakes, and wait 5 s. Only one end of a pair cuts
# that short, and only while the pair has never had a session.
forget_crossed_handshakes() {
  wg show "$tunnel" dump | awk '
    NR == 1 { own_key = $2; next }
    { key = $1; endpoint = $3; has_shaken = $5; has_heard = $6; keepalive = $8 }
    key > own_key && has_heard && !has_shaken && keepalive != "off" { print key, endpoint }' | forget_sessions
}

# renew_dead_sessions FAILED_CHECKS ROUND: where neither a peer's probe nor its host answers through a session.
# In wireguard-go, a crossing can leave one that carries one way only. The deaf end's keepalives hide that for 2 minutes.
renew_dead_sessions() (
  dead=$({ echo "$1" | sed 's/^/failed /' && wg show "$tunnel" dump; } | with_peers '
    $1 == "failed" { failed[$2, $3] }
    /\t/ && NF == 8 && $5 { session_at[$1] = $3; received[$1] = $6 }
    END {
      for (i = 1; i <= n; i++) if (!direct(i) && key[i] in session_at) {
        split(targets[i], probe, ","); split(prefixes[i], host, "/")
        if ((name[i], probe[1]) in failed) print key[i], session_at[key[i]], host[1], received[key[i]]
      }
    }' - | silent peer_answers)
  # A busy host's pings time out too, and a renewal loses packets. So a session that still receives gets more time.
  [ "$2" -gt 2 ] || dead=$({ wg show "$tunnel" transfer && echo "$dead"; } | awk 'NF == 3 { now[$1] = $2 } NF == 4 && now[$1] == $4')
  [ -n "$dead" ] || return 0
  lock
  echo "$dead" | forget_sessions
  sync_wireguard >/dev/null
)

# WireGuard queues what it has no session for, and sends it in one burst once it has. After a failed verify that is a
# hundred full-size pings, which overflow the socket of the peer's wireguard-go and cost its other pairs packets.
drop_queued_probes() (
  lock
  wg show "$tunnel" dump | awk -v now="$(date +%s)" 'NR > 1 && $3 ~ /:/ && now - $5 > 180 { print $1, $3 }' | forget_sessions
  sync_wireguard >/dev/null
)

# For when all hosts have applied, and no peer pulls a moved endpoint back for good.
settle_sessions() {
  forget_crossed_handshakes
  for _ in 1 2 3 4; do
    [ -n "$(sync_wireguard)" ] || break
    sleep 0.1
  done
}

# A session goes on from wherever a peer speaks, so packets flow even if its endpoint is wrong. They stop once the peer
# has to be dialled. This names each endpoint that a move did not reach, or at which nothing answers.
doubt_endpoints() {
  [ -f "$state/endpoints" ] || return 0
  wg show "$tunnel" endpoints | with_peers '
    $1 == "memo" { dialled[$2] = $3; left[$2] = $5 }
    /\t/ { seen_at[$1] = $2 }
    END {
      for (i = 1; i <= n; i++) if (kind[i] != "offline" && dialled[k = key[i]] ~ /:/ && seen_at[k] != dialled[k]) {
        address = dialled[k]; sub(/:[0-9]+$/, "", address); gsub(/[][]/, "", address)
        print name[i], address, dialled[k], seen_at[k], (seen_at[k] == left[k] ? "moved" : "-"), k
      }
    }' "$state/endpoints" - | {
    set -f
    # shellcheck disable=SC2086
    while read -r words; do doubt_endpoint $words & done
    wait
  }
}

# doubt_endpoint NAME ADDRESS ENDPOINT SEEN_AT moved|- KEY
doubt_endpoint() {
  name=$1 address=$2 dialled=$3 seen_at=$4 history=$5 key=$6
  if [ "$history" = moved ]; then
    stop_moving "$key"
  elif answers "$name" "$address" >/dev/null 2>&1; then
    return 0
  fi
  echo "$name answers from $seen_at, and not at its endpoint $dialled. If that endpoint is wrong, correct it:" \
    "$node cannot dial $name again after a restart"
}

# stop_moving KEY: if the address or the port is dead, each further try would cut the pair until the peer speaks.
stop_moving() (
  lock
  put_text "$state/endpoints" 600 "$(awk -v key="$1" '$2 == key && NF == 6 { $6 = 0 } 1' "$state/endpoints")"
)
