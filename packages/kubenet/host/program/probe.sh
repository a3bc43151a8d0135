# shellcheck shell=sh disable=SC2154
# A namespace on the bridge that stands in for a pod, with no process in it. It sends the verify step's pings and answers
# those of the peers. A ping between hosts never crosses FORWARD, so it would prove nothing about pods.
probe=kubenet-probe

in_probe() { nsenter --net="/run/netns/$probe" "$@"; }
leased() { [ -e "/var/lib/cni/networks/$network/$1" ]; }

remove_probe() {
  ! exists "$probe" || ip link del "$probe"
  [ ! -e "/run/netns/$probe" ] || ip netns del "$probe"
  rm -f "$run/probe"
}

# address_probe CIDR,GATEWAY...
address_probe() {
  for pair; do
    case $pair in *:*) flags=nodad ;; *) flags= ;; esac
    echo "address replace ${pair%,*} dev eth0 $flags${nl}route replace default via ${pair#*,}"
  done | in_probe ip -batch -
}

# Hosts have no listener to ask, so the probe tells by the TTL of its answers whether the last rollout is confirmed here.
signal_confirmation() {
  exists "$probe" || return 0
  if [ -d "$confirmed" ]; then ttl=255; else ttl=64; fi
  in_probe sh -c "echo $ttl >/proc/sys/net/ipv4/ip_default_ttl"
}

# signals_no_confirmation PROBE_ADDRESS. It waits long enough for a handshake to be repeated.
# Both ask, since the host's firewall may drop pings, and a pod may hold the probe's address.
signals_no_confirmation() {
  set -- ping -n -c 1 -i 0.3 -w 7 "$1"
  ! { in_probe "$@" & "$@"; wait; } | grep -q ' ttl=2[0-9][0-9] '
}

sync_probe() {
  built='' pairs=''
  [ ! -f "$run/probe" ] || read -r built <"$run/probe"
  for pair in $probes; do
    # Before a take-over, the reserved address was a pod's like any other. While that pod lives, it answers for us.
    case $built in *" $pair"*) ;; *) leased "${pair%/*}" && answers - "${pair%/*}" >/dev/null 2>&1 && continue ;; esac
    pairs="$pairs $pair"
  done
  [ "$built" = "$mtu$pairs" ] && exists "$bridge/brif/$probe" && raise "$probe" && return

  echo "making $probe"
  remove_probe
  # shellcheck disable=SC2086
  if printf '%s\n' "netns add $probe" \
    "link add $probe up mtu $mtu master $bridge type veth peer name eth0 address 0a:6c${bridge_mac#??:??} mtu $mtu netns $probe" |
    ip -batch - && in_probe ip link set eth0 up && address_probe $pairs && signal_confirmation; then
    echo "$mtu$pairs" >"$run/probe"
  else
    complain "cannot put a probe on $bridge. See the errors above."
  fi
}

# Sets $pair to the probe's IPv4 address and gateway.
has_reserved_address() { pair=${probes# } && pair=${pair%% *} && grep -qsF " $pair" "$run/probe"; }

# While a pod holds the reserved address, the probe sends from the next free one, until this program ends.
borrow_address() {
  has_reserved_address && return
  address=${pair%/*}
  while leased "$address"; do address=${address%.*}.$((${address##*.} - 1)); done
  trap 'in_probe ip -4 address flush dev eth0' EXIT
  trap 'exit 1' HUP INT TERM PIPE
  address_probe "$address/${pair#*/}"
}
