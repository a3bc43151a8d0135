# shellcheck shell=sh disable=SC2154
# Follows datastore.sh for an object in a $namespace, and makes its commands look there.

ctl() { try_ctl "$@" --namespace="$namespace" || ctl_failed "$1"; }

exists() {
  try_ctl get "$kind" "$name" --namespace="$namespace" --output=json && return
  answer_has 'does not exist' || ctl_failed get
  return 1
}
