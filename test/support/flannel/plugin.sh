#!/bin/sh
# Stands in for flannel's CNI plugin 1.9, with the settings of flannel's own manifest. Like that, it calls the bridge
# plugin, keeps a note of each pod, and does nothing to end a pod of which it has none.
set -eu
note=/var/lib/cni/flannel/${CNI_CONTAINERID-}
PATH=${CNI_PATH-}:$PATH

# subnet GATEWAY/LENGTH
subnet() { echo "$1" | sed 's|\.1/|.0/|; s|::1/|::/|'; }

case $CNI_COMMAND in
VERSION) echo '{"cniVersion":"0.3.1","supportedVersions":["0.3.1"]}' ;;
ADD)
  # shellcheck source=/dev/null
  . /run/flannel/subnet.env
  ranges="[{\"subnet\":\"$(subnet "$FLANNEL_SUBNET")\"}]" routes="{\"dst\":\"$FLANNEL_NETWORK\"}"
  if [ -n "${FLANNEL_IPV6_SUBNET-}" ]; then
    ranges="$ranges,[{\"subnet\":\"$(subnet "$FLANNEL_IPV6_SUBNET")\"}]" routes="$routes,{\"dst\":\"$FLANNEL_IPV6_NETWORK\"}"
  fi
  mkdir -p "${note%/*}"
  cat >"$note" <<END
{"cniVersion":"0.3.1","name":"cbr0","type":"bridge","mtu":$FLANNEL_MTU,"ipMasq":false,"hairpinMode":true,
 "isGateway":true,"isDefaultGateway":true,"ipam":{"type":"host-local","ranges":[$ranges],"routes":[$routes]}}
END
  bridge <"$note"
  ;;
DEL) [ ! -f "$note" ] || { bridge <"$note" && rm "$note"; } ;;
esac
