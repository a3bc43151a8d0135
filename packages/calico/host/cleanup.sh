# shellcheck shell=sh disable=SC2154
# Removes the files that the steps made. Follows owner.sh and files.sh.
# What calico-node made stays: the node may still be running pods.
keep_claims
if [ -f "$ledger" ]; then
  # In reverse order, a folder comes after its files.
  sort -r "$ledger" | while read -r path; do
    if [ -d "$path" ]; then rmdir "$path" 2>/dev/null || :; elif is_writable "${path%/*}"; then rm -f "$path"; fi
  done
  ! grep -qxF "$network_manager_file" "$ledger" || reload_network_manager || :
fi
rm -rf "$state_dir"
rmdir "${state_dir%/*}" 2>/dev/null || :
