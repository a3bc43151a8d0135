# shellcheck shell=sh disable=SC2154,SC2016,SC2034
# A client for netmaster's REST API, about the object $kind/$key. Follows http.sh.

# netmaster PATH CURL_ARGUMENT...
netmaster() {
  netmaster_path=$1
  shift
  request "$@" "http://127.0.0.1:$netmaster_port/api/v1/$netmaster_path/" && return
  # A Go stack trace may follow the reason.
  reply=$(printf '%s\n' "$reply" | head -n 1)
  return 1
}

must_read() { netmaster "$1" || fail "netmaster did not answer for $1: $reply. $(see_pod contiv-netmaster)"; }

# find_object KIND KEY: sets $found, which is empty if there is none. Only the list tells that from a failure.
find_object() {
  must_read "$1"
  found=$(from_reply --arg key "$2" '.[]? | select(.key == $key) | del(.links, .["link-sets"])')
}

# matches LIVE WANTED: netmaster leaves empty fields out.
matches() {
  jq -en --argjson live "$1" --argjson wanted "$2" \
    '$wanted | to_entries | all(.value == $live[.key] or ($live[.key] == null and (.value == "" or .value == 0)))' \
    >/dev/null
}

# post KIND KEY BODY
post() { netmaster "$1/$2" -H 'Content-Type: application/json' -d "$3"; }

# delete KIND KEY: netmaster would refuse a second time.
delete() {
  find_object "$1" "$2"
  [ -z "$found" ] || netmaster "$1/$2" -X DELETE
}

# refuse_if_in_use VERB: of $found. An infra network's endpoints are the hosts' own, and go with it.
refuse_if_in_use() {
  case $kind in networks | endpointGroups) ;; *) return 0 ;; esac
  if matches "$found" '{"nwType":"infra"}'; then return 0; fi
  must_read "inspect/$kind/$key"
  users=$(from_reply '.Oper.numEndpoints // 0')
  [ "$users" = 0 ] ||
    fail "$kind/$key is in use, and was left as it is. Contiv cannot $1 it while pods have addresses in it." \
      "Delete or move those $users pods ($(from_reply '[.Oper.endpoints[]?.containerName // empty][:8] | join(", ")')), then retry."
}

# Also takes a lock, as netmaster does not guard its own lists against two requests at once.
wait_for_netmaster() {
  mkdir -p /run/contiv
  exec 9>/run/contiv/netmaster.lock
  within 180 netmaster globals || fail "netmaster does not answer: $reply. $(see_pod contiv-netmaster)"
  flock 9
}
