# shellcheck shell=sh disable=SC2154
# calicoctl asks the BIRD of its own host, through the socket that calico-node shares with it.
on_sessions() { timeout 20 "$bin_dir/calicoctl" node status; }
