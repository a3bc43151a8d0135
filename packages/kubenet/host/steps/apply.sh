# shellcheck shell=sh disable=SC2154,SC2034
# The second step: installs the host program and the node's view, and makes the host match it.
# Every file is written before the network is touched, so a full disk leaves the last good configuration working.
ssh_client=${1-}
eval "$library"
lock

new_view=$(printf %s "$packed_view" | base64 -d | gzip -d)${preshared_keys:+$nl$preshared_keys}

# The key that the peers were given: the current one, or one that the first step has staged.
for new_key in "$key_file" "$key_file".staged-* ''; do
  [ -n "$new_key" ] || fail "this host does not have the key that its peers know. If it was rebuilt, give the node a new instanceId. If \`up\` had --target, run it on the whole mesh."
  [ ! -f "$new_key" ] || [ "$(wg pubkey <"$new_key" 2>/dev/null)" != "$public_key" ] || break
done

# A network behind another node must not take the place of one here, or of the way back to whoever runs Pulumi.
for lan in $lans; do
  found=$(local_networks "$lan" | head -n 1)
  [ -z "$found" ] || fail "the route $lan would swallow this host's network $found. Narrow it, or take it out of routes."
  ! swallows "$lan" "$ssh_client" || fail "the route $lan would swallow the SSH path from $ssh_client. Narrow it, or run Pulumi from elsewhere."
done

# The cleanup has claimed the host. If that claim is gone, another mesh has taken the host over since.
other=$(other_owner)
[ -z "$other" ] || fail "this host has been taken over by the mesh $other, and is unchanged." \
  "Destroy this mesh, which leaves such hosts alone. To take it back instead, set adopt to true and give the node a new instanceId."

takes_over=false
if $adopt && [ -f "$role_unit" ]; then
  takes_over=true
  check_role_peers
fi

old_cni_file=
[ ! -f "$view" ] || old_cni_file=$(sed -n 's/^network [^ ]* //p' "$view")
put_text "$program" 755 "#!/bin/sh$nl# Installed by pulumi-podnet. The next deployment overwrites it.$nl$library$nl$main"
reload=false
install_unit() {
  [ ! -f "$units/$1" ] || holds "$units/$1" "$2" || reload=true
  put_text "$units/$1" 644 "$2"
}
install_unit kubenet.service "$service_unit"
install_unit kubenet.timer "$timer_unit"
take_host
# Pulumi does not run a step again that a failed move has overruled. So the cleanup restores its view, if that is reverted.
for id in $(with_claims 'id != our_id { print id }'); do
  [ -f "$view.$id" ] || [ ! -f "$view" ] || cp -p "$view" "$view.$id"
done
rm -f "$view.${claim%% *}"
put_text "$view" 600 "$new_view"
[ "$new_key" = "$key_file" ] || mv "$new_key" "$key_file"
put_text "$state/key-version" 644 "$key_version"
rm -f "$key_file".staged-*

! $reload || systemctl daemon-reload
systemctl -q enable --no-reload kubenet.service kubenet.timer
systemctl start kubenet.timer

load_view
! $takes_over || mark_zone_addresses
synced=true
changes=$(
  set +e
  $dual_stack || sync_firewall ip6tables '' ''
  sync_host
) || synced=false
[ -z "$changes" ] || echo "$changes" | systemd-cat -t kubenet || :
$synced || fail "the host does not match its new configuration yet. Mend the errors above, then retry."
# A repair that failed under the last view would count against `kubenet status` until the next one.
systemctl reset-failed kubenet.service 2>/dev/null || :
[ "${old_cni_file:-$cni_file}" = "$cni_file" ] || rm -f "$old_cni_file"

if $takes_over; then retire_role; elif ! $adopt; then rm -rf "$role_backup"; fi
