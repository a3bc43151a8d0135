# shellcheck shell=sh disable=SC2154
# Waits until calico-node has set this host's container runtime up, and checks that the runtime will choose Calico.
deadline=$(($(date +%s) + patience))
until [ -s "$cni_dir/calico-kubeconfig" ] && [ -s "$cni_dir/$cni_file" ]; do
  [ "$(date +%s)" -lt "$deadline" ] ||
    fail "calico-node wrote no calico-kubeconfig and $cni_file to $cni_dir in $patience s." \
      "Check that this host is that node, and read its pod's log: kubectl -n $namespace logs POD -c install-cni"
  sleep 1
done

# The runtime takes the first file by name. Multus goes first on purpose, and hands over.
for file in "$cni_dir"/*; do
  case ${file##*/} in
  "$cni_file" | *multus*) break ;;
  *.conf | *.conflist | *.json) fail "$file comes before $cni_file, so pods would not use Calico. Remove it, then retry." ;;
  esac
done
