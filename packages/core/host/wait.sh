# shellcheck shell=sh

# within SECONDS COMMAND...: true as soon as the command is.
within() {
  give_up_at=$(($(date +%s) + $1))
  shift
  until "$@"; do
    [ "$(date +%s)" -lt "$give_up_at" ] || return 1
    sleep 1
  done
}
