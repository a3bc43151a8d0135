# shellcheck shell=sh disable=SC2154,SC2016
# Makes the object match $body. One that netmaster cannot update is replaced whole, or else put back as it was.

clash_hint="If it clashes with something that this run removes or changes, do that in one \`up\` and this in the next."

# settle BODY GROUPS: makes the object so, with these groups (JSON, one a line) on it.
settle() {
  find_object "$kind" "$key"
  if [ -n "$found" ] && ! { matches "$found" "$1" && matches "$1" "$found"; }; then
    for group_key in $(printf '%s' "$2" | jq -r .key); do delete endpointGroups "$group_key" || return; done
    delete "$kind" "$key" || return
    found=
  fi
  [ -n "$found" ] || post "$kind" "$key" "$1" || return
  for group_key in $(printf '%s' "$2" | jq -r .key); do
    find_object endpointGroups "$group_key"
    [ -n "$found" ] ||
      post endpointGroups "$group_key" "$(printf '%s' "$2" | jq -c --arg key "$group_key" 'select(.key == $key)')" ||
      return
  done
}

replace() {
  [ "$origin" != found ] ||
    fail "$kind/$key was not made by this stack, and could only change by being deleted. It is $found." \
      "List it with those values, or delete it with netctl, then retry."
  refuse_if_in_use change
  old=$found old_groups=
  if [ "$kind" = networks ]; then
    must_read endpointGroups
    old_groups=$(from_reply --arg key "$key" \
      '.[]? | select(.tenantName + ":" + .networkName == $key) | del(.links, .["link-sets"])')
  fi
  # What others have set, such as a group's policies, carries over. $pools has the groups' pools in the new subnet.
  new=$(jq -cn --argjson old "$old" --argjson body "$body" '$old + $body')
  new_groups=$(printf '%s' "$old_groups" | jq -c --argjson pools "$pools" '.ipPool = ($pools[.key] // .ipPool)')
  if settle "$new" "$new_groups"; then return; fi

  refusal=$reply
  settle "$old" "$old_groups" ||
    fail "netmaster refused to replace $kind/$key: $refusal. Putting it back failed too: $reply. It was: $old $old_groups"
  fail "$kind/$key can only change by being replaced, which netmaster refused: $refusal. It is as it was. $clash_hint"
}

wait_for_netmaster
read_origin
find_object "$kind" "$key"
# Before the object is made, so that a retry does not take it for someone else's.
if [ -z "$found" ]; then note_origin made; elif [ -z "$origin" ] && [ "$verb" = create ]; then note_origin found; fi
[ "$origin" != found ] || echo "$kind/$key was there already. It stays when it is taken out of the args."

if [ -n "$found" ] && matches "$found" "$body"; then
  exit 0
elif [ -z "$found" ] || [ "$kind" = Bgps ]; then
  post "$kind" "$key" "$body" && exit
  refusal=$reply
  # Whatever gets this name later was not made here.
  [ -n "$found" ] || forget_origin
  fail "netmaster refused $kind/$key: $refusal. $clash_hint"
else
  replace
fi
