# shellcheck shell=sh disable=SC2154,SC2034
# The second step of `rollout: "steps"`: stages, switches and confirms in one go, whatever the other hosts do.
ssh_client=${1-} rollout_id=step-$$
load_library
new_view=$(printf %s "$packed_view" | base64 -d | gzip -d)${preshared_keys:+$nl$preshared_keys}

trap drop_lease EXIT
take_lease
stage_rollout
take_claims "$view"
end_take_over
switch_rollout || {
  keep_rollout
  fail "the host does not match its new configuration yet. Mend the errors above, then retry."
}
finish_rollout
set_mirror
