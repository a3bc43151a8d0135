# shellcheck shell=sh disable=SC2154
# Makes one object match $manifest, or undoes that if $verb is delete. Follows datastore.sh.
# With a $patch, others write to the object too, so only our fields are set, and $unpatch clears them.

# Calico refuses a Node whose BGP settings are there but empty, as they are before its calico-node first starts.
patch() {
  try_ctl patch "$kind" "$name" --patch "$1" && return
  answer_has 'BGP should not be empty' || ctl_failed patch
  ctl patch "$kind" "$name" --patch '{"spec":{"bgp":null}}'
}

# Calico keeps a tier that has policies: others' after a removal, or our own while Pulumi replaces the tier.
remove_tier() { try_ctl delete "$kind" "$name" || answer_has 'non-empty tier' || ctl_failed delete; }

# annotation KEY: of the object in $answer.
annotation() { printf '%s\n' "$answer" | sed -n 's|.*"'"$1"'": *"\([^"]*\)".*|\1|p' | head -n 1; }

# What we write names its owner and holds our $claim. Format 1 had only a digest of the owner's name, $format_1_mark.
is_ours() {
  held=$(annotation "$claim_key")
  [ "${held% *}" = "${claim% *}" ] || [ "${held#* }" = "${claim#* }" ] || [ "$(annotation "$owner_key")" = "$format_1_mark" ]
}

refuse_if_taken() {
  other=$(annotation "$owner_key")
  if [ -z "$other" ]; then
    [ "$expect" != absent ] || fail "the $kind $name exists already. Set adopt on it to take it over, or choose another name."
  # An update that finds a mark of format 1 is of the resource that wrote it, even if the stack has been renamed.
  elif ! is_ours && ! { [ -z "$held" ] && [ "$verb" = update ]; }; then
    fail "the $kind $name belongs to $other, and is unchanged. Choose another name, or set adopt to take it over." \
      "If that is this component's old name or parent, put it back and run \`up\`, then move it with aliases."
  fi
}

# The claim is known only after the manifest, which it depends on.
with_claim() { printf '%s\n' "$1" | sed "s/@claim@/$claim/"; }
manifest=$(with_claim "$manifest") patch=$(with_claim "$patch")

if [ "$verb" = delete ]; then
  # If another resource has written the object since, the claim is that one's.
  exists && [ "$(annotation "$claim_key")" = "$claim" ] || exit 0
  if [ -n "$patch" ]; then
    patch "$unpatch"
  elif [ "$kind" = Tier ]; then
    remove_tier
  else
    ctl delete "$kind" "$name"
  fi
elif ! exists; then
  [ "$expect" != present ] || fail "there is no $kind $name to adopt. Correct its name, or set adopt to false on it."
  ctl apply --filename=-
elif [ -n "$patch" ]; then
  patch "$patch"
else
  # Others may have patched a singleton of ours since we wrote it.
  case $expect,$verb in absent,* | ,create) refuse_if_taken ;; esac
  ctl apply --filename=-
fi
