# shellcheck shell=sh disable=SC2154
# Precedes every host script. $node is the node's name; $owner names the stack, the component and the node.
export LC_ALL=C PATH="/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin:/opt/bin:$PATH"
umask 022

# fail CAUSE_AND_CURE
fail() {
  printf '%s: %s\n' "$node" "$*" >&2
  exit 1
}

have() { command -v "$1" >/dev/null 2>&1; }

# cannot_write PATH ERROR_OF_THE_COMMAND
cannot_write() {
  case $2 in *"No space"* | *quota*) cure="Free some space there" ;; *) cure="Mend that" ;; esac
  fail "cannot write $1 (${2##*: }). $cure, then retry."
}

# is_writable FOLDER, which need not be there yet.
is_writable() { if [ -e "${1:-/}" ]; then [ -w "${1:-/}" ]; else is_writable "${1%/*}"; fi; }

# write_by_rename PATH MODE < CONTENT: no reader sees half a file, and a full disk keeps the old one.
write_by_rename() (
  draft=${1%/*}/.${1##*/}.new
  error=$({ mkdir -p "${1%/*}" && umask 077 && cat >"$draft" && chmod "$2" "$draft" && mv -f "$draft" "$1"; } 2>&1) && exit
  rm -f "$draft" 2>/dev/null || :
  cannot_write "$1" "$error"
)

# put PATH MODE < CONTENT
put() { write_by_rename "$@" || exit; }

# holds PATH TEXT: whether the file already has that text.
holds() { [ -f "$1" ] && [ "$(cat "$1")" = "$2" ]; }

# put_text PATH MODE TEXT: leaves a file that is right untouched.
put_text() { holds "$1" "$3" || printf '%s\n' "$3" | write_by_rename "$1" "$2"; }
