# shellcheck shell=sh disable=SC2154,SC2016
# How a cleanup adds and drops its claim. Follows owner.sh and owner-checks.sh.

add_claim() {
  # Two first steps that ran at once have both found the host free.
  [ "$verb" = update ] || refuse_other_owner
  # A create that finds its own claim is a replacement: the resource that it replaces will drop one of the two.
  # An update is of a resource that had a claim, be it the one of format 1.
  kept=$(with_claims '$0 == ours { if (verb == "create" || seen++) print; next }
    id != our_id && place != our_place && !(id == "-" && verb == "update")')
  save_claims "$(printf '%s\n%s' "$claim $owner" "$kept")"
}

is_ours='($0 == ours || count == 1 && $0 == "- - " our_owner)'

# Prints "last" instead if no other claim needs the host. Ours then stays until the cleanup has passed, for a retry.
drop_claim() {
  standing=$(with_claims "$is_ours"' { found = 1 } owner == our_owner || "'"$other_owners"'" != "share" { needed++ }
    END { if (found && needed == 1) print "last" }') || exit
  if [ -n "$standing" ]; then echo last; else keep_only "!($is_ours && !dropped++)"; fi
}

# keep_claims [FUNCTION]: how a cleanup script starts. It goes on only to delete the last claim, and must then end with
# `unmark`. FUNCTION runs after any other claim was dropped.
# shellcheck disable=SC2120
keep_claims() {
  if [ "$verb" != delete ]; then
    with_mark_locked add_claim
    exit
  fi
  standing=$(with_mark_locked drop_claim)
  [ "$standing" != last ] || return 0
  "${1:-:}"
  exit 0
}

unmark() { with_mark_locked keep_only "!$is_ours"; }
