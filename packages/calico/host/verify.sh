# shellcheck shell=sh disable=SC2154
# Waits until calico-node has set this host's container runtime up, and checks that the runtime will choose Calico.
is_set_up() { [ -s "$cni_dir/calico-kubeconfig" ] && [ -s "$cni_dir/$cni_file" ]; }
within "$patience" is_set_up ||
  fail "calico-node wrote no calico-kubeconfig and $cni_file to $cni_dir in $patience s." \
    "Check that this host is that node, and read its pod's log: kubectl -n $namespace logs POD -c install-cni"

earlier=$(earlier_cni_configs "$cni_dir/$cni_file" | head -n 1)
[ -z "$earlier" ] || fail "$earlier comes before $cni_file, so pods would not use Calico. Remove it, then retry."
