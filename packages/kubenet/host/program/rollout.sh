# shellcheck shell=sh disable=SC2154,SC2016
# A change of configuration that can be undone. All of these need the lock.
#
# steps/stage.sh fills the folder $staged: `next` has the files that differ, and `last` those that they will replace.
# The switch renames it to $trial, and the confirm to $confirmed, so each takes effect in one step even if the power fails.
# The file `first` in it marks a host that joins the mesh, and `takes-over` names its predecessor (see predecessors.sh).

# Sets $predecessor, and fails if there is none. Earlier releases left the file empty, and knew only the role.
takes_over() { [ -f "$trial/takes-over" ] && { read -r predecessor <"$trial/takes-over" || predecessor=role; }; }

# install_from FOLDER FILE...: those of the files that the folder has.
install_from() {
  folder=$1
  shift
  for file; do
    copy=$folder/${file##*/}
    [ -s "$copy" ] || continue
    case $file in
    "$program") put_text "$file" 755 "$(cat "$copy")" && sync "$file" ;;
    "$units"/*) put_text "$file" 644 "$(cat "$copy")" && sync "$file" ;;
    *) mv -f "$copy" "$file" ;;
    esac || fail "cannot install $file. See the error above."
  done
}

reload_changed_units() {
  [ -f "$trial/last/kubenet.service" ] || [ -f "$trial/last/kubenet.timer" ] || return 0
  systemctl daemon-reload
}

# Enabling reloads systemd, or else leaves a reload pending. So it is done only if it is needed.
enable_units() {
  if [ -L "$units/multi-user.target.wants/kubenet.service" ] && [ -L "$units/timers.target.wants/kubenet.timer" ]; then
    reload_changed_units
  else
    systemctl -q enable kubenet.service kubenet.timer
  fi
}

cni_file_in_view() { [ ! -f "$view" ] || sed -n 's/^network [^ ]* //p' "$view"; }

# remove_former_cni_file PATH
remove_former_cni_file() { case $1 in '' | "$cni_file" | "$cni_copy") ;; *) rm -f "$1" ;; esac; }

# Returns 1 if the files are in place but the host does not match them.
switch_rollout() {
  former_cni_file=$(cni_file_in_view)
  mv "$staged" "$trial" || fail "cannot rename $staged. See the error above."
  # The program goes first and comes back last, since an older one may know nothing of trials.
  install_from "$trial/next" "$program" "$units/kubenet.service" "$units/kubenet.timer" "$view" "$key_file" "$state/key-version"
  { enable_units && systemctl start kubenet.timer; } || fail "cannot start kubenet.timer. See the errors above."

  load_view
  ! takes_over || "meet_$predecessor"
  synced=true
  changes=$(
    set +e
    $dual_stack || sync_firewall ip6tables '' ''
    sync_host
  ) || synced=false
  [ -z "$changes" ] || echo "$changes" | systemd-cat -t kubenet || :
  $synced || return 1
  # A repair that failed under the last view would count against `kubenet status` until the next one.
  systemctl reset-failed kubenet.service 2>/dev/null || :
  remove_former_cni_file "$former_cni_file"
}

# The peers that the change is about, and four of the others. Nothing stands for all of them.
peers_to_verify() {
  [ -f "$trial/last/view" ] && [ ! -f "$trial/last/${key_file##*/}" ] && [ ! -f "$trial/next/${program##*/}" ] || return 0
  sed 's/^/was /' "$trial/last/view" | with_peers '
    $1 == "was" { sub(/^was /, ""); was[$0]; if ($1 !~ /^(peer|resolve)$/) old_settings = old_settings "\n" $0; next }
    $1 == "peer" { line[n] = $0 }
    $1 !~ /^(peer|resolve)$/ { settings = settings "\n" $0 }
    END {
      if (settings != old_settings) exit
      srand(); start = int(rand() * n)
      for (j = 0; j < n; j++) {
        i = (start + j) % n + 1
        if (!(line[i] in was && line[carrier(i)] in was) || kind[i] ~ /node|ansible/ && sampled++ < 4) printf "%s ", name[i]
      }
    }' -
}

# Gives up the way back.
keep_rollout() {
  mv "$trial" "$confirmed" || fail "cannot rename $trial. See the error above."
  sync "$state"
  signal_confirmation
  read -r version <"$state/key-version"
  rm -rf "${confirmed:?}"/* "$key_file.staged-$version"
}

confirm_rollout() {
  if takes_over; then keep_rollout && "retire_$predecessor"; else keep_rollout; fi
}

leave_mesh() {
  load_view
  if takes_over; then "yield_to_$predecessor"; else remove_host; fi
}

# Gives up the lock, for the restored program to sync with.
revert_rollout() {
  echo "going back to the last confirmed configuration"
  tried_cni_file=$(cni_file_in_view)
  install_from "$trial/last" "$view" "$key_file" "$state/key-version"
  # These need free space. Without it, the newer program restores the network.
  (install_from "$trial/last" "$units/kubenet.service" "$units/kubenet.timer" "$program") || :
  if [ -f "$trial/first" ] || [ ! -f "$view" ]; then
    { [ ! -f "$view" ] || leave_mesh; } && rm -rf "$trial"
    return
  fi
  reload_changed_units
  rm -rf "$trial"
  load_view
  $dual_stack || sync_firewall ip6tables '' ''
  unlock
  "$program" sync && remove_former_cni_file "$tried_cni_file"
}

# Every host stops signalling when it stages, and none switches before all have staged. So a signal is about this rollout.
some_peer_has_confirmed() {
  [ -f "$view" ] && load_view &&
    [ -n "$(with_peers '$1 == "peer" && $3 == "node" { sub(/,.*/, "", $10); print $10 }' | silent signals_no_confirmation)" ]
}

# Ends a trial whose rollout has gone silent. After a reboot there is no lease, and no network yet to ask over.
settle_rollout() {
  if [ -f "$lease" ] && some_peer_has_confirmed; then
    echo "keeping the new configuration, which a peer has confirmed"
    confirm_rollout
  else
    revert_rollout
  fi
}
