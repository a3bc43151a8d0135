# shellcheck shell=sh disable=SC2154
# To Pulumi a rename is a create and then a delete. By now the mark has the new name, and the machine is left alone.
if [ -f "$owner" ] && [ "$(cat "$owner")" = "$node" ]; then kubeadm reset --force; fi
