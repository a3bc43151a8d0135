# shellcheck shell=sh disable=SC2154,SC2016
# Puts the global settings of $body in force. A restart makes netmaster report its flags and defaults, while the earlier
# settings stay in force, and it acts only on what differs from its report. So the report is corrected first.

# add_stored ETCD_KEY JQ_FILTER: to $in_force.
add_stored() {
  if request "http://127.0.0.1:$client_port/v2/keys/contiv.io/$1"; then
    in_force=$(from_reply --argjson known "$in_force" '$known + (.node.value | fromjson | '"$2"')')
  elif [ "$status" != 404 ]; then
    fail "etcd did not answer for the global settings: $reply. $(see_pod contiv-etcd)"
  fi
}

wait_for_netmaster
find_object "$kind" "$key"
in_force=${found:-$body}
add_stored master/config/global \
  '{networkInfraType: .["nw-infra-type"], fwdMode: .["fwd-mode"], arpMode: .["arp-mode"], pvtSubnet: .["pvt-subnet"]}'
add_stored state/global/global '{vlans: .auto.VLANs, vxlans: .auto.VXLANs}'

# While networks exist, netmaster refuses to be told even the private subnet that is in force.
left_as_reported=$(jq -cn --argjson body "$body" --argjson in_force "$in_force" --argjson reported "${found:-$body}" \
  'if $body.pvtSubnet == $in_force.pvtSubnet then $reported | {pvtSubnet} else {} end')

for settings in "$in_force" "$body"; do
  settings=$(printf '%s' "$settings" | jq -c --argjson left "$left_as_reported" '. + $left')
  find_object "$kind" "$key"
  matches "${found:-null}" "$settings" || post "$kind" "$key" "$settings" ||
    fail "netmaster refused the global settings: $reply. In force are $in_force." \
      "Put the setting back, or destroy with etcd.deleteData and start anew."
done
