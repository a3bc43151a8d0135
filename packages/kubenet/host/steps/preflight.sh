# shellcheck shell=sh disable=SC2154
# What only the host can know. It changes nothing, and reports every problem at once.
problems=
refuse() { problems="$problems$nl  - $*"; }
warn() { echo "kubenet-warning $*"; }
stop_if_refused() { [ -z "$problems" ] || fail "this host cannot join the mesh, and is unchanged:$problems"; }

# A mesh that was only renamed gives the host the same pod subnet.
has_our_pods() { [ ! -f "$view" ] || grep -qF "\"$pod_subnet\"" "$view"; }

check_owner() {
  [ -d /run/systemd/system ] || refuse "it does not run systemd, which restores the network at boot. Use a system that does."
  if [ -f "$role_unit" ]; then
    $adopt || refuse "the Ansible role runs its pod network. Set adopt to true to take it over."
  elif [ -f "$owner_mark" ]; then
    other=$(other_owner)
    [ -z "$other" ] || { $adopt && has_our_pods; } ||
      refuse "it belongs to the mesh $other, and a host has room for one. Remove it there first. If that is this mesh's old name, set adopt to true; or put the name back, run \`up\`, and then rename it with aliases."
  elif [ -e "/sys/class/net/$tunnel" ] && ! holds "/sys/class/net/$bridge/ifalias" kubenet; then
    refuse "something else has made $tunnel. Remove that first."
  fi
}

# The take-over ends when `adopt` is removed. A flanneld that still ran would then win the host back.
check_flannel_is_gone() {
  [ -d "$flannel_backup" ] || return 0
  ! grep -qsx flanneld /proc/[0-9]*/comm ||
    refuse "flanneld still runs. Delete flannel's DaemonSet and wait for its pods to end, or leave adopt set."
  # With flanneld gone, the route to a deleted Node stays. So only a node that answers counts.
  [ ! -f "$flannel_only" ] || while read -r subnet gateway; do
    ! ping -nq -c 1 -i 0.3 -w 1 "$gateway" >/dev/null 2>&1 ||
      refuse "only flannel reaches the pods in $subnet. Add their node while adopt is set; or if it has left the cluster, delete $bridge there."
  done <"$flannel_only"
}

check_program_folder() {
  is_writable "${program%/*}" || is_writable "${program_in_opt%/*}" ||
    refuse "${program%/*} and ${program_in_opt%/*} are both read-only. Make one of them writable."
}

# check_mtu NIC OVERHEAD MARGIN_TO_ADVISE
check_mtu() {
  read -r link_mtu <"/sys/class/net/$1/mtu"
  [ $((mtu + $2)) -le "$link_mtu" ] ||
    refuse "$1 has an MTU of $link_mtu, too small for the mesh's $mtu. Set mtu to $((link_mtu - $3)) or less."
}

# NetworkManager tries DHCP on any NIC that it knows nothing of, and wipes the NIC at every timeout.
check_dhcp_attempts() {
  [ -d /run/NetworkManager ] && systemctl -q is-active NetworkManager || return 0
  [ -z "$(ip -4 -o address show dev "$1" dynamic)" ] || return 0
  for profile in $(nmcli -g UUID connection); do
    settings=$(nmcli -g connection.interface-name,connection.autoconnect,ipv4.method connection show "$profile") || continue
    [ "$settings" != "$1${nl}yes${nl}auto" ] ||
      refuse "NetworkManager finds no DHCP on $1, and wipes it at every try. Run: nmcli connection modify $profile autoconnect no; nmcli connection down $profile"
  done
}

# check_zone_address NIC CIDR ADDRESS. On a network that the NIC is in already, the index may hit another machine.
check_zone_address() {
  addresses=$(ip -o address show dev "$1" to "$2")
  case $addresses in '' | *" $3/"* | *"metric $address_mark"*) return 0 ;; esac
  ! have ping || ping -nq -c 1 -W 0.3 -I "$1" "$3" >/dev/null 2>&1 || :
  [ -z "$(ip route show via "$3" && ip neighbour show "$3" dev "$1" | grep lladdr)" ] ||
    refuse "its zone address $3 is another machine's on $1. Give the zone a transferCidr of its own."
}

