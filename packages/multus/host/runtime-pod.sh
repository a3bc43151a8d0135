# shellcheck shell=sh disable=SC2154
# The first step's question to the runtime, for a node that has no login. A pod runs it with the node's own sh and files.
# Follows obstacles.sh.
ask_runtime
[ -n "$runtime" ] || fail "neither containerd nor CRI-O was found to serve its kubelet"
found=$(obstacles) || exit
[ -n "$found" ] || exit 0
printf '%s\n' "$found"
exit "$refusal"
