# shellcheck shell=sh disable=SC2154,SC2016
# Kernel settings, the tunnel and the bridge, and addresses.

reads() { [ -e "$1" ] && { read -r value || :; } <"$1" && [ "$value" = "$2" ]; }
exists() { [ -e "/sys/class/net/$1" ]; }

set_kernel() {
  [ ! -e "/proc/sys/net/$1" ] || reads "/proc/sys/net/$1" "$2" || {
    echo "sysctl net/$1=$2"
    echo "$2" >"/proc/sys/net/$1" || complain "cannot set net/$1."
  }
}

sync_kernel() {
  set_kernel ipv4/ip_forward 1
  # Without it, a Service's answer from a pod on the same bridge is not translated back.
  [ -e /proc/sys/net/bridge ] || modprobe br_netfilter 2>/dev/null
  set_kernel bridge/bridge-nf-call-iptables 1
  $dual_stack || return 0
  set_kernel bridge/bridge-nf-call-ip6tables 1
  # Forwarding drops the default routes that routers advertised, except on links whose accept_ra is 2.
  # A host that forwarded before the mesh did has been ignoring them, and goes on so.
  reads /proc/sys/net/ipv6/conf/all/forwarding 1 || : >"$run/forwarding"
  [ -f "$run/forwarding" ] || return 0
  for link in /sys/class/net/*; do
    link=${link##*/}
    case $link in "$bridge" | "$tunnel" | veth*) continue ;; esac
    if ! exists "$link/brport" && reads "/proc/sys/net/ipv6/conf/$link/accept_ra" 1; then
      set_kernel "ipv6/conf/$link/accept_ra" 2
    fi
  done
  set_kernel ipv6/conf/all/forwarding 1
}

make_tunnel() {
  echo "making $tunnel"
  ip link add "$tunnel" type wireguard 2>/dev/null && return
  # In a unit of its own, or it would end with the run that starts it.
  systemctl stop kubenet-wireguard.service 2>/dev/null
  systemd-run -q --collect --unit kubenet-wireguard --service-type forking "$(command -v wireguard-go)" "$tunnel" ||
    complain "cannot make $tunnel. Use a kernel with WireGuard, or install wireguard-go."
}

# remove_bridges [NAME_TO_KEEP]
remove_bridges() {
  for link in /sys/class/net/*/bridge; do
    link=${link%/*}
    if [ "${link##*/}" != "${1-}" ] && reads "$link/ifalias" kubenet; then change ip link del "${link##*/}"; fi
  done
}

raise() {
  read -r flags <"/sys/class/net/$1/flags"
  [ $((flags & 1)) = 1 ] || change ip link set "$1" up
}

# The CNI plugin makes it too, for a pod that starts before we get to it.
make_bridge() {
  echo "making $bridge"
  error=$(ip link add "$bridge" address "$bridge_mac" type bridge 2>&1) || exists "$bridge" ||
    complain "cannot make $bridge: $error"
}

# Pods outlive a bridge that is deleted. Ours are the loose veths whose other end has an address in the pod subnet.
reattach_pods() {
  subnet=${probes# }
  ip -o link show type veth | sed -n '/ master /d; s/^[0-9]*: \(veth[^@:]*\).* link-netns \([^ \\]*\).*/\1 \2/p' |
    while read -r link namespace; do
      [ -n "$(ip -n "$namespace" -o address show to "${subnet%%,*}")" ] || continue
      change ip link set "$link" master "$bridge"
      ip link set "$link" type bridge_slave hairpin on
      # The new bridge may have another MAC.
      ip -n "$namespace" neighbour flush all
    done
}

# Whoever made the bridge, it keeps the MAC that its pods know, for good. The alias says that all this is done.
claim_bridge() {
  change ip link set "$bridge" address "$(cat "/sys/class/net/$bridge/address")"
  reattach_pods
  change ip link set "$bridge" alias kubenet
}

sync_links() {
  remove_bridges "$bridge"
  exists "$tunnel" || make_tunnel
  exists "$bridge" || make_bridge
  reads "/sys/class/net/$bridge/ifalias" kubenet || claim_bridge
  for link in "$tunnel" "$bridge"; do
    exists "$link" || return 1
    reads "/sys/class/net/$link/mtu" "$mtu" || change ip link set "$link" mtu "$mtu"
    raise "$link"
  done
  for link in $zone_nics; do
    if exists "$link"; then raise "$link"; else complain "the zone NIC $link is gone."; fi
  done
}

# sync_addresses BRIDGE VIEW. Stale ones go first: deleting a subnet's first address would take a newer one along.
# New ones are replaced and not added, because the CNI plugin may be setting the gateway at this moment.
sync_addresses() {
  change_all "$(ip -o address | awk -v own=" $tunnel $1 " -v mark="metric $address_mark" '
    $1 == "address" { order[++n] = $3 " dev " $2; wanted[order[n]]; mine[n] = index(own, " " $2 " "); nic[n] = $2 }
    $1 ~ /:$/ {
      address = $4 " dev " $2; live[address]
      if (!(address in wanted) && (index($0, mark " ") || index(own, " " $2 " ") && /scope global/)) print "address del", address
    }
    END {
      for (i = 1; i <= n; i++) if (!(order[i] in live) && (getline ignored < ("/sys/class/net/" nic[i] "/mtu")) >= 0)
        print "address replace", order[i], (mine[i] ? "" : mark), (order[i] ~ /:/ ? "nodad" : "")
    }' "$2" -)"
}
