# shellcheck shell=sh disable=SC2154,SC2034
# Whether a host can be taken over from flannel. Follows predecessors.sh.

# subnet_of GATEWAY/LENGTH
subnet_of() {
  case $1 in
  *:*) echo "$1" | sed 's|::1/|::/|; s|:1/|:0/|' ;;
  *) echo "$1" | awk -F '[./]' '{ print $1 "." $2 "." $3 "." $4 - 1 "/" $5 }' ;;
  esac
}

check_flannel_kind() {
  case $flannel_file in /var/lib/rancher/*)
    refuse "its flannel is a part of k3s, which cannot be taken over live. Start k3s with --flannel-backend=none, delete $flannel_file, and reboot."
    ;;
  esac
  for link in flannel-wg flannel-wg-v6 flannel0 flannel.ipip; do
    [ ! -e "/sys/class/net/$link" ] ||
      refuse "flannel has made $link, and only its back ends vxlan and host-gw can be taken over. Change to one of them first."
  done
  for plugin in $(cni_settings "$flannel_file" type); do
    case $plugin in
    flannel | bridge | host-local | portmap) ;;
    bandwidth | firewall | tuning) warn "$flannel_file has the plugin $plugin, which new pods will not get." ;;
    *) refuse "$flannel_file has the plugin $plugin, which the mesh would drop. Take it out of flannel's ConfigMap, or leave flannel in place." ;;
    esac
  done
  for key in dataDir subnetFile; do
    case $(cni_setting "$flannel_file" $key) in
    '' | /var/lib/cni/flannel | /run/flannel/subnet.env) ;;
    *) refuse "$flannel_file sets $key, so the mesh would not find flannel's files. Take that out of flannel's ConfigMap, and restart the pods." ;;
    esac
  done
}

check_flannel_subnets() {
  bridge_addresses=$(ip -o address show dev "$1" scope global 2>/dev/null | awk '{ print $4 }')
  # shellcheck disable=SC2046,SC2086 # lists of addresses
  for gateway in $(printf '%s\n' $(flannel_setting SUBNET) $(flannel_setting IPV6_SUBNET) $bridge_addresses | sort -u); do
    case $gateway in *:*) key=podCidrV6 ;; *) key=podCidr ;; esac
    case " $gateways " in
    *" $gateway "*) ;;
    *) refuse "its pods are in $(subnet_of "$gateway"). Set this node's $key to that; \`podnet import\` writes it from the cluster's Nodes." ;;
    esac
  done
  for range in $(flannel_setting NETWORK) $(flannel_setting IPV6_NETWORK); do
    case $range in *:*) key=podCidrV6 ;; *) key=podCidr ;; esac
    case " $pod_ranges " in
    *" $range "*) ;;
    *) warn "flannel's network is $range, and Kubernetes may give a new node any part of it. Set the mesh's $key to that." ;;
    esac
  done
}

check_flannel() {
  [ "$rollout" = atomic ] ||
    refuse 'flannel runs its pod network, and all hosts must leave flannel together. Set rollout to "atomic".'
  check_flannel_kind
  found=$(cni_setting "$flannel_file" bridge cni0)
  check_pod_settings "$found" "$(cni_setting "$flannel_file" name)"
  check_flannel_subnets "$found"
  inherited_routes="dev flannel|dev $found $(flannel_routes | awk '{ printf "|^%s via ", $1 }')"
  [ "$(flannel_setting IPMASQ)" != false ] ||
    warn "flannel runs without --ip-masq, so each of its pods has a masquerading rule of its own, which stays until a reboot."
  ! grep -qs flannel "${flannel_file%/*}"/*multus* ||
    warn "Multus hands pods to flannel. Restart its pods after the take-over, so that it finds ${cni_file##*/}."
}

# flannel starts pods whenever its own pod restarts, and gets all of them on the way back.
check_flannel_can_return() {
  cure="while flannel shares the host. Put it back, and change it once adopt is removed."
  grep -qF "bridge $bridge " "$view" || refuse "bridge cannot change $cure"
  grep -qF "network $network " "$view" || refuse "cniNetworkName cannot change $cure"
  for gateway in $(flannel_setting SUBNET) $(flannel_setting IPV6_SUBNET); do
    case " $gateways " in *" $gateway "*) continue ;; esac
    ! grep -q "^address .* $gateway\$" "$view" || refuse "its pods' subnet $(subnet_of "$gateway") cannot change $cure"
  done
}

# A node that was forgotten in the args would keep the cluster on flannel.
check_flannel_peers() {
  for subnet in $(flannel_routes | awk '{ print $1 }'); do
    case $new_view in *",$subnet"*) continue ;; esac
    fail "flannel has a node with the pods $subnet, which is not in the mesh or has never been online. Add that node; or if it is gone, delete its Node, and any route to it that is left."
  done
}
