# shellcheck shell=sh disable=SC2154
# Precedes every host script. $node is the node's name; $owner names the stack, the component and the node.
export LC_ALL=C PATH="/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin:$PATH"
umask 022

# fail CAUSE_AND_CURE
fail() {
  printf '%s: %s\n' "$node" "$*" >&2
  exit 1
}

have() { command -v "$1" >/dev/null 2>&1; }

# put PATH MODE < CONTENT: writes by rename, so that no reader sees half a file and a full disk keeps the old one.
put() {
  [ -d "${1%/*}" ] || mkdir -p "${1%/*}"
  set -- "$1" "$2" "${1%/*}/.${1##*/}.new"
  if ! (umask 077 && cat >"$3" && chmod "$2" "$3" && mv -f "$3" "$1"); then
    rm -f "$3"
    fail "cannot write $1. Free some space there, then retry."
  fi
}

# holds PATH TEXT: whether the file already has that text.
holds() { [ -f "$1" ] && [ "$(cat "$1")" = "$2" ]; }

# put_text PATH MODE TEXT: leaves a file that is right untouched.
put_text() { holds "$1" "$3" || printf '%s\n' "$3" | put "$1" "$2"; }

# A rename in Pulumi is a create and then a delete on the same host. The step that does the work calls
# `claim MARKER`, and a cleanup goes ahead only if it still `owns MARKER`.
claim() { put_text "$1" 644 "$owner"; }
owns() { holds "$1" "$owner"; }
