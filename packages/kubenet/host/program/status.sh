# shellcheck shell=sh disable=SC2154,SC2016
# show_status text|--json|--prometheus: makes the verify step's checks, and fails unless all that should pass do.
# Offline nodes and external peers may be away. Traffic is what WireGuard counts, so a zone has none to show.
show_status() {
  # While a pod holds the probe's address, the host pings instead: borrowing one could disturb a verify step.
  # shellcheck disable=SC2317
  has_reserved_address || in_probe() { "$@"; }
  {
    list_checks 'node|ansible|offline' | silent passes | silent passes | sed 's/^/silent /'
    if has_reserved_address && have bash && exists "$probe"; then unreached_by_udp | sed 's/^/silent /'; fi
    wg show "$tunnel" dump 2>/dev/null || echo "fault $tunnel is missing"
    exists "$bridge" || echo "fault $bridge is missing"
    read_file=${cni_copy:-$cni_file}
    [ -s "$read_file" ] || echo "fault $read_file is missing"
    earlier_cni_configs "$read_file" | sed "s|.*|fault & sorts before ${cni_file##*/}, so new pods use that network|"
    ! have flannel_faults || flannel_faults
    [ ! -d "$trial" ] || echo "fault a rollout is under way, and not confirmed yet"
    systemctl -q is-active kubenet.timer || echo "fault kubenet.timer is not running"
    ! systemctl -q is-failed kubenet.service || echo "fault the last repair failed: see journalctl -u kubenet"
  } | with_peers '
    $1 == "silent" { if (NF == 3) silent[$2]; else if (NF == 4) no_standby[$2]; else dead_relays[$2] = dead_relays[$2] " " $4 }
    $1 == "fault" { sub(/fault /, ""); fault[++faults] = $0; next }
    /\t/ && NF == 8 { seen_at[$1] = $3; shaken[$1] = $5; received[$1] = $6; sent[$1] = $7 }
    function metric(title, type, values, i) {
      print "# TYPE kubenet_peer_" title " " type
      for (i = 1; i <= n; i++) if (i in values) print "kubenet_peer_" title "{peer=\"" name[i] "\",path=\"" path(i) "\"} " values[i]
    }
    function json(values, i) { return i in values ? values[i] : "null" }
    END {
      format = "'"$1"'"; now = '"$(date +%s)"'
      for (i = 1; i <= n; i++) if (kind[i] == "node" && !(name[i] in silent))
        for (j = split(dead_relays[name[i]], dead, " "); j; j--) fault[++faults] = "the relay " dead[j] " passes nothing on to " name[i]
      healthy = !faults
      for (i = 1; i <= n; i++) {
        if ((k = key[i]) in shaken) { last[i] = shaken[k]; rx[i] = received[k]; tx[i] = sent[k] }
        up[i] = kind[i] == "external" ? (i in last && now - last[i] < 180) : !(name[i] in silent)
        fell[i] = !direct(i) && (zone[i] != "-" || on_standby(i))
        if (up[i]) state[i] = fell[i] ? "fallen-back" : name[i] in no_standby ? "no-fallback" : "up"
        else state[i] = kind[i] ~ /offline|external/ ? kind[i] : "down"
        if (state[i] ~ /down|no-fallback/) healthy = 0
      }
      if (format == "--prometheus") {
        print "# TYPE kubenet_healthy gauge\nkubenet_healthy " healthy
        metric("up", "gauge", up); metric("fallen_back", "gauge", fell); metric("last_handshake_seconds", "gauge", last)
        metric("received_bytes_total", "counter", rx); metric("sent_bytes_total", "counter", tx)
      } else if (format == "--json") {
        printf "{\"node\":\"'"$node"'\",\"healthy\":%s,\"faults\":[", healthy ? "true" : "false"
        for (i = 1; i <= faults; i++) {
          gsub(/["\\]/, "\\\\&", fault[i]); gsub(/[\001-\037]/, "?", fault[i])
          printf "%s\"%s\"", (i > 1 ? "," : ""), fault[i]
        }
        printf "],\"peers\":{"
        for (i = 1; i <= n; i++) {
          list = prefixes[i]; gsub(/,/, "\",\"", list)
          printf "%s\"%s\":{\"state\":\"%s\",\"path\":\"%s\",\"networks\":[\"%s\"],", (i > 1 ? "," : ""), name[i], state[i], path(i), list
          printf "\"endpoint\":%s,", seen_at[key[i]] ~ /:/ ? "\"" seen_at[key[i]] "\"" : "null"
          printf "\"lastHandshake\":%s,\"receivedBytes\":%s,\"sentBytes\":%s}", json(last, i), json(rx, i), json(tx, i)
        }
        print "}}"
      } else {
        row = "%-16s %-11s %-20s %-10s %12s %12s  %s\n"
        printf row, "PEER", "STATE", "PATH", "HANDSHAKE", "RECEIVED", "SENT", "NETWORKS"
        for (i = 1; i <= n; i++) {
          age = !(i in last) ? "-" : last[i] > 0 ? (now - last[i]) " s ago" : "never"
          printf row, name[i], state[i], path(i), age, (i in rx ? rx[i] : "-"), (i in tx ? tx[i] : "-"), prefixes[i]
        }
        for (i = 1; i <= faults; i++) print fault[i]
      }
      exit !healthy
    }' -
}
