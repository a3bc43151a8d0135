# shellcheck shell=sh
# The third step, once every node has applied.
PATH=/opt/bin:/usr/local/sbin:$PATH kubenet verify
