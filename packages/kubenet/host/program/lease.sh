# shellcheck shell=sh disable=SC2154
# One rollout at a time holds a host. The lease says which, as "ID UPTIME", and when it was last heard from.
#
# A rollout may act for 25 s after that, and the host acts by itself after 40 s. A rollout confirms only after it has
# renewed every lease within 10 s. So no host can accept a confirm once another has given up waiting.
lease=$run/lease

read_uptime() { read -r uptime _ </proc/uptime && uptime=${uptime%.*}; }

# lease_renewed_within SECONDS
lease_renewed_within() {
  [ -f "$lease" ] && read -r holder renewed <"$lease" && read_uptime && [ $((uptime - renewed)) -le "$1" ]
}

lease_is_live() { lease_renewed_within 40; }
holds_lease() { lease_renewed_within 25 && [ "$holder" = "$rollout_id" ]; }
need_lease() { holds_lease || fail "this host has not heard from the rollout for too long, and takes no more orders from it."; }

# Written in place: a reader that found the file empty would take the rollout for dead.
renew_lease() { holds_lease && echo "$rollout_id $uptime" 1<>"$lease"; }

# Waits for another rollout to end, and settles one that has died. Returns with the lock held.
take_lease() {
  waits=0
  while lock && { lease_is_live || [ -d "$trial" ]; }; do
    [ $((waits += 1)) -le 60 ] || fail "another \`up\` is changing this host. Let it end, then retry."
    lease_is_live || (set +e && settle_rollout) >/dev/null || :
    unlock
    sleep 1
  done
  read_uptime
  echo "$rollout_id $uptime" >"$lease"
}

drop_lease() { ! grep -qs "^$rollout_id " "$lease" || rm -f "$lease"; }
