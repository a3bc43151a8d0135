# shellcheck shell=sh
# The third step, once every node has applied.
/usr/local/sbin/kubenet verify
