# shellcheck shell=sh disable=SC2154,SC2034,SC2016,SC2030,SC2031
# Taking a host over from flannel, and handing it back. Follows predecessors.sh.
#
# flanneld may keep running, and puts back whatever it misses. So its links, routes and rules are left alone until `adopt`
# is removed. Meanwhile our routes are in a table of their own, and a routing rule says whose packets use it: during the
# trial only the probe's, and from the confirm on everyone's. Both networks accept packets all the while, so hosts need
# not change over at the same moment.
#
# The folder $flannel_backup exists for that time. It has flannel's CNI file in `cni`, the settings of rp_filter that
# we changed in `rp_filter`, and the file `drop` once steps/stage.sh has ordered the end.
flannel_table=5183
# Just before the main table, so that the host's own rules keep their say.
probe_priority=32760
pod_priority=32761
# When systemd-networkd reconfigures any link, it deletes the rules and the throw routes of every other protocol.
kept_by_networkd=kernel

families() { if $dual_stack; then echo -4 -6; else echo -4; fi; }
is_on_trial() { [ -f "$trial/takes-over" ]; }

# In the form that `ss` takes.
addresses_of() { ip -o address show dev "$1" scope global | awk '{ sub(/\/.*/, "", $4); print $4 ~ /:/ ? "[" $4 "]" : $4 }'; }

# fit_pods MTU. A bridge drops a frame that is too large for a port, and tells nobody.
fit_pods() {
  ip -o link show master "$bridge" type veth 2>/dev/null |
    sed -n "/ mtu $1 /d; /: $probe@/d; s/^[0-9]*: \([^@]*\)@if\([0-9]*\):.* link-\(netns[a-z]*\) \([^ \\\\]*\).*/\1 \2 \3 \4/p" |
    while read -r link inner_index kind namespace; do
      # Docker does not name its namespaces.
      case $kind in
      netns) inside=--net=/run/netns/$namespace ;;
      *) inside=--net=/proc/$(lsns -n -t net -o NETNSID,PID | awk -v id="$namespace" '$1 == id { print $2; exit }')/ns/net ;;
      esac
      inner=$(nsenter "$inside" ip -o link 2>/dev/null | sed -n "s/^$inner_index: \([^@]*\)@.*/\1/p")
      # The pod may be ending.
      [ -n "$inner" ] && nsenter "$inside" ip link set "$inner" mtu "$1" && change ip link set "$link" mtu "$1"
    done
  return 0
}

# A strict filter would drop what comes in by one network while the way back leads through the other.
loosen_reverse_path() {
  for link in "$tunnel" $zone_nics $(flannel_routes | awk '$1 !~ /:/ && !seen[$2]++ { print $2 }'); do
    own=$(cat "/proc/sys/net/ipv4/conf/$link/rp_filter" 2>/dev/null) || continue
    # The kernel goes by the higher of the two.
    [ "$own" = 1 ] || { [ "$own" = 0 ] && reads /proc/sys/net/ipv4/conf/all/rp_filter 1; } || continue
    put_text "$flannel_backup/rp_filter/$link" 644 "$own"
    set_kernel "ipv4/conf/$link/rp_filter" 2
  done
}

# Until its DaemonSet is gone, flannel may start a pod, and knows nothing of the probe's address.
reserve_probe_address() {
  has_reserved_address || return 0
  leased "${pair%/*}" || (mkdir -p "/var/lib/cni/networks/$network" && set -C && echo "$probe" >"/var/lib/cni/networks/$network/${pair%/*}")
}

# Adding a rule that is there already fails, and changes nothing.
steer() { ip "$1" rule add priority $probe_priority "$2" "$3" ${4:+ipproto "$4"} lookup $flannel_table protocol $kept_by_networkd 2>/dev/null || :; }

steer_probe() {
  for address in $(in_probe ip -o address show scope global | awk '{ sub(/\/.*/, "", $4); print $4 }'); do
    case $address in *:*) steer -6 from "$address" ;; *) steer -4 from "$address" ;; esac
  done
  # A pod that holds the probe's address answers in its place. The rest of that pod's traffic stays with flannel.
  has_reserved_address || steer -4 from "${pair%/*}" 1
}

# For the verify step, whose probe may have borrowed an address, and which pings from the host to explain a failure.
steer_checks() {
  is_on_trial || return 0
  steer_probe
  steer -4 iif lo 1
  ! $dual_stack || steer -6 iif lo 58
}

