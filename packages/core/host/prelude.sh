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

# write_by_rename PATH MODE COMMAND...: no reader sees half a file, and a full disk keeps the old one.
write_by_rename() (
  path=$1 mode=$2 draft=${1%/*}/.${1##*/}.new
  shift 2
  [ -d "${path%/*}" ] || mkdir -p "${path%/*}"
  umask 077
  "$@" >"$draft" && chmod "$mode" "$draft" && mv -f "$draft" "$path" && exit
  rm -f "$draft"
  fail "cannot write $path. Free some space there, then retry."
)

# put PATH MODE < CONTENT
put() { write_by_rename "$1" "$2" cat || exit; }

# holds PATH TEXT: whether the file already has that text.
holds() { [ -f "$1" ] && [ "$(cat "$1")" = "$2" ]; }

# put_text PATH MODE TEXT: leaves a file that is right untouched.
put_text() { holds "$1" "$3" || write_by_rename "$1" "$2" printf '%s\n' "$3"; }
