# shellcheck shell=sh disable=SC2154
# Removes what apply.sh made. Follows owner.sh and claims.sh.

# Takes over what was wanted under format 1, or under this resource's name before an alias.
inherit_claims() {
  former_owner=$(with_claims 'id == our_id { print owner; exit }')
  for former in "$claims"/*/"${own_claim%.2}" "$claims"/*/"$(claim_of "$former_owner")"; do
    [ ! -f "$former" ] || [ "${former##*/}" = "$own_claim" ] || mv -f "$former" "${former%/*}/$own_claim"
  done
}

[ "$verb" = delete ] || inherit_claims
keep_claims
release_unwanted

is_running() { grep -q -x -F -s -e "$1" /proc/[0-9]*/comm; }

# Multus removes its own file when it stops, unless it is killed, and with that file and no rights no pod can start.
# If it still runs, this node is only leaving `nodes`.
if [ "$runs_multus" = true ] && ! is_running thin_entrypoint && ! is_running multus-daemon; then
  rm -f "$config_dir/00-multus.conf" "$config_dir/00-multus.conflist" "$config_dir/multus.d/multus.kubeconfig"
  rmdir "$config_dir/multus.d" 2>/dev/null || :
fi
if [ "$runs_whereabouts" = true ] && ! is_running ip-control-loop; then
  rm -f "$config_dir/whereabouts.d/whereabouts.kubeconfig" "$config_dir/whereabouts.d/whereabouts.conf"
  rmdir "$config_dir/whereabouts.d" 2>/dev/null || :
fi

unmark
rmdir "$claims" "${claims%/*}" 2>/dev/null || :
