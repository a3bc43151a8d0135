# shellcheck shell=sh disable=SC2154,SC2034
# What both kinds of rollout do before and beside the verbs of program/rollout.sh. It follows the host program's library.

load_library() {
  eval "$library"
  program=$(place_of_program "$program")
}

# Sets $new_key to the key that the peers were given: the current one, or one that the first step has staged.
find_key() {
  for new_key in "$key_file" "$key_file".staged-* ''; do
    [ -n "$new_key" ] || fail "this host does not have the key that its peers know. If it was rebuilt, give the node a new instanceId. If \`up\` had --target, run it on the whole mesh."
    [ -s "$new_key" ] || continue
    found=$(public_key_of "$new_key") || exit
    [ "$found" != "$public_key" ] || break
  done
}

# A network behind another node must not take the place of one here, or of the way back to whoever runs Pulumi.
check_lans() {
  for lan in $lans; do
    found=$(local_networks "$lan" | head -n 1)
    [ -z "$found" ] || fail "the route $lan would swallow this host's network $found. Narrow it, or take it out of routes."
    ! swallows "$lan" "$ssh_client" || fail "the route $lan would swallow the SSH path from $ssh_client. Narrow it, or run Pulumi from elsewhere."
  done
}

# The cleanup has claimed the host. If that claim is gone, another mesh has taken the host over since.
check_claim() {
  other=$(other_owner)
  [ -z "$other" ] || fail "this host has been taken over by the mesh $other, and is unchanged." \
    "Destroy this mesh, which leaves such hosts alone. To take it back instead, set adopt to true and give the node a new instanceId."
}

# stage_file PATH TEXT. cat says why a write fails, which dash's printf does not.
stage_file() {
  error=$({ printf '%s\n' "$2" | cat >"$staged/next/${1##*/}" && { [ ! -f "$1" ] || cp "$1" "$staged/last"; }; } 2>&1) ||
    cannot_write "$staged/next/${1##*/}" "$error"
}

stage_if_changed() { holds "$@" || stage_file "$@"; }

# Every file is written before the network is touched, so a full disk leaves the last good configuration working.
stage_rollout() (
  set -e
  find_key
  check_lans
  check_claim
  umask 077
  rm -rf "$staged" "$confirmed"
  signal_confirmation
  error=$(mkdir -p "$staged/next" "$staged/last" 2>&1) || cannot_write "$staged" "$error"
  if $adopt; then stage_take_over; fi
  # A tunnel with no view is that of a host that has lost its files. Its pods must outlive a revert.
  if [ ! -f "$view" ] && { [ -f "$staged/takes-over" ] || ! exists "$tunnel"; }; then : >"$staged/first"; fi

  stage_if_changed "$program" "#!/bin/sh$nl# Installed by pulumi-podnet. The next deployment overwrites it.$nl$library$nl$main"
  stage_if_changed "$units/kubenet.service" "${service_unit%%"$program_in_usr"*}$program${service_unit#*"$program_in_usr"}"
  stage_if_changed "$units/kubenet.timer" "$timer_unit"
  stage_if_changed "$state/key-version" "$key_version"
  stage_file "$view" "$new_view"
  if [ "$new_key" != "$key_file" ]; then
    secret=$(read_kept "$new_key")
    stage_file "$key_file" "$secret"
  fi
  # After a power cut, a copy that had not reached the disk would be restored empty.
  for file in "$staged"/*/*; do [ ! -f "$file" ] || set -- "$@" "$file"; done
  sync "$@"
  # Keys that were staged for a rotation that has since been given up.
  for file in "$key_file".staged-*; do [ ! -f "$file" ] || [ "$file" = "$new_key" ] || rm "$file"; done
)

# Before the switch that ends `adopt`: only the program that is still installed knows how to remove what flannel has left.
end_take_over() {
  ! $adopt && [ -d "$flannel_backup" ] || return 0
  : >"$flannel_backup/drop"
  unlock
  "$program" sync | systemd-cat -t kubenet || :
  lock
  [ ! -d "$flannel_backup" ] || fail "cannot remove what flannel has left. Mend the errors above, then retry."
}

# take_claims OVERRULED_VIEW. Pulumi does not run a step again that a failed move has overruled. So its view is kept,
# for the cleanup to restore if the move is reverted.
take_claims() {
  take_host || exit
  for id in $(with_claims 'id != our_id { print id }'); do
    [ -f "$view.$id" ] || [ ! -f "$1" ] || cp -p "$1" "$view.$id"
  done
  rm -f "$view.${claim%% *}"
}

finish_rollout() {
  confirm_rollout
  $adopt || rm -rf "$role_backup"
  echo "installed $node $(fingerprints)"
}
