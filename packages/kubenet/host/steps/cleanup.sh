# shellcheck shell=sh disable=SC2154
# Claims the host, and cleans it when the node leaves. A host that is left to Ansible is not ours to claim.
[ "$verb" = delete ] || ! $leave_to_ansible || exit 0
keep_claims

# A take-over that failed halfway is finished first, so that there is one way back.
if $adopt && [ -f "$role_unit" ] && [ -f "$view" ]; then retire_role; fi
if $adopt && [ -d "$role_backup" ]; then
  hand_back
elif [ -f "$view" ]; then
  "$program" remove >/dev/null
fi
remove_cni_plugins "$state/plugins"
[ -f "$role_unit" ] || rm -f "$key_file"
rm -f "$program" "$units/kubenet.service" "$units/kubenet.timer" "$key_file".staged-* "$state/key-version"
rm -rf "$run"
unmark
rmdir "$state" 2>/dev/null || :
