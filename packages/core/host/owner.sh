# shellcheck shell=sh disable=SC2154,SC2016
# The file $owner_mark says who uses this host, and keeps a cleanup from wiping what another still needs.
#
# To Pulumi, a rename, a new parent and `--replace` are all a create and then a delete. So each cleanup resource adds
# a claim when it is created and drops it when it is deleted, and only the last claim's delete cleans the host.
#
# The mark's first line is the newest owner. Each further line is a claim, "ID PLACE OWNER"; ours is "$claim $owner".
# - ID stays the same through aliases and `state move`, so a component is known again under a new name.
# - PLACE is a digest of the URN, so a claim whose resource has left the state gives way to its successor's.
# A mark of format 1 has the first line alone. It counts as one claim, with "-" for its ID and its place.

# with_claims AWK_RULES: they see one claim a line, as id, place, owner, component and stack. Ours is in our_id and so on.
with_claims() {
  [ -f "$owner_mark" ] || return 0
  ours="${claim:-- -} $owner" awk -v verb="$verb" -v lines="$(wc -l <"$owner_mark")" '
    function parse(line, word, part) {
      split(line, word, " "); id = word[1]; place = word[2]
      component = owner = substr(line, length(id place) + 3); sub("/[^/]*$", "", component)
      split(owner, part, "/"); stack = part[1] "/" part[2]
    }
    BEGIN {
      parse(ours = ENVIRON["ours"])
      our_id = id; our_place = place; our_owner = owner; our_component = component; our_stack = stack
    }
    NR == 1 { if (lines > 1) next; $0 = "- - " $0 }
    { parse($0); count++ }
    '"$1" "$owner_mark" || fail "cannot read $owner_mark. See the error above."
}

# Prints the component that this host belongs to, as PROJECT/STACK/NAME, unless that is ours or there is none.
other_owner() {
  with_claims 'id == our_id || component == our_component { known = 1 } count == 1 { newest = component }
    END { if (!known) print newest }'
}

# save_claims LINES, the newest first.
save_claims() {
  case $1 in
  '') rm -f "$owner_mark" ;;
  '- - '*) put_text "$owner_mark" 644 "${1#- - }" ;;
  *) put_text "$owner_mark" 644 "$(printf '%s\n' "$1" | sed -n '1s/^[^ ]* [^ ]* //p' && printf '%s\n' "$1")" ;;
  esac
}

# keep_only AWK_CONDITION
keep_only() { kept=$(with_claims "$1") && save_claims "$kept"; }

# The mark is written by rename, and its folder comes and goes, so the lock is on a folder that stays.
with_mark_locked() (
  flock -w 60 8 || fail "another step has held the lock on $owner_mark for 60 s. See what hangs there, then retry."
  "$@"
) 8</run

# For the step that starts to work on the host. From then on, no other stack's cleanup touches it.
# Claims of this stack stay, since their resources will drop them, or live on if the program is reverted.
take_host() { with_mark_locked keep_only 'id != "-" && (stack == our_stack || id == our_id)'; }
