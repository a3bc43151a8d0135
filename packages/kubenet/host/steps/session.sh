# shellcheck shell=sh disable=SC2154,SC2034
# A host's side of `rollout: "atomic"`: one function for each request. Follows core/host/session.sh.
ssh_client=${1-}
load_library

on_begin() { take_lease; }
on_renew() { renew_lease || need_lease; }

on_stage() {
  lock
  need_lease
  set -e
  stage_rollout
  holds "$view" "$new_view" || echo changes
}

on_switch() {
  lock
  need_lease
  end_take_over
  switch_rollout || fail "the host cannot be made to match its new configuration. Mend the errors above, then retry."
}

on_verify_all() {
  lock
  need_lease
  load_view
  verify_host
}

on_verify() {
  load_view
  chosen_peers=$(peers_to_verify)
  on_verify_all
}

on_suspects() { [ ! -f "$suspects" ] || awk 'NR <= 5 { print $1 }' "$suspects"; }

on_trace() {
  load_view
  name_dropping_rules 4
}

on_confirm() {
  lock
  need_lease
  set -e
  take_claims "$trial/last/view"
  finish_rollout
}

on_revert() {
  lock
  # Not `need_lease`: going back is right at any time, unless the trial is another rollout's by now.
  grep -qs "^$rollout_id " "$lease" || return 0
  rm -rf "$staged"
  [ -d "$trial" ] || return 0
  [ -f "$trial/first" ] || [ -f "$trial/last/view" ] || echo keeps
  changes=$(revert_rollout) || fail "cannot go back to the last configuration. See the errors above."
  echo "$changes" | systemd-cat -t kubenet || :
}

# With the program that was restored.
on_recheck() { [ ! -f "$view" ] || "$program" verify; }

# An open trial keeps its lease, whose end is its deadline.
hang_up() {
  [ -f "$lease" ] || return 0
  lock
  [ -d "$trial" ] || drop_lease
}
trap hang_up EXIT
