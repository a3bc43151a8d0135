# shellcheck shell=sh disable=SC2154,SC2034
# What is made on a node has a folder of claims, one for each owner that wants it, and goes with the last one.
# So two components can share a VLAN link, and renaming one, which is a create and then a delete, removes nothing.

claims=/var/lib/podnet/multus
owner_mark=$claims/owner
other_owners=share

# claim_of OWNER. Format 1 had no suffix, so a cleanup that it left in a state finds nothing to remove.
claim_of() { echo "$(printf '%s' "$1" | sha256sum | cut -c 1-16).2"; }
own_claim=$(claim_of "$owner")
usual_vlan_program=/usr/local/sbin/podnet-vlan
units=/etc/systemd/system
wanted=' '

exec 9>/run/podnet-multus.lock
flock 9

# want ITEM, where an item is vlan@LINK, config@ATTACHMENT or dhcp@daemon.
want() {
  wanted="$wanted$1 "
  put_text "$claims/$1/$own_claim" 644 "$owner"
}

is_ours_alone() { [ "$(ls -A "$claims/$1" 2>/dev/null)" = "$own_claim" ]; }

remove_unit() {
  [ -f "$units/$1" ] || return 0
  systemctl disable --now --quiet "$1"
  systemctl reset-failed "$1" 2>/dev/null || :
  rm -f "$units/$1"
  systemctl daemon-reload
}

remove_item() {
  case $1 in
  vlan@*)
    remove_unit "podnet-vlan-${1#*@}.service"
    [ ! -d "/sys/class/net/${1#*@}" ] || ip link delete dev "${1#*@}"
    ;;
  config@*) rm -f "$node_config_dir/${1#*@}.conflist" ;;
  dhcp@*)
    remove_unit podnet-dhcp.service
    rm -f "$dhcp_socket"
    ;;
  esac
}

# Gives up every claim that this run did not `want`.
release_unwanted() {
  for item_dir in "$claims"/*; do
    [ -f "$item_dir/$own_claim" ] || continue
    case $wanted in *" ${item_dir##*/} "*) continue ;; esac
    ! is_ours_alone "${item_dir##*/}" || remove_item "${item_dir##*/}"
    rm -f "$item_dir/$own_claim"
    rmdir "$item_dir" 2>/dev/null || :
  done
  set -- "$claims"/vlan@*
  [ -d "$1" ] || for program in "$usual_vlan_program" "$spare_programs/podnet-vlan"; do
    ! is_writable "${program%/*}" || rm -f "$program"
  done
}
