#!/bin/sh
# Runs on a host at every boot, and makes a container look enough like a machine for containerd and the kubelet.
set -eu

# The host sees only its own part of each hierarchy.
findmnt -rno TARGET -t cgroup,cgroup2 | while read -r hierarchy; do
  mount -o remount,bind,rw "$hierarchy"
done
mount --make-rshared /
ln -sf /dev/null /dev/kmsg

# The kubelet wants these machine-wide settings. It gets to see them, and the machine keeps its own.
for setting in vm/overcommit_memory=1 vm/panic_on_oom=0 kernel/panic=10 kernel/panic_on_oops=1; do
  file=$(mktemp /run/sysctl.XXXXXX)
  echo "${setting#*=}" >"$file"
  mount --bind "$file" "/proc/sys/${setting%=*}"
done
