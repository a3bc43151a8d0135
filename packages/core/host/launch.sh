# shellcheck shell=sh disable=SC2154
# Runs the rest of stdin as root, for at most $limit seconds. The lines are joined into one, hence the semicolons.
[ "$(id -u)" = 0 ] || { set -- sudo -n; "$@" true || {
  echo "$(uname -n): log in as root, or allow $(id -un) sudo with no password."; exit 1; }; } >&2;
"$@" timeout -k 5 "$limit" sh -s; s=$?;
[ $s != 124 ] || echo "$(uname -n): stopped after $limit s. See what hangs there, then retry." >&2;
exit $s
