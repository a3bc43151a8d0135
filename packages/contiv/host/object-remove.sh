# shellcheck shell=sh disable=SC2154
find_object "$kind" "$key"
[ -n "$found" ] || exit 0
refuse_if_in_use delete
delete "$kind" "$key" ||
  fail "netmaster refused to delete $kind/$key: $reply. Remove what still refers to it with netctl, then retry."
