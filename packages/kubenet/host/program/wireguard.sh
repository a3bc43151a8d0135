# shellcheck shell=sh disable=SC2154,SC2016
# The tunnel's key, port and peers. Only a setting that differs is touched. `wg syncconf` would overwrite the endpoints
# that were learned from behind NAT, and both it and `wg addconf` reset a peer's allowed IPs.

# Looks up all DNS endpoints at once, so that one that hangs delays no other. A dead name server gets a second.
resolve_endpoints() {
  for host in $dns_names; do
    { RES_OPTIONS='timeout:1 attempts:1' timeout 4 getent ahosts "$host" || echo "$node: cannot resolve $host. The next run tries again." >&2; } |
      awk -v host="$host" '$2 == "STREAM" { print "resolved", host, $1 }' &
  done
  wait
}

# Prints a line for each peer that differs: its name, its new preshared key or "-", and the words for `wg set`.
# The memo holds, by key:
# - the endpoint that we last set, which tells a moved endpoint from a learned one;
# - the one that the peer was last seen at, so that a rebooted host finds a peer behind NAT without waiting for it;
# - the one that a move left, and how often to leave it again: any packet on the old path pulls WireGuard back there.
peer_changes() {
  memo=$state/endpoints
  [ -f "$memo" ] || memo=/dev/null
  with_peers '
    $1 == "psk" { psk[$2] = $3 }
    $1 == "memo" { was_set[$2] = $3; was_seen[$2] = $4; left[$2] = $5; retries[$2] = $6; old_memo = old_memo $0 "\n" }
    $1 == "resolved" { found[$2] = found[$2] " " ($3 ~ /:/ ? "[" $3 "]" : $3) }
    /\t/ && NF == 8 { live[$1]; live_psk[$1] = $2; live_at[$1] = $3; live_ips[$1] = $4; shaken[$1] = $5; live_beat[$1] = $8 }

    function to_dial(i, part, all, count, j) {
      if (endpoint[i] ~ /^(-$|\[|[0-9.]+:)/) return endpoint[i]
      split(endpoint[i], part, ":")
      count = split(found[part[1]], all, " ")
      for (j = 1; j <= count; j++) if (all[j] ":" part[2] == was_set[key[i]]) return was_set[key[i]]
      return count ? all[1] ":" part[2] : "-"
    }
    function endpoint_to_set(i, k, dial, now_at, to) {
      if (dial == "-") return now_at == "-" && was_seen[k] ~ /:/ ? was_seen[k] : now_at
      if (dial != was_set[k]) { left[k] = now_at != dial ? now_at : was_set[k]; retries[k] = 8; return dial }
      if (now_at == dial || now_at == "-" || '"$(date +%s)"' - shaken[k] > 180) return dial
      if (now_at == left[k] && retries[k]) { retries[k]--; return dial }
      split(targets[i], to, ",")
      if (!direct(i)) print k, dial, to[1] > "'"$run"'/strays"
      return now_at
    }
    function same_set(a, b, items, count, j) {
      if ((count = split(a, items, ",")) != gsub(/,/, ",", b) + 1) return 0
      for (j = 1; j <= count; j++) if (!index("," b ",", "," items[j] ",")) return 0
      return 1
    }
    END {
      for (i = 1; i <= n; i++) if (relay[i] != "-") relayed[relay[i]] = relayed[relay[i]] "," prefixes[i]
      for (i = 1; i <= n; i++) {
        if ((k = key[i]) == "-") continue
        wanted[k]
        dial = to_dial(i); now_at = live_at[k] ~ /:/ ? live_at[k] : "-"
        move = endpoint_to_set(i, k, dial, now_at)
        new_memo = new_memo "memo " k " " dial " " (dial != "-" ? dial : move)
        new_memo = new_memo (left[k] ~ /:/ ? " " left[k] " " retries[k] : "") "\n"

        ips = prefixes[i] relayed[name[i]]
        secret = name[i] in psk ? psk[name[i]] : "*" in psk ? psk["*"] : "(none)"
        beat = kind[i] == "external" || !'"$keepalive"' ? "off" : '"$keepalive"'
        text = ""
        if (!same_set(ips, live_ips[k])) text = text " allowed-ips " ips
        if (move != now_at) text = text " endpoint " move
        if (secret == (k in live ? live_psk[k] : "(none)")) secret = "-"
        if (secret == "(none)") { secret = "-"; text = text " preshared-key /dev/null" }
        if (secret != "-") text = text " preshared-key /dev/stdin"
        if (beat != live_beat[k]) text = text " persistent-keepalive " beat
        if (text) print name[i], secret, "peer", k text
      }
      for (k in live) if (!(k in wanted)) print k, "-", "peer", k, "remove"
      if (new_memo != old_memo) printf "%s", new_memo > "'"$run"'/endpoints"
    }' "$memo" -
}

# A pipe carries one secret (see keys.sh), so a peer with a new one gets a call of its own.
set_peers() (
  # An IPv6 endpoint reads as a pattern.
  set -f
  printf '%s\n' "$1" | awk '{ print ($NF == "remove" ? "removing" : "setting"), "peer", $1 }'
  # shellcheck disable=SC2086
  printf '%s\n' "$1" | {
    others=
    while read -r _ secret words; do
      if [ "$secret" = - ]; then others="$others $words"; else printf '%s\n' "$secret" | wg set "$tunnel" $words || exit; fi
    done
    [ -z "$others" ] || wg set "$tunnel" $others
  }
)

sync_wireguard() {
  dump=$(wg show "$tunnel" dump) || return
  # An empty key would take the live one away.
  private_key=
  read -r private_key <"$key_file"
  [ -n "$private_key" ] || { echo "$node: cannot read a key from $key_file. Restore that file." >&2 && return 1; }
  # shellcheck disable=SC2086 # the dump starts with the private key, the public key and the port
  set -- $dump
  [ "$1" = "$private_key" ] || {
    echo "setting the private key"
    printf '%s\n' "$private_key" | wg set "$tunnel" private-key /dev/stdin || return
  }
  [ "$3" = "$port" ] || change wg set "$tunnel" listen-port "$port"

  : >"$run/strays"
  changes=$(umask 077 && printf '%s\n' "${dns_names:+$(resolve_endpoints)}" "$dump" | peer_changes) || return
  [ -z "$changes" ] || set_peers "$changes" || { rm -f "$run/endpoints" && return 1; }
  if [ -f "$run/endpoints" ]; then
    # The memo is a convenience, so a full disk is no reason to stop.
    (put "$state/endpoints" 600 <"$run/endpoints") 2>/dev/null
    rm -f "$run/endpoints"
  fi
}
