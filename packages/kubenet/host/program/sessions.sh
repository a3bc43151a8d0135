# shellcheck shell=sh disable=SC2154,SC2016
# Where WireGuard, left alone, would take seconds or minutes to find a peer.

# stray_answers KEY ENDPOINT ADDRESS
stray_answers() { answers "$1" "$3"; }

# A peer may speak from another address than its endpoint. Once it is silent there, we dial the endpoint again.
recall_strays() {
  [ -s "$run/strays" ] || return 0
  silent stray_answers <"$run/strays" | while read -r key endpoint _; do
    change wg set "$tunnel" peer "$key" endpoint "$endpoint"
  done
}

# Two peers that dial each other at the same moment lose both handshakes, and wait 5 s. Made anew, a peer with a
# keepalive is dialled at once. Only one end of a pair does that, and only while the pair has never had a session.
forget_crossed_handshakes() (
  set -f
  crossed=$(wg show "$tunnel" dump | awk '
    NR == 1 { own_key = $2; next }
    { key = $1; endpoint = $3; has_shaken = $5; has_heard = $6; keepalive = $8 }
    key > own_key && has_heard && !has_shaken && keepalive != "off" {
      print "peer", key, "remove", "peer", key, "endpoint", endpoint
    }')
  # shellcheck disable=SC2086
  [ -z "$crossed" ] || wg set "$tunnel" $crossed
)

# For when all hosts have applied, and no peer pulls a moved endpoint back for good.
settle_sessions() {
  forget_crossed_handshakes
  for _ in 1 2 3 4; do
    [ -n "$(sync_wireguard)" ] || break
    sleep 0.1
  done
}
