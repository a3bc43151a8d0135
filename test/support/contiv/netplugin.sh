#!/bin/sh
# STAND-IN for the entry point of Contiv's netplugin image. It moves no packet: as netplugin, it registers through
# the node's etcd and listens, as the real one does.
set -eu
grep -q K8S_API_SERVER /var/contiv/config/contiv.json
trap exit TERM
if [ "$CONTIV_ROLE" = netplugin ]; then
  until timeout 5 wget -qO- --post-data "value={\"Hostname\":\"$CONTIV_NETPLUGIN_HOST\"}" \
    "$CONTIV_NETPLUGIN_ETCD_ENDPOINTS/v2/keys/contiv.io/service/netplugin"; do
    sleep 1
  done
  httpd -p 9090
fi
sleep infinity &
wait
