# shellcheck shell=sh disable=SC2154,SC2034
# /usr/local/sbin/kubenet. The files of this folder are joined into it, this one last.
set -u
node=kubenet

case "$*" in
sync | verify | remove | "remove --keep-pods" | status | "status --json" | "status --prometheus") ;;
*)
  echo "usage: kubenet status [--json | --prometheus]   each peer's path and traffic; fails when unhealthy
       kubenet verify                          probe every peer from the pod network
       kubenet sync                            repair what differs from $view
       kubenet remove [--keep-pods]            take this host out of the mesh" >&2
  exit 2
  ;;
esac
# The first test spares the timer a process.
[ -w "$view" ] || [ "$(id -u)" = 0 ] || fail "run this as root."
[ "$1" = status ] || lock
[ -f "$view" ] || fail "this host is in no mesh: $view is missing. Give its node a new instanceId, and run \`pulumi up\`."
load_view

case $1 in
sync) sync_host ;;
remove) remove_host "${2-}" ;;
status) show_status "${2:-text}" ;;
verify)
  # When this host applied, its zone peers may not have had their addresses yet.
  watch_zones >/dev/null
  [ -z "$fallen" ] || echo "The zone link is down, and traffic has fallen back, for: $fallen"
  sync_routes >/dev/null
  sync_probe >/dev/null
  settle_sessions
  exec 9>&-
  verify_pings && verify_udp && doubt_endpoints
  ;;
esac
