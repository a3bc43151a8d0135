# shellcheck shell=sh disable=SC2154
# Pulumi also deletes a resource that it has replaced, or that has moved in the code, after it has created the new one.
# So each of these Commands holds a claim on the machine, and only the last one to go resets it.
mkdir -p "$claims"
set -- "$1" "$claims"/*
case $1 in
create) mktemp "$claims/XXXXXX" >/dev/null ;;
update) [ -e "$2" ] || mktemp "$claims/XXXXXX" >/dev/null ;;
delete)
  if [ $# -gt 2 ]; then exec rm "$2"; fi
  # After a rename the mark has the new name, and the machine is left alone.
  if [ -f "$owner" ] && [ "$(cat "$owner")" = "$cluster_id $node" ]; then kubeadm reset --force; fi
  rm -rf "$claims" "$awaits_init"
  rmdir --ignore-fail-on-non-empty "${claims%/*}"
  ;;
esac
