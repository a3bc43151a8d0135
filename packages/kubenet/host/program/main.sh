# shellcheck shell=sh disable=SC2154,SC2034
# The host program. The files of this folder are joined into it, this one last.
set -u
node=kubenet

case "$*" in
sync | await-relays | verify | trace | remove | "remove --keep-pods" | status | "status --json" | "status --prometheus") ;;
*)
  echo "usage: kubenet status [--json | --prometheus]   each peer's path and traffic; fails when unhealthy
       kubenet verify                          probe every peer from the pod network
       kubenet trace                           for 30 s, watch for a rule that drops a probe's packets
       kubenet sync                            repair what differs from $view
       kubenet await-relays                    move peers back from their standby relays; sync starts it
       kubenet remove [--keep-pods]            take this host out of the mesh" >&2
  exit 2
  ;;
esac
# The first test spares the timer a process.
[ -w "$view" ] || [ "$(id -u)" = 0 ] || fail "run this as root."
case $1 in status | trace | await-relays) ;; *) lock ;; esac
if [ "$1" = sync ] && [ -d "$trial" ] && ! lease_is_live; then
  settle_rollout
  exit
fi
[ -f "$view" ] || fail "this host is in no mesh: $view is missing. Give its node a new instanceId, and run \`pulumi up\`."
load_view

case $1 in
sync) sync_host ;;
await-relays) await_relays ;;
remove)
  systemctl stop kubenet.timer kubenet.service 2>/dev/null
  remove_host "${2-}"
  ;;
status) show_status "${2:-text}" ;;
verify) verify_host && verify_inbound ;;
trace) name_dropping_rules 30 ;;
esac