check_links() {
  if $has_tunnels; then
    for uplink in $uplinks; do check_mtu "${uplink%,*}" "${uplink##*,}" 80; done
  fi
  for zone in $zones; do
    nic=${zone%%,*} link=${zone#*,}
    if [ ! -e "/sys/class/net/$nic" ]; then
      refuse "it has no NIC $nic. Correct the zone's interfaces. It has:$(cd /sys/class/net && printf ' %s' * | cut -c 1-200)"
    elif [ -e "/sys/class/net/$nic/master" ]; then
      refuse "$nic is a port of a bridge or a bond. Name that in the zone instead."
    else
      check_mtu "$nic" 0 0
      check_dhcp_attempts "$nic"
      check_zone_address "$nic" "${link%,*}" "${link#*,}"
    fi
  done
  if [ -e "/sys/class/net/$bridge" ] && [ -z "$predecessor" ] && ! holds "/sys/class/net/$bridge/ifalias" kubenet; then
    refuse "something else has made $bridge. Remove it, or set bridge to another name."
  fi
  if [ -n "$(ss -Hlun "sport = :$port")" ] && [ "$(wg show "$tunnel" listen-port 2>/dev/null)" != "$port" ]; then
    refuse "UDP port $port is taken. Set listenPort to another."
  fi
}

check_networks() {
  ours="dev $bridge |dev kube-ipvs0 "
  for link in /sys/class/net/*/bridge; do
    link=${link%/*}
    ! holds "$link/ifalias" kubenet || ours="$ours|dev ${link##*/} "
  done
  for zone in $zones; do
    zone=${zone%,*}
    ours="$ours|^${zone#*,} dev ${zone%,*} "
  done
  [ ! -d "$flannel_backup" ] || inherited_routes=" via |dev flannel"
  ours=$ours${inherited_routes:+|$inherited_routes}
  for range in $ranges; do
    found=$(local_networks "$range" "$ours" | head -n 3 | paste -sd , -)
    [ -z "$found" ] || refuse "its network $found collides with $range. Choose a range that no host uses."
    ! swallows "$range" "$ssh_client" ||
      refuse "$range would swallow the SSH path from $ssh_client. Move that range, or run Pulumi from elsewhere."
  done
  for lan in $routes; do
    case $lan in *:*) family=-6 ;; *) family=-4 ;; esac
    ip $family route show match "$lan" | grep -q . || [ -n "$(local_networks "$lan")" ] ||
      refuse "it has no way to $lan. Connect that network, or take it out of routes."
  done
}

# These two overrule our chain, and their rules are their owner's to change.
check_firewalls() {
  # The file first, since ufw itself is slow to start.
  if grep -qsi '^ENABLED=.*yes' /etc/ufw/ufw.conf && rules=$(ufw status verbose 2>/dev/null) && [ -z "${rules##*Status: active*}" ]; then
    commands=
    case $rules in *"allow (incoming)"*) ;; *)
      echo "$rules" | grep -Eq "^$port(/udp)? .*ALLOW" || commands="$commands ufw allow $port/udp;"
      for range in $pod_ranges; do
        echo "$rules" | grep -Eq "ALLOW IN +$range" || commands="$commands ufw allow from $range;"
      done
      ;;
    esac
    [ -z "$commands" ] || refuse "ufw would block the mesh. Run:${commands%;}"
  fi
  if [ -e /run/firewalld ] && systemctl -q is-active firewalld; then
    commands=
    for uplink in ${uplinks:-,}; do
      zone=$(firewall-cmd --get-zone-of-interface="${uplink%,*}" 2>/dev/null || firewall-cmd --get-default-zone)
      case $zone,$commands in trusted,* | *"--zone=$zone "*) continue ;; esac
      firewall-cmd -q --zone="$zone" --query-port="$port/udp" ||
        commands="$commands firewall-cmd --permanent --zone=$zone --add-port=$port/udp;"
    done
    for range in $pod_ranges; do
      firewall-cmd -q --zone=trusted --query-source="$range" ||
        commands="$commands firewall-cmd --permanent --zone=trusted --add-source=$range;"
    done
    [ -z "$commands" ] || refuse "firewalld would block the mesh. Run:$commands firewall-cmd --reload"
  fi
}
