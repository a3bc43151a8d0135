# shellcheck shell=sh disable=SC2154,SC2034
# The NICs that a host's tunnels run on, as far as it can tell without knowing a peer.

# first_address IP_ADDRESS_FILTER...
first_address() { ip -o address show "$@" scope global | awk '!/temporary|deprecated/ { sub(/\/.*/, "", $4); print $4; exit }'; }

find_default_route() {
  default_nic='' default_address=''
  for family in -4 -6; do
    # shellcheck disable=SC2046
    set -- $(ip -o $family route show default | head -n 1)
    while [ $# -gt 1 ]; do
      case $1 in dev) default_nic=${default_nic:-$2} ;; src) default_address=$2 ;; esac
      shift
    done
    [ -n "$default_nic" ] || continue
    case $family in -4) everything=0.0.0.0/0 ;; *) everything=::/0 ;; esac
    default_address=${default_address:-$(first_address dev "$default_nic" to $everything)}
    break
  done
  default_address=${default_address:-$ssh_address}
}

# nic_with HOST: prints "NIC ADDRESS" if an address of that name is this host's own.
nic_with() {
  for address in $(RES_OPTIONS='timeout:1 attempts:1' timeout 4 getent ahosts "$1" | awk '$2 == "STREAM" { print $1 }'); do
    ip -o address show to "$address" scope global
  done | awk '$2 != "lo" { print $2, $4; exit }'
}

# uplink_of [ENDPOINT]: prints "NIC,OVERHEAD". An endpoint on no NIC is in front of a NAT, behind the default route.
uplink_of() {
  found=${1:+$(nic_with "$1")}
  # shellcheck disable=SC2086
  set -- ${found:-${default_nic:+$default_nic $default_address}}
  case ${2-} in '') ;; *:*) echo "$1,80" ;; *) echo "$1,60" ;; esac
}

# A node that states only its endpoint in a site may well have no tunnel that leaves the site.
find_uplinks() {
  find_default_route
  uplinks=$({
    [ -z "$site_endpoint" ] || uplink_of "$site_endpoint"
    if [ -n "$endpoint" ] || [ -z "$site_endpoint" ]; then uplink_of "$endpoint"; fi
  } | sort -u)
}
