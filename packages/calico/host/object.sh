# shellcheck shell=sh disable=SC2154
# Makes one object match $manifest, or undoes that if $verb is delete. Follows datastore.sh.
# With a $patch, others write to the object too, so only our fields are set, and $unpatch clears them.

# Calico refuses a Node whose BGP settings are there but empty, as they are before its calico-node first starts.
patch() {
  try_ctl patch "$kind" "$name" --patch "$1" && return
  answer_has 'BGP should not be empty' || ctl_failed patch
  ctl patch "$kind" "$name" --patch '{"spec":{"bgp":null}}'
}

if [ "${verb-}" = delete ]; then
  # After a rename in Pulumi, the mark is the successor's.
  exists && answer_has "$mark" || exit 0
  if [ -n "$patch" ]; then patch "$unpatch"; else ctl delete "$kind" "$name"; fi
elif ! exists; then
  [ "$expect" != present ] || fail "there is no $kind $name to adopt. Correct its name, or set adopt to false on it."
  ctl apply --filename=-
elif [ -n "$patch" ]; then
  patch "$patch"
else
  [ "$expect" != absent ] || answer_has "$mark_key" ||
    fail "the $kind $name exists already. Set adopt on it to take it over, or choose another name."
  ctl apply --filename=-
fi
