# shellcheck shell=sh disable=SC2154
# The daemon runs plugins in the node's root but looks for them in its own, where links to a package would dangle.
set -eu
for dir in $linked_dirs; do
  mkdir -p "${dir%/*}"
  [ -e "$dir" ] || ln -sfn "/hostroot$dir" "$dir"
done
printf '%s\n' "$settings" >/run/daemon-config.json
exec /usr/src/multus-cni/bin/multus-daemon --config /run/daemon-config.json
