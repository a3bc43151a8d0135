# shellcheck shell=bash disable=SC2154
# The probe pod: sends packets of its full MTU to the next node's pod, and waits for those of the node before.
# It turns ready when both have arrived, and else ends with one line for each failure.
#
# calico/node has no ping and nothing that listens, but it has bash. So a packet is a datagram to a closed port, and its
# answer is the kernel's refusal. A firewall can refuse it too, which is why the receiver counts what reaches it.
export LC_ALL=C
trap exit TERM

pause() { sleep "$1" & wait $!; }

# send ADDRESS BYTES: prints the socket's error.
send() {
  # Through a file, as printf would split a large datagram.
  printf "%$2s" '' >/tmp/datagram
  { cat /tmp/datagram >&3 && read -r -t 1 _ <&3; } 2>&1 3<>"/dev/udp/$1/$port"
}

# has_heard FAMILY
has_heard() {
  case $1 in
  4) grep -Eq '^Udp: [0-9]+ [1-9]' /proc/net/snmp ;;
  6) grep -Eq '^Udp6NoPorts[[:space:]]+[1-9]' /proc/net/snmp6 ;;
  esac
}

# try ADDRESS FAMILY: updates what is known of the way there.
try() {
  local headers=$(($2 == 4 ? 28 : 48))
  case ${found[$2]-} in passed | fragmented) return ;; esac
  case $(send "$1" $((mtu - headers))) in
  *refused*) found[$2]=passed ;;
  # From here on, the kernel would send it in fragments.
  *'too long'*) $allows_fragments || found[$2]=fragmented ;;
  *) case $(send "$1" 1) in *refused*) found[$2]=small ;; esac ;;
  esac
}

targets=() found=()
while [ ${#targets[@]} = 0 ]; do
  pause 0.2
  read -r -a targets </probe/targets
done
read -r mtu </sys/class/net/eth0/mtu

for ((SECONDS = 0; SECONDS < patience; )); do
  failures=
  for target in "${targets[@]}"; do
    case $target in *:*) family=6 ;; *) family=4 ;; esac
    try "$target" $family
    [ "${found[family]-}" = passed ] || failures+="${found[family]-lost} $family $mtu"$'\n'
    has_heard $family || failures+="unheard $family $mtu"$'\n'
  done
  [ -n "$failures" ] || break
  pause 0.5
done

if [ -n "$failures" ]; then
  printf %s "$failures" >/dev/termination-log
  # The pod before this one may be waiting for its answer still.
  pause 2
  exit 1
fi
: >/tmp/passed
pause 3600
