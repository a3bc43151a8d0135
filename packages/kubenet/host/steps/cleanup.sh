# shellcheck shell=sh disable=SC2154
# Claims the host, and cleans it when the node leaves. A host that is left to Ansible is not ours to claim.
[ "$verb" = delete ] || ! $leave_to_ansible || exit 0

# The one claim that is left gets back the view that ours had overruled. apply.sh has kept it.
restore_view() {
  rm -f "$view.${claim%% *}"
  heir=$(with_claims 'END { if (count == 1) print id }')
  [ -f "$view.$heir" ] || return 0
  mv -f "$view.$heir" "$view"
  "$program" sync >/dev/null
}
keep_claims restore_view

# A take-over that failed halfway is finished first, so that there is one way back.
if $adopt && [ -f "$role_unit" ] && [ -f "$view" ]; then retire_role; fi
if $adopt && [ -d "$role_backup" ]; then
  [ ! -f "$view" ] || "$program" remove --keep-pods >/dev/null
  hand_back_to_role
elif [ -f "$view" ]; then
  "$program" remove >/dev/null
fi
remove_cni_plugins "$state/plugins"
[ -f "$role_unit" ] || rm -f "$key_file"
# A host whose /usr has turned read-only has both, and may have to keep one.
rm -f "$program_in_opt" "$program_in_usr" || :
rm -f "$units/kubenet.service" "$units/kubenet.timer" "$key_file".staged-* "$state/key-version" "$view".* "$runtime_folder"
rm -rf "$run" "$staged" "$trial" "$confirmed"
unmark
rmdir "$state" 2>/dev/null || :
