# shellcheck shell=sh disable=SC2154
# Notes in etcd whether we "made" the object $kind/$key or "found" it there. Follows http.sh.
# Format 1 noted nothing, so its objects count as made.
origin_url=http://127.0.0.1:$client_port/v2/keys/pulumi-podnet/origins/$kind/$key

etcd_failed() { fail "etcd did not answer for $kind/$key: $reply. $(see_pod contiv-etcd)"; }

# Sets $origin, which is empty if there is no note.
read_origin() {
  origin=
  if request "$origin_url"; then origin=$(from_reply .node.value); elif [ "$status" != 404 ]; then etcd_failed; fi
}

note_origin() {
  [ "$origin" = "$1" ] || request -X PUT -d "value=$1" "$origin_url" || etcd_failed
  origin=$1
}

forget_origin() { request -X DELETE "$origin_url" || [ "$status" = 404 ] || etcd_failed; }
