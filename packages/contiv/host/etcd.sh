# shellcheck shell=sh disable=SC2154,SC2016
# Writes a member's settings, and makes a running cluster's membership match $members, which is name=address words.

peer_url_of() { echo "https://${1#*=}:$peer_port"; }
own_url=$(peer_url_of "$address")

# etcd_api ADDRESS PATH CURL_ARGUMENT...
etcd_api() {
  api_url=https://$1:$client_port/v2/$2
  shift 2
  request --max-time 8 --cacert "$config_dir/ca.crt" --cert "$config_dir/member.crt" --key "$config_dir/member.key" \
    "$@" "$api_url"
}

# Sets $contact to another member that answers, and $reply to its list of members.
find_contact() {
  for member in $members; do
    contact=${member#*=}
    if [ "$contact" != "$address" ] && etcd_api "$contact" members; then return 0; fi
  done
  return 1
}

# write_settings new|existing INITIAL_CLUSTER. Every value has passed a rule that admits no shell syntax.
write_settings() {
  put_text "$peer_url_file" 644 "$own_url"
  put_text "$etcd_settings" 640 "export ETCD_NAME=$node
export ETCD_DATA_DIR=$data_dir
export ETCD_ENABLE_V2=true
export ETCD_INITIAL_CLUSTER_STATE=$1
export ETCD_INITIAL_CLUSTER=$2
export ETCD_INITIAL_CLUSTER_TOKEN=contiv
export ETCD_LISTEN_CLIENT_URLS=http://127.0.0.1:$client_port,https://$address:$client_port
export ETCD_ADVERTISE_CLIENT_URLS=https://$address:$client_port
export ETCD_LISTEN_PEER_URLS=$own_url
export ETCD_INITIAL_ADVERTISE_PEER_URLS=$own_url
$(for side in ETCD ETCD_PEER; do
    echo "export ${side}_CLIENT_CERT_AUTH=true ${side}_TRUSTED_CA_FILE=$config_dir/ca.crt"
    echo "export ${side}_CERT_FILE=$config_dir/member.crt ${side}_KEY_FILE=$config_dir/member.key"
  done)"
}

planned_cluster() {
  for member in $members; do echo "${member%%=*}=$(peer_url_of "$member")"; done | paste -sd, -
}

# remove_members ADDRESS JQ_CONDITION: of those in $reply. etcd refuses for some seconds after any change.
remove_members() {
  for id in $(from_reply --arg own "$own_url" --arg planned "$(planned_cluster)," \
    '.members[] | .peerURLs[0] as $url | select('"$2"') | .id'); do
    within 60 etcd_api "$1" "members/$id" -X DELETE ||
      fail "etcd did not remove its member $id: $reply. Most members must be running for that. Start them, then retry."
  done
}

remove_leavers() { remove_members "$1" '$planned | contains("=" + $url + ",") | not'; }

# Adding a member raises the quorum, so it is done only once its pod is known to be waiting.
join_cluster() {
  rm -f "$etcd_settings" "$config_dir/waiting"
  within 120 test -f "$config_dir/waiting" ||
    fail "no contiv-etcd pod is waiting here, so etcd was left as it is." \
      "Join the node to Kubernetes with the control-plane role label, then retry."
  # The data of an earlier membership is of no use to etcd, but is not ours to delete.
  ! has_etcd_data || mv "$data_dir/member" "$data_dir/former-member.$(date +%s)"
  if [ "$standing" != invited ]; then
    remove_members "$contact" '$url == $own'
    within 60 etcd_api "$contact" members -H 'Content-Type: application/json' -d "{\"peerURLs\":[\"$own_url\"]}" ||
      fail "etcd did not take this member: $reply. All members must be running for that. Start them, then retry."
  fi
  etcd_api "$contact" members || fail "etcd on $contact stopped answering: $reply. Start it, then retry."
  write_settings existing "$(from_reply --arg own "$own_url" --arg node "$node" \
    '[.members[] | (if .peerURLs[0] == $own then $node else .id end) + "=" + .peerURLs[0]] | join(",")')"
  within 120 etcd_api "$address" 'keys/?quorum=true' || fail "etcd does not start: $reply. $(see_pod contiv-etcd)"
}

is_founder() { case "$founders " in *"=$address "*) ;; *) return 1 ;; esac }

if find_contact; then
  remove_leavers "$contact"
  etcd_api "$contact" members || fail "etcd on $contact stopped answering: $reply. Start it, then retry."
  standing=$(from_reply --arg own "$own_url" '[.members[] | select(.peerURLs[0] == $own)][0] |
    if . == null then "stranger" elif .name == "" then "invited" elif .clientURLs | length == 0 then "founder"
    else "member" end')
  if [ "$standing" = founder ] || { [ "$standing" = member ] && has_etcd_data; }; then
    write_settings new "$(planned_cluster)"
  else
    join_cluster
  fi
elif has_etcd_data || { [ "$founded" = false ] && is_founder; }; then
  # With data, etcd ignores the initial cluster.
  write_settings new "$(planned_cluster)"
  if etcd_api "$address" members; then remove_leavers "$address"; fi
elif [ "$founded" = false ]; then
  fail "no listed node has a running etcd for this one to join, and a new etcd would not know the pods' addresses." \
    "Keep an earlier control-plane node in nodes until this one has joined. If all are lost, destroy and start anew."
else
  fail "other nodes hold etcd's data, but none answers on port $client_port: $reply." \
    "Bring the cluster up with those nodes first, then add this one."
fi
