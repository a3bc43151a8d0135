# shellcheck shell=sh

# read_kept PATH: prints a key, a certificate or a password, and nothing if there is no such file. Call it as
# `text=$(read_kept PATH) || exit`: to go on after a failed read would replace what may be the only copy.
read_kept() {
  [ -e "$1" ] || [ -L "$1" ] || return 0
  { read_error=$(cat "$1" 2>&1 >&3); } 3>&1 ||
    fail "cannot read $1 (${read_error##*: }), so it is left as it is. Mend that, then retry."
}
