# shellcheck shell=sh disable=SC2034,SC2154,SC2016
# The lock, the view, and how changes are made and told.

# One lock covers the boot, the timer, a deployment and removal.
lock() {
  [ -d "$run" ] || mkdir -p "$run"
  exec 9>"$run/lock"
  flock -w 90 9 || fail "another kubenet has held $run/lock for 90 s. See what hangs, then retry."
}

unlock() { flock -u 9; }

# Reads the view up to its peers, which are left to awk.
load_view() {
  probes='' zone_nics='' dns_names='' dual_stack=false has_standbys=false is_part_time_relay=false
  filter4='' nat4='' dnat4='' filter6='' nat6=''
  while read -r word first second rest; do
    case $word in
    node) node=$first ;;
    tunnel) port=$first mtu=$second keepalive=$rest ;;
    bridge) bridge=$first bridge_mac=$second ;;
    network) network=$first cni_file=$second ;;
    probe) probes="$probes $first,$second" ;;
    resolve) dns_names="$dns_names $first" ;;
    part-time-relay) is_part_time_relay=true ;;
    standbys) has_standbys=true ;;
    address)
      case $second in *:*) dual_stack=true ;; *) [ "$first" = "$tunnel" ] || [ "$first" = "$bridge" ] || zone_nics="$zone_nics $first" ;; esac
      ;;
    rule)
      case $second$first in
      filter4) filter4="$filter4$nl-A KUBENET-FORWARD $rest" ;;
      filter6) filter6="$filter6$nl-A KUBENET-FORWARD $rest" ;;
      nat4) nat4="$nat4$nl-A KUBENET-POSTROUTING $rest" ;;
      dnat4) dnat4="$dnat4$nl-A KUBENET-PREROUTING $rest" ;;
      nat6) nat6="$nat6$nl-A KUBENET-POSTROUTING $rest" ;;
      esac
      ;;
    peer) break ;;
    esac
  done <"$view"
  cni_copy=
  [ ! -f "$runtime_folder" ] || { read -r cni_copy <"$runtime_folder" && cni_copy=$cni_copy/${cni_file##*/}; }
  fallen='' on_standby=''
  [ ! -f "$run/fallen" ] || read -r fallen <"$run/fallen"
  [ ! -f "$run/on-standby" ] || read -r on_standby <"$run/on-standby"
}

# with_peers AWK_PROGRAM [FILE...]: runs it on the view and the files, with the view's peers in arrays.
# A peer's carrier is the one that its packets are handed to: itself, or the relay in use.
# All peers are chosen, unless $chosen_peers names some.
with_peers() {
  script=$1
  shift
  awk -v fallen=" $fallen " -v standbys=" $on_standby " -v tunnel="$tunnel" -v some="${chosen_peers-}" '
    $1 == "peer" {
      at[$2] = ++n; name[n] = $2; kind[n] = $3; key[n] = $4; endpoint[n] = $5
      relays[n] = $6; site[n] = $7; zone[n] = $8; prefixes[n] = $9; targets[n] = $10; number[n] = $11
      relay[n] = relay_in_use(n)
    }
    function relay_in_use(i, list, j) {
      for (j = split(relays[i], list, ","); j > 1 && !index(standbys, " " name[i] "=" list[j] " "); j--) {}
      return list[j]
    }
    function on_standby(i) { return index(relays[i] ",", relay[i] ",") != 1 }
    function chosen(i) { return some == "" || index(" " some " ", " " name[i] " ") }
    function direct(i) { return zone[i] != "-" && !index(fallen, " " name[i] " ") }
    function carrier(i) { return direct(i) || relay[i] == "-" ? i : at[relay[i]] }
    function path(i, hop) {
      split(zone[i], hop, ",")
      if (direct(i)) return "zone " hop[1]
      return relay[i] != "-" ? "relay " relay[i] : site[i] != "-" ? "tunnel in site " site[i] : "tunnel"
    }
    '"$script" "$view" "$@"
}

complain() {
  echo "$node: $*" >&2
  failed=true
}

# One failure does not stop the other repairs.
change() {
  echo "$*"
  "$@" || complain "\`$*\` failed."
}

change_all() {
  [ -n "$1" ] || return 0
  printf '%s\n' "$1"
  printf '%s\n' "$1" | ip -force -batch - || complain "cannot set its addresses or routes. See the errors above."
}

# silent COMMAND... < LINES: runs the command on the words of every line at once, and prints the lines on which it fails.
silent() {
  count=0
  while read -r line; do
    [ -n "$line" ] || continue
    # shellcheck disable=SC2086
    { "$@" $line >/dev/null 2>&1 || echo "$line"; } &
    [ $((count += 1)) -lt 200 ] || { wait && count=0; }
  done
  wait
}

# answers NAME ADDRESS [NIC]
answers() { ping -nq -c 1 -i 0.3 -w 2 ${3:+-I "$3"} "$2"; }
