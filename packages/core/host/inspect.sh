# shellcheck shell=sh disable=SC2154
# Helpers for the `on_inspect` of a component. Follows owner.sh.

fault() { echo "fault $*"; }

need_files() { for file; do [ -s "$file" ] || fault "$file is missing"; done; }

# A cleanup of format 1 has left no claim to look for.
need_claim() {
  $is_claimed || return 0
  [ -n "$(with_claims 'owner == our_owner')" ] || fault "$owner_mark does not name $owner: the host was wiped, rebuilt or taken over"
}

# need_first_cni_config PATH. Follows cni-configs.sh.
need_first_cni_config() {
  need_files "$1"
  earlier=$(earlier_cni_configs "$1" | head -n 1)
  [ -z "$earlier" ] || fault "$earlier sorts before ${1##*/}, so new pods use that network"
}
