#!/bin/sh
# Usage: podnet-vlan LINK MASTER ID. Makes a VLAN link for pods, or mends it. systemd runs this at boot.
set -eu
export PATH="/usr/sbin:/usr/bin:/sbin:/bin:$PATH"
if [ ! -d "/sys/class/net/$1" ]; then
  ip link add link "$2" name "$1" type vlan id "$3"
  # The node itself stays off the pods' network: it would otherwise take an address and a route from its routers.
  [ ! -d "/proc/sys/net/ipv6/conf/$1" ] || echo 1 >"/proc/sys/net/ipv6/conf/$1/disable_ipv6"
fi
ip link set dev "$2" up
ip link set dev "$1" mtu "$(cat "/sys/class/net/$2/mtu")" up
