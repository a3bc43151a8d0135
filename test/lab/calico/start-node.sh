#!/bin/sh
# The first process of the lab's calico/node image: sets the node up, and then keeps its daemons running.
set -eu
calico-node -startup
calico-node -allocate-tunnel-addrs -allocate-tunnel-addrs-run-once

# Felix has names of its own for these.
export FELIX_FELIXHOSTNAME="$NODENAME" FELIX_DATASTORETYPE="$DATASTORE_TYPE" FELIX_ETCDENDPOINTS="${ETCD_ENDPOINTS-}"
export FELIX_ETCDCAFILE="${ETCD_CA_CERT_FILE-}" FELIX_ETCDCERTFILE="${ETCD_CERT_FILE-}" FELIX_ETCDKEYFILE="${ETCD_KEY_FILE-}"

# Felix's search for old eBPF programs needs libbpf, which a build without cgo lacks.
export FELIX_DebugSkipCTLBCleanup=true FELIX_LOGSEVERITYSYS=none

# Felix ends whenever its settings change.
keep() { while :; do "$@" || sleep 1; done & }

keep calico-node -felix
keep calico-node -node-services
if [ "$CALICO_NETWORKING_BACKEND" = bird ]; then
  keep calico-node -confd
  for daemon in bird bird6; do
    keep "$daemon" -R -d -s "/var/run/calico/$daemon.ctl" -c "/etc/calico/confd/config/$daemon.cfg"
  done
fi
wait
