#!/bin/sh
# shellcheck disable=SC2153
# Stands in for flanneld 0.28 with --ip-masq: the same links, routes, rules and file. Like that, it replaces its routes
# when it starts, puts its iptables rules back every 5 s, and undoes nothing when it stops.
# Its unit gives it $BACKEND, $NFTABLES, $NETWORK, $NETWORK6 and $INDEX. The file `leases` has "INDEX ADDRESS ADDRESS6"
# for each node. That node's subnets are slice INDEX of both networks.
set -eu
leases=/etc/kube-flannel/leases

base4() { echo "${NETWORK%.0.0/16}.$1.0"; }
base6() { echo "${NETWORK6%::/56}:$1::"; }

# connect 4|6 LINK PREFIX_LENGTH HOST_LENGTH
connect() {
  awk -v column=$(($1 / 2)) '{ print $1, $column }' $leases | while read -r index address; do
    base=$("base$1" "$index") mac=02:00:00:00:0$1:0$index
    if [ "$BACKEND" = host-gw ]; then
      [ "$index" = "$INDEX" ] || ip route replace "$base/$3" via "$address"
    elif [ "$index" = "$INDEX" ]; then
      [ -e "/sys/class/net/$2" ] ||
        ip link add "$2" address "$mac" mtu 1450 type vxlan id 1 local "$address" dev eth0 dstport 8472 nolearning
      ip address replace "$base/$4" dev "$2"
      ip link set "$2" up
    else
      echo "$base $mac $address"
    fi
  done >/run/flannel/peers
  while read -r base mac address; do
    ip neighbour replace "$base" lladdr "$mac" dev "$2" nud permanent
    bridge fdb replace "$mac" dev "$2" dst "$address" self permanent
    ip route replace "$base/$3" via "$base" dev "$2" onlink
  done </run/flannel/peers
}

# ensure_chains iptables|ip6tables NETWORK SUBNET MULTICAST
ensure_chains() {
  masq='-m comment --comment "flanneld masq"' forward='-m comment --comment "flanneld forward"'
  ! "$1" -w -t nat -S POSTROUTING | grep -q FLANNEL-POSTRTG || return 0
  "$1-restore" -w --noflush <<END
*nat
:FLANNEL-POSTRTG -
-A POSTROUTING $masq -j FLANNEL-POSTRTG
-A FLANNEL-POSTRTG -m mark --mark 0x4000/0x4000 $masq -j RETURN
-A FLANNEL-POSTRTG -s $3 -d $2 $masq -j RETURN
-A FLANNEL-POSTRTG -s $2 -d $3 $masq -j RETURN
-A FLANNEL-POSTRTG ! -s $2 -d $3 $masq -j RETURN
-A FLANNEL-POSTRTG -s $2 ! -d $4 $masq -j MASQUERADE --random-fully
-A FLANNEL-POSTRTG ! -s $2 -d $2 $masq -j MASQUERADE --random-fully
COMMIT
*filter
:FLANNEL-FWD -
-A FORWARD $forward -j FLANNEL-FWD
-A FLANNEL-FWD -s $2 $forward -j ACCEPT
-A FLANNEL-FWD -d $2 $forward -j ACCEPT
COMMIT
END
}

# set_table NETWORK SUBNET
set_table() {
  nft -f - <<END
table ip flannel-ipv4
flush table ip flannel-ipv4
table ip flannel-ipv4 {
  chain forward { type filter hook forward priority filter; ip saddr $1 accept; ip daddr $1 accept; }
  chain postrtg {
    type nat hook postrouting priority srcnat
    meta mark 0x4000 return
    ip saddr $2 ip daddr $1 return
    ip saddr $1 ip daddr $2 return
    ip saddr != $2 ip daddr $1 return
    ip saddr $1 ip daddr != 224.0.0.0/4 masquerade fully-random
    ip saddr != $1 ip daddr $1 masquerade fully-random
  }
}
END
}

ensure_rules() {
  $NFTABLES || ensure_chains iptables "$NETWORK" "$(base4 "$INDEX")/24" 224.0.0.0/4
  [ -z "$NETWORK6" ] || ensure_chains ip6tables "$NETWORK6" "$(base6 "$INDEX")/64" ff00::/8
}

mkdir -p /run/flannel
connect 4 flannel.1 24 32
[ -z "$NETWORK6" ] || connect 6 flannel-v6.1 64 128
! $NFTABLES || set_table "$NETWORK" "$(base4 "$INDEX")/24"
ensure_rules
{
  echo "FLANNEL_NETWORK=$NETWORK"
  echo "FLANNEL_SUBNET=$(base4 "$INDEX" | sed 's/0$/1/')/24"
  [ -z "$NETWORK6" ] || echo "FLANNEL_IPV6_NETWORK=$NETWORK6"
  [ -z "$NETWORK6" ] || echo "FLANNEL_IPV6_SUBNET=$(base6 "$INDEX" | sed 's/:0::/::/')1/64"
  if [ "$BACKEND" = vxlan ]; then echo FLANNEL_MTU=1450; else echo FLANNEL_MTU=1500; fi
  echo FLANNEL_IPMASQ=true
} >/run/flannel/subnet.env
systemd-notify --ready
while sleep 5; do ensure_rules; done
