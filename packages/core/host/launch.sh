# shellcheck shell=sh disable=SC2154,SC2086
# Runs the rest of stdin as root, for at most $limit seconds. The lines are joined into one, hence the semicolons.
# sudo.sh or sudo-password.sh comes first, and defines as_root, which feeds a command $verb and the script.
# sudo drops the environment, so the client's address and port and the server's go as arguments.
# The script starts by printing $opening, and $closing follows only if it passes. An error is shown without either.
printed=$(as_root timeout -k 5 "$limit" sh -s $SSH_CONNECTION); s=$?;
if [ $s = 0 ]; then printf '\n%s\n%s\n' "$printed" "$closing"; else printf %s "${printed#*"$opening"}"; fi;
[ $s != 124 ] || echo "$(uname -n): stopped after $limit s. See what hangs there, then retry." >&2;
exit $s
