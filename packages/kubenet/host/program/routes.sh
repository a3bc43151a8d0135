# shellcheck shell=sh disable=SC2154,SC2016
# Routes: everything goes to the tunnel, except what a zone carries.

# A ping needs both directions, so the two ends agree even if only one of them has lost its carrier.
watch_zones() {
  [ -n "$zone_nics$fallen" ] || return 0
  watched=$(with_peers '$1 == "peer" && $8 != "-" && $4 $6 != "--" { split($8, hop, ","); print $2, hop[3], hop[2] }')
  [ -z "$watched" ] || watched=$(echo "$watched" | silent answers | sort | awk '{ printf "%s%s", (NR > 1 ? " " : ""), $1 }')
  [ "$watched" != "$fallen" ] || return 0
  fallen=$watched
  echo "zone peers that have fallen back: ${fallen:-none}"
  echo "$fallen" >"$run/fallen"
}

# A host speaks from its tunnel address, which every peer accepts on every path. The Ansible role is the exception.
sync_routes() {
  in_table=
  ! have choose_route_table || choose_route_table
  change_all "$(ip route show table all proto "$route_mark" | with_peers '
    function source(to) { return " src " own[to ~ /:/] }
    function bare(to) { sub(to ~ /:/ ? "/128$" : "/32$", "", to); return to }
    $1 == "address" && $2 == tunnel { sub(/\/.*/, "", $3); own[$3 ~ /:/] = $3 }
    $1 == "route" { wanted[bare($2)] = " dev " tunnel source($2) }
    / dev / && $1 ~ /[.:]/ && / table / == ("'"$in_table"'" != "") {
      for (i = 2; i < NF; i++) if ($i ~ /^(via|dev|src)$/) live[$1] = live[$1] " " $i " " $(i + 1)
    }
    END {
      for (i = 1; i <= n; i++) if ((c = carrier(i)) && direct(c)) {
        split(zone[c], hop, ",")
        for (j = split(prefixes[i], to, ","); j; j--)
          wanted[bare(to[j])] = " via " hop[to[j] ~ /:/ ? 4 : 3] " dev " hop[2] (kind[i] == "ansible" ? "" : source(to[j]))
      }
      for (r in wanted) if (!(r in live) || live[r] != wanted[r]) print "route replace " r wanted[r] " proto '"$route_mark$in_table"'"
      for (r in live) if (!(r in wanted)) print "route del " r " proto '"$route_mark$in_table"'"
    }' -)"
}
