# shellcheck shell=sh disable=SC2154
# Waits until this node could take a pod.

keys=http://127.0.0.1:$client_port/v2/keys
cni_file=$cni_dir/1-contiv.conf

# Each entry's value is JSON inside JSON, and expires ten seconds after its netplugin stops.
is_registered() {
  request "$keys/contiv.io/service/netplugin" || return
  case $reply in *"\\\"Hostname\\\":\\\"$node\\\""*) ;; *) return 1 ;; esac
}

has_cni_plugin() { [ -x "$cni_bin_dir/contivk8s" ] && [ -f "$cni_file" ]; }

within 90 request "$keys/?quorum=true" ||
  fail "etcd does not answer on this node: $reply. Is it a Node of the cluster, with the role label that" \
    "controlPlane implies? $(see_pod "contiv-etcd or contiv-etcd-proxy")"
within 90 has_cni_plugin || fail "the CNI plugin is not installed. $(see_pod contiv-netplugin)"
within 90 is_registered ||
  fail "no netplugin has registered as $node, which must be this Node's name. $(see_pod contiv-netplugin)"

earlier=$(earlier_cni_configs "$cni_file" | head -n 1)
[ -z "$earlier" ] || fail "$earlier sorts first, so pods would not use Contiv. Remove it, then retry."
