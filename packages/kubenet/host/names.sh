# shellcheck shell=sh disable=SC2034,SC2154
# What the host program and the steps agree on. Follows core's programs.sh.
state=/var/lib/kubenet
run=/run/kubenet
units=/etc/systemd/system
program_in_usr=/usr/local/sbin/kubenet
program_in_opt=$spare_programs/kubenet
if [ -f "$program_in_opt" ]; then program=$program_in_opt; else program=$program_in_usr; fi
tunnel=kube-wg0
key_file=$state/$tunnel.privatekey
view=$state/view
owner_mark=$state/owner
# Names the folder where the runtime reads CNI files, if that needs a copy of ours.
runtime_folder=$state/runtime-folder
# A new configuration moves through these three folders. program/rollout.sh describes them.
staged=$state/staged
trial=$state/trial
confirmed=$state/confirmed
role_unit=$units/kubenet-interfaces.service
role_backup=$state/ansible-role
role_cni_file=/etc/cni/net.d/k8s.json
flannel_backup=$state/flannel
# "SUBNET GATEWAY" for each node that flannel has and the mesh lacks.
flannel_only=$run/flannel-only
# What is ours carries a mark, so that no list of past changes is needed to undo them.
route_mark=107
address_mark=5182
nl='
'
