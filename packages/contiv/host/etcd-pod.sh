# shellcheck shell=sh disable=SC2154,SC1091
# Starts a member in its pod. The marker tells the host's step that a new member would start at once.
[ -f "$CONFIG_DIR/contiv-etcd.env" ] || echo "Waiting for settings. List this node with controlPlane: true, and run pulumi up."
trap exit TERM
until [ -f "$CONFIG_DIR/contiv-etcd.env" ]; do
  : >"$CONFIG_DIR/waiting"
  sleep 1
done
rm -f "$CONFIG_DIR/waiting"
. "$CONFIG_DIR/contiv-etcd.env"
exec etcd
