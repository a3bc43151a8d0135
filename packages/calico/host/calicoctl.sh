# shellcheck shell=sh disable=SC2154
# The wrapper on each host: calicoctl, connected to this cluster's datastore. Its settings are put above it.
if [ -n "$etcd_endpoints" ]; then
  export DATASTORE_TYPE=etcdv3 ETCD_ENDPOINTS="$etcd_endpoints"
  [ -z "$cert_dir" ] ||
    export ETCD_CA_CERT_FILE="$cert_dir/ca_cert.crt" ETCD_CERT_FILE="$cert_dir/cert.crt" ETCD_KEY_FILE="$cert_dir/key.pem"
else
  kubeconfig=/etc/kubernetes/admin.conf
  [ -r "$kubeconfig" ] || kubeconfig=$cni_dir/calico-kubeconfig
  export DATASTORE_TYPE=kubernetes KUBECONFIG="${KUBECONFIG:-$kubeconfig}"
fi
# During an upgrade, hosts have the new calicoctl before the cluster has the new version.
exec "$bin_dir/calicoctl" --allow-version-mismatch "$@"
