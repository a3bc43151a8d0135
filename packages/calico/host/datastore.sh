# shellcheck shell=sh disable=SC2154
# Reads and writes Calico's objects in etcd.

# try_ctl ARGUMENT...: leaves calicoctl's output in $answer. Only a busy or absent etcd is worth another attempt.
try_ctl() {
  [ -x "$bin_dir/calicoctl" ] || fail "$bin_dir/calicoctl is missing. Put it there, or set calicoctl.download to true."
  for pause in 1 2 4 0; do
    answer=$(printf '%s\n' "${manifest-}" | timeout 30 "$bin_dir/calicoctl.sh" "$@" 2>&1) && return
    case $answer in '' | *conflict* | *deadline* | *unavailable* | *refused*) sleep "$pause" ;; *) break ;; esac
  done
  return 1
}

ctl_failed() { fail "calicoctl could not $1 the $kind $name: ${answer:-etcd did not answer}"; }

ctl() { try_ctl "$@" || ctl_failed "$1"; }

# Whether the $kind $name exists. It is then in $answer.
exists() {
  try_ctl get "$kind" "$name" --output=json && return
  case $answer in *'does not exist'*) return 1 ;; esac
  ctl_failed get
}

answer_has() { case $answer in *"$1"*) ;; *) return 1 ;; esac }
