# shellcheck shell=sh disable=SC2154
# local_networks RANGE [PATTERN]: the host's own routes that collide with a range of the mesh, one "NETWORK on NIC" a
# line. Ours do not count, nor do those that match PATTERN, nor a wider route through a gateway.
local_networks() {
  case $1 in *:*) family=-6 ;; *) family=-4 ;; esac
  { ip $family route show root "$1" && ip $family route show match "$1" | sed '/ via /d'; } |
    awk -v ours="dev $tunnel |proto $route_mark |metric $address_mark |^default |/[0-7] ${2:+|$2}" '
      ($0 " ") !~ ours && !seen[$0]++ {
        where = " " $2
        for (i = 1; i < NF; i++) if ($i == "dev") where = " on " $(i + 1)
        print $1 where
      }'
}

# swallows RANGE ADDRESS: whether routing the range would take away the host's way to that address.
# It would not if the way is a route that lies inside the range.
swallows() {
  case $1,$2 in *:*,*:*) family=-6 ;; *:* | *,) return 1 ;; *) family=-4 ;; esac
  [ -z "$(ip $family route show root "$1" match "${2%\%*}")" ] || return 1
  # The kernel does the matching, in a table that no rule looks at.
  ip route replace blackhole "$1" table "$address_mark" || return 1
  match=$(ip $family route show table "$address_mark" match "${2%\%*}") || match=
  ip route del blackhole "$1" table "$address_mark"
  [ -n "$match" ]
}
