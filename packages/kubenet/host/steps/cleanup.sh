# shellcheck shell=sh disable=SC2154
# Runs when a node leaves. After a rename the host has another owner, and stays as it is.
owns "$state/owner" || exit 0

# A take-over that failed halfway is finished first, so that there is one way back.
if $adopt && [ -f "$role_unit" ] && [ -f "$view" ]; then retire_role; fi
if $adopt && [ -d "$role_backup" ]; then
  hand_back
elif [ -f "$view" ]; then
  "$program" remove >/dev/null
fi
remove_cni_plugins "$state/plugins"
[ -f "$role_unit" ] || rm -f "$key_file"
rm -f "$program" "$units/kubenet.service" "$units/kubenet.timer" "$key_file".staged-* "$state/key-version" "$state/owner"
rm -rf "$run"
rmdir "$state" 2>/dev/null || :