drop_rules() { for family in -4 -6; do while ip $family rule del priority "$1" lookup $flannel_table; do :; done; done 2>/dev/null; }

steers_pods() { ip "$1" rule show priority $pod_priority | grep -q "lookup $flannel_table"; }

steer_pods() {
  for family in $(families); do
    steers_pods "$family" || change ip "$family" rule add priority $pod_priority lookup $flannel_table protocol $kept_by_networkd
  done
  drop_rules $probe_priority
}

# The subnets of flannel's nodes that are not in the mesh: a Node that has joined since, or one that was handed back.
flannel_only_subnets() {
  flannel_routes | with_peers '
    $1 == "peer" { for (j = split($9, to, ","); j; j--) in_mesh[to[j]] }
    $1 ~ /\// && !($1 in in_mesh) { print $1 }' -
}

# Our table has wide routes, which would hide those subnets and the host's own networks inside them.
spare_networks() {
  spared=$(flannel_only_subnets)
  echo "$spared" | awk -F '[./]' 'NF == 5 { print $0, $1 "." $2 "." $3 "." $4 + 1 }' >"$flannel_only"
  throws=$(
    for family in $(families); do
      ip "$family" route show table $flannel_table 2>/dev/null | grep '^throw'
      for link in "$bridge" $zone_nics; do ip "$family" route show dev "$link" proto kernel; done
    done | awk -v spared="$(echo "$spared" | tr '\n' ' ')" -v rest="table $flannel_table proto $kept_by_networkd" '
      $1 == "throw" { live[$2]; next }
      { wanted[$1] }
      END {
        for (j = split(spared, subnets, " "); j; j--) wanted[subnets[j]]
        for (r in wanted) if (!(r in live)) print "route replace throw", r, rest
        for (r in live) if (!(r in wanted)) print "route del throw", r, rest
      }'
  )
  [ -z "$throws" ] || { echo "$throws" && echo "$throws" | ip -batch -; }
}

# For `kubenet status`, whose pings pass just as well through flannel.
flannel_faults() {
  [ -d "$flannel_backup" ] && ! is_on_trial || return 0
  for family in $(families); do
    steers_pods "$family" || echo "fault the routing rule for table $flannel_table is missing, so pods bypass the tunnels"
  done | uniq
  [ ! -f "$flannel_only" ] || while read -r subnet gateway; do
    { ! answers - "$gateway" >/dev/null 2>&1 || echo "fault only flannel reaches the pods in $subnet: add their node to the mesh"; } &
  done <"$flannel_only"
  wait
}

# flannel's pod writes that file whenever it starts.
set_cni_file_aside() {
  ! flannel_is_installed || { mkdir -p "$flannel_backup/cni" && change mv -f "$flannel_file" "$flannel_backup/cni"; }
}

cni_folder() { dirname "${cni_copy:-$cni_file}"; }

flannel_is_installed() { find_flannel "$(cni_folder)" && flannel_shares_our_pods; }

# flannel also comes to hosts of the mesh: to a new node, or for the way back.
shares_with_flannel() { [ -d "$flannel_backup" ] || { flannel_is_installed && meet_flannel; }; }

# Sets $in_table, for `sync_routes`.
choose_route_table() {
  shares_with_flannel || return 0
  [ -f "$flannel_backup/drop" ] || in_table=" table $flannel_table"
}

sync_flannel() {
  [ -d "$flannel_backup" ] || return 0
  if [ -f "$flannel_backup/drop" ]; then
    drop_flannel
    return
  fi
  loosen_reverse_path
  reserve_probe_address
  fit_pods "$mtu"
  if ! spare_networks; then
    complain "cannot keep this host's own networks out of routing table $flannel_table."
  elif is_on_trial; then
    steer_probe
  else
    steer_pods
    # Without a file, the node would turn NotReady.
    [ ! -s "${cni_copy:-$cni_file}" ] || set_cni_file_aside
  fi
}

meet_flannel() {
  mkdir -p "$flannel_backup" || fail "cannot make $flannel_backup. See the error above."
  # Before the bridge takes the mesh's MTU.
  fit_pods "$mtu" >/dev/null
}

# end_connections FILTER: those of the host itself that can carry nothing any more. They would hang for minutes.
end_connections() { ss -Kt "$1" >/dev/null 2>&1 || :; }

