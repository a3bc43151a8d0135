# shellcheck shell=sh disable=SC2154,SC2034
# A predecessor is the pod network that a host had before the mesh. Scripts carry these files only with `adopt`.
# Each has a file here and one in steps/, which define these for its NAME:
#
#   check_NAME         the first step: refuses args under which the running pods could not stay
#   check_NAME_peers   the stage: fails if it has a peer that the mesh lacks
#   meet_NAME          the switch, before the first sync
#   retire_NAME        the confirm
#   yield_to_NAME      a revert: takes the mesh off the host, and leaves the pods to the predecessor

# cni_settings FILE KEY: each text that a CNI file has under that key, one a line.
cni_settings() { tr -d '\r\n' <"$1" | tr ',{}' '[\n*]' | sed -n "s/^[[:space:]]*\"$2\"[[:space:]]*:[[:space:]]*\"\(.*\)\".*/\1/p"; }

# cni_setting FILE KEY [DEFAULT]: the first of them.
cni_setting() { cni_settings "$1" "$2" | awk -v text="${3-}" 'NR == 1 { text = $0 } END { print text }'; }

# find_flannel CNI_FOLDER: sets $flannel_file, and fails if there is none.
find_flannel() {
  for flannel_file in "$1"/*.conflist "$1"/*.conf "$1"/*.json; do
    case ${flannel_file##*/} in *multus* | "${cni_file##*/}") continue ;; esac
    if [ -f "$flannel_file" ] && cni_settings "$flannel_file" type | grep -qx flannel; then return; fi
  done
  flannel_file=
  return 1
}

# Whether its pods are on our bridge, and have their leases among ours.
flannel_shares_our_pods() { [ "$(cni_setting "$flannel_file" bridge cni0) $(cni_setting "$flannel_file" name)" = "$bridge $network" ]; }

# find_predecessor CNI_FOLDER: sets $predecessor. On a host of the mesh, flannel is for `sync` to deal with.
find_predecessor() {
  if [ -f "$role_unit" ]; then
    predecessor=role
  elif [ ! -f "$view" ] && find_flannel "$1"; then
    predecessor=flannel
  else
    predecessor=
  fi
}

# flannel_setting NAME: from the file that flanneld writes when it starts. It is gone after a reboot.
flannel_setting() { sed -n "s/^FLANNEL_$1=//p" /run/flannel/subnet.env 2>/dev/null | tr , ' '; }

# "SUBNET NIC" for each of flannel's routes to another node.
flannel_routes() {
  for flannel_range in $(flannel_setting NETWORK) $(flannel_setting IPV6_NETWORK); do
    case $flannel_range in *:*) ip -6 route show root "$flannel_range" ;; *) ip -4 route show root "$flannel_range" ;; esac
  done | awk -v ours=" proto $route_mark " '$2 == "via" && !index($0 " ", ours) { print $1, $5 }'
}
