# shellcheck shell=sh disable=SC2034
# What the host program and the steps agree on.
state=/var/lib/kubenet
run=/run/kubenet
units=/etc/systemd/system
program=/usr/local/sbin/kubenet
tunnel=kube-wg0
key_file=$state/$tunnel.privatekey
view=$state/view
owner_mark=$state/owner
role_unit=$units/kubenet-interfaces.service
role_backup=$state/ansible-role
# What is ours carries a mark, so that no list of past changes is needed to undo them.
route_mark=107
address_mark=5182
nl='
'