retire_flannel() (
  set +e
  load_view
  failed=false
  sync_flannel >/dev/null
  # Where flannel routes with no VXLAN, a host has called pods from its NIC's address, which no tunnel accepts.
  flannel_routes | while read -r subnet link; do
    case $link in flannel*) continue ;; esac
    for address in $(addresses_of "$link"); do end_connections "dst $subnet and src $address"; done
  done
  ! $failed
)

# Undoes all that lets the two networks share the host. Packets then follow the main table.
stop_sharing() {
  drop_rules $pod_priority
  drop_rules $probe_priority
  for family in -4 -6; do ip $family route flush table $flannel_table 2>/dev/null; done
  grep -lsx "$probe" "/var/lib/cni/networks/$network"/* | xargs -r rm -f
  for file in "$flannel_backup"/rp_filter/*; do
    [ ! -f "$file" ] || set_kernel "ipv4/conf/${file##*/}/rp_filter" "$(cat "$file")"
  done
  rm -rf "$flannel_backup" "$flannel_only"
}

# flannel's plugin releases a pod's address only if it has a note of the pod, which those that the mesh started lack.
note_pods_for_flannel() {
  subnet=$(sed -n 's/^cni | *"subnet": "\([0-9./]*\)".*/\1/p' "$view")
  mkdir -p /var/lib/cni/flannel
  for file in "/var/lib/cni/networks/$network"/[0-9]*.*; do
    container=$(sed -n '1s/\r$//; 1p' "$file" 2>/dev/null)
    case $container in '' | "$probe" | */*) continue ;; esac
    [ -e "/var/lib/cni/flannel/$container" ] ||
      printf '{"cniVersion":"0.3.1","name":"%s","type":"bridge","bridge":"%s","ipam":{"type":"host-local","subnet":"%s"}}' \
        "$network" "$bridge" "$subnet" >"/var/lib/cni/flannel/$container"
  done
}

# The first thing that `remove_host` does.
hand_back_to_flannel() {
  drop_rules $pod_priority
  for file in "$flannel_backup"/cni/*; do
    [ ! -f "$file" ] || [ -f "$(cni_folder)/${file##*/}" ] || change mv "$file" "$(cni_folder)"
  done
  note_pods_for_flannel
  flannel_mtu=$(flannel_setting MTU)
  if [ -n "$flannel_mtu" ] && exists "$bridge"; then
    change ip link set "$bridge" mtu "$flannel_mtu"
    fit_pods "$flannel_mtu"
  fi
  [ -n "$flannel_mtu" ] || echo "$node: flannel has not run since the last boot. The pods have no network until it does." >&2
  stop_sharing
}

yield_to_flannel() { remove_host --keep-pods; }

# drop_flannel_chains iptables-nft|ip6tables-legacy|...
drop_flannel_chains() {
  rules=$("$1-save" 2>/dev/null | awk '
    /^\*/ { table = $0; rules = chains = "" }
    /^:FLANNEL-/ { chain = substr($1, 2); chains = chains "-F " chain "\n-X " chain "\n" }
    $1 == "-A" && $2 !~ /^FLANNEL-/ && / -j FLANNEL-|"flanneld (masq|forward)"/ { sub(/^-A/, "-D"); rules = rules $0 "\n" }
    $1 == "COMMIT" && rules chains != "" { print table "\n" rules chains $0 }')
  [ -z "$rules" ] || printf '%s\n' "$rules" | "$1-restore" -w --noflush || complain "$1 refuses to delete flannel's chains."
}

# Our routes are in the main table by now. flannel's plugin and its notes stay: CRI-O ends a pod as it has started it.
drop_flannel() {
  ! $failed || return
  change_all "$(flannel_routes | awk '{ print "route del", $1, "dev", $2 }')"
  for link in /sys/class/net/flannel.* /sys/class/net/flannel-v6.*; do
    [ -e "$link" ] || continue
    for address in $(addresses_of "${link##*/}"); do end_connections "src $address"; done
    change ip link del "${link##*/}"
  done
  for tool in iptables ip6tables; do
    for backend in '' -nft -legacy; do drop_flannel_chains $tool$backend; done
  done
  nft delete table ip flannel-ipv4 2>/dev/null
  nft delete table ip6 flannel-ipv6 2>/dev/null
  ! flannel_is_installed || change rm "$flannel_file"
  $failed || stop_sharing
}
