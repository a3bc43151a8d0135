# shellcheck shell=sh disable=SC2154,SC2016
# What a first step asks of the owner mark. Follows owner.sh.
# $other_owners says what to do about another component's claim: refuse, replace or share.

refuse_other_owner() {
  [ "$other_owners" = refuse ] || return 0
  other=$(other_owner)
  [ -z "$other" ] || fail "this host belongs to $other, and is unchanged. Remove the node there first." \
    "If that is this component's old name, put the name back and run \`up\`, then rename it with aliases." \
    "If that stack is gone, delete $owner_mark."
}

# For a component that a new parent would cost more than its hosts: its objects, or its keys.
refuse_move() {
  [ "$other_owners" = refuse ] || return 0
  moved=$(with_claims 'id == our_id || place == our_place || id == "-" && verb == "update" { known = 1 }
    owner == our_owner { ours_by_name = 1 } END { if (ours_by_name && !known) print "moved" }')
  [ -z "$moved" ] || fail "this host already belongs to ${owner%/*}, which Pulumi now takes for a new component." \
    "If its parent has changed, revert that and run \`up\`, then move it with aliases that name the old parent." \
    "If its state was lost, delete $owner_mark."
}
