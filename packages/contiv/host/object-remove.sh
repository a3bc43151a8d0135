# shellcheck shell=sh disable=SC2154,SC2034
# Deletes an object that has left the args, if we made it. Its claims are kept as a host's are, in a mark of its own.
owner_mark=$state/objects/$kind/$key
other_owners=share
# The lead node may change while the object stays.
owner=${owner%/*}/netmaster
keep_claims

wait_for_netmaster
read_origin
find_object "$kind" "$key"
if [ -n "$found" ] && [ "$origin" != found ]; then
  refuse_if_in_use delete
  delete "$kind" "$key" ||
    fail "netmaster refused to delete $kind/$key: $reply. Remove what still refers to it with netctl, then retry."
fi
forget_origin
unmark
