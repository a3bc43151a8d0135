# shellcheck shell=sh disable=SC2154
# Drains and deletes the Nodes that join.sh has labelled, and that are no longer listed under that address.
date +%s.%N
if ! has_cluster; then
  # Only a new stack may find no cluster. Later it means a wrong or wiped machine, which the mesh must not follow.
  if [ "$1" = create ]; then mkdir -p "${awaits_init%/*}" && touch "$awaits_init"; fi
  [ -f "$awaits_init" ] || fail_for_lost_cluster
  exit 0
fi
exec >&2

joined=$(admin get nodes --selector="$label" --output=go-template="{{range .items}}{{.metadata.name}}=\
{{index .metadata.labels \"$label\"}} {{end}}")
leaving='' cordoned=''
for entry in $joined; do
  echo "$listed" | grep -qFx "$entry" || leaving="$leaving ${entry%=*}"
done

# All are cordoned first, so that no pod moves from one to the next. A failure takes that back.
trap 'for name in $cordoned; do admin uncordon "$name"; done' EXIT
for name in $leaving; do
  [ "$(admin get node "$name" --output='jsonpath={.spec.unschedulable}')" = true ] || cordoned="$cordoned $name"
  admin cordon "$name"
done
for name in $leaving; do
  # A dead machine never reports that its pods have ended.
  ready=$(admin get node "$name" --output='jsonpath={.status.conditions[?(@.type=="Ready")].status}')
  if [ "$ready" = Unknown ]; then patience=1; else patience=0; fi
  admin drain "$name" --ignore-daemonsets --delete-emptydir-data --timeout="$timeout" \
    --skip-wait-for-delete-timeout="$patience" ||
    fail "$name could not be drained, so it keeps its Node and its network. Mend the cause above, and run up again."
done
trap - EXIT
for name in $leaving; do admin delete node "$name"; done
