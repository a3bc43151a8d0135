# shellcheck shell=sh disable=SC2154
# Tests what attachments need of a node. It only reads, and runs both over SSH and in busybox inside the check pod.
# $needs has one need a line: kind, subject, detail, attachment, and the nodes if it is not for all.
# $root is where the node's files are mounted, and is empty on the node itself.

net=/sys/class/net

# each_need FUNCTION: calls it for each need of this node, with $kind, $subject, $detail and $attachment set.
each_need() {
  while read -r kind subject detail attachment need_nodes; do
    case ",${need_nodes:-$node}," in *",$node,"*) [ -z "$kind" ] || "$1" ;; esac
  done <<END
$needs
END
}

# lacks WHAT_AND_CURE
lacks() { printf '%s: attachment %s %s\n' "$node" "$attachment" "$*"; }

default_route_nics() {
  while read -r route_nic route_to _ _ _ _ _ route_mask _; do
    [ "$route_to$route_mask" != 0000000000000000 ] || echo "$route_nic"
  done </proc/net/route
  [ -f /proc/net/ipv6_route ] || return 0
  while read -r _ route_length _ _ _ _ _ _ _ route_nic; do
    [ "$route_length" != 00 ] || [ "$route_nic" = lo ] || echo "$route_nic"
  done </proc/net/ipv6_route
}

nic_names() {
  for nic_path in "$net"/*/mtu; do
    nic_path=${nic_path%/mtu}
    case ${nic_path##*/} in lo | veth* | cali* | lxc*) ;; *) printf ' %s' "${nic_path##*/}" ;; esac
  done
}

is_up() { [ $(($(cat "$net/$1/flags") & 1)) = 1 ]; }

is_listening() { grep -q -F -e "$1" /proc/net/unix; }

# test_nic NIC
test_nic() {
  if [ ! -d "$net/$1" ]; then
    lacks "needs the NIC $1, and this node has only:$(nic_names). Correct master, or list the attachment's nodes."
  elif [ "$(cat "$net/$1/mtu")" -lt "$detail" ]; then
    lacks "needs an MTU of $detail, and $1 has $(cat "$net/$1/mtu"). Raise the NIC's, or lower the attachment's."
  elif ! is_up "$1"; then
    lacks "needs the NIC $1, which is down. Bring it up in the node's network settings."
  fi
}

test_master() {
  [ "$subject" != - ] || subject=$(default_route_nics | head -n 1)
  if [ -z "$subject" ]; then
    lacks "has no master, and this node has no default route to take one from. Set master."
  elif [ -d "$net/$subject/brport" ] || [ -d "$net/$subject/bonding_slave" ]; then
    upper=$(readlink "$net/$subject/master")
    lacks "needs the NIC $subject, which is a port of ${upper##*/}. Make ${upper##*/} the master."
  else
    # A missing VLAN link is reported once, as such.
    [ -d "$net/$subject" ] || case $needs in *"vlan $subject "*) return 0 ;; esac
    test_nic "$subject"
  fi
}

test_vlan() {
  if [ ! -d "$net/$subject" ]; then
    lacks "needs the link $subject for VLAN ${detail#*:} of ${detail%:*}." \
      "Make it, or list this node in nodes with provide.vlanLinks on."
  elif ! grep -q '^DEVTYPE=vlan$' "$net/$subject/uevent"; then
    lacks "needs $subject to be VLAN ${detail#*:} of ${detail%:*}, and it is another kind of link. Rename that link."
  fi
}

# is_device NIC: whether that is the NIC which $subject selects.
is_device() {
  [ "$1" != "$subject" ] && [ "$(cat "$net/$1/address")" != "$subject" ] || return 0
  case $(readlink -f "$net/$1")/ in "${subject%/}"/* | */"$subject"/net/* | */"$subject"/virtio*) return 0 ;; esac
  return 1
}

# A device that is absent may be in a pod, so only its use by the node is tested.
test_device() {
  for uplink in $(default_route_nics | sort -u); do
    ! is_device "$uplink" || lacks "would move $uplink into a pod, and with it the node's default route. Use another NIC."
  done
}

test_private_bridge() {
  for port in "$net/$subject"/brif/*; do
    case ${port##*/} in veth* | '*') continue ;; esac
    lacks "has one hostLocal range for all nodes, but ${port##*/} joins $subject to other nodes, so pods would get" \
      "the same address. Use ipam.whereabouts, or give each of the attachment's nodes a range."
    return
  done
}

# Open vSwitch gives each bridge a link of the same name.
test_ovs_bridge() {
  if [ ! -d "$net/$subject" ]; then
    lacks "needs the Open vSwitch bridge $subject. Make it with \`ovs-vsctl add-br $subject\`, or list the attachment's nodes."
  elif [ -d "$net/$subject/bridge" ]; then
    lacks "needs $subject to be a bridge of Open vSwitch, and it is a Linux bridge. Use the link bridge in place of ovs."
  fi
}

# The kernel lists a socket under the path that its server gave, which may pass a link or lie in a container.
test_ovs_database() {
  is_listening "/${subject##*/}" ||
    lacks "needs the database of Open vSwitch at $subject. Start Open vSwitch, or set ovs.socketFile."
}

test_plugin() {
  [ ! -x "$root$bin_dir/$subject" ] || return 0
  # The pod does not see where a link leads.
  [ -z "$root" ] || [ ! -L "$root$bin_dir/$subject" ] || return 0
  case " $reference_plugins " in
  *" $subject "*) cure="Put it there, or list this node in nodes with provide.plugins on." ;;
  *) cure="Install it there: it is not one of the reference plugins." ;;
  esac
  lacks "needs the CNI plugin $subject in $bin_dir. $cure"
}

# Packaged plugins do not tell their version, but a Go program holds the names of the JSON keys that it reads.
reads_key() { grep -q -s -e "json:\"$1[,\"]" "$root$bin_dir/$subject"; }

test_option() {
  ! reads_key cniVersion || reads_key "$detail" ||
    lacks "sets $detail, which the $subject plugin in $bin_dir is too old to know." \
      "Put a current release of the CNI plugins there, or remove the option."
}

# Without the kernel's list, a module that is built in looks like one that is missing.
test_module() {
  modules=$root/lib/modules/$(uname -r)
  [ -d "/sys/module/$subject" ] || [ ! -f "$modules/modules.dep" ] ||
    grep -q -s -e "/$subject\.ko" "$modules/modules.dep" "$modules/modules.builtin" ||
    lacks "needs the module $subject, which the kernel $(uname -r) lacks. Install the package with its extra modules."
}

test_ipv6() {
  settings=/proc/sys/net/ipv6/conf
  if [ ! -d $settings ]; then
    lacks "needs IPv6, and the kernel runs without it. Boot it without ipv6.disable=1."
  elif [ "$subject" != - ]; then
    [ -d "$settings/$subject" ] || subject=default
    [ "$(cat "$settings/$subject/disable_ipv6")" = 0 ] ||
      lacks "needs IPv6, which is turned off. Set the sysctl net.ipv6.conf.$subject.disable_ipv6 to 0."
  fi
}

test_need() {
  case $kind in
  plugin) test_plugin ;;
  option) test_option ;;
  master) test_master ;;
  trunk) test_nic "$subject" ;;
  vlan) test_vlan ;;
  device) test_device ;;
  private-bridge) test_private_bridge ;;
  module) test_module ;;
  ipv6) test_ipv6 ;;
  ovs-bridge) test_ovs_bridge ;;
  ovs-database) test_ovs_database ;;
  dhcp)
    is_listening "$subject" ||
      lacks "needs the CNI DHCP daemon at $subject. Start it, or list this node in nodes with provide.dhcpDaemon on."
    ;;
  file) [ -f "$root$subject" ] || lacks "needs $subject, which flannel writes. Run flannel on this node." ;;
  esac
}

# One line for each thing that is missing.
missing_needs() { each_need test_need; }
