#!/bin/sh
# Becomes the container of one host.
# Usage: boot.sh ROOT NAMESPACE HOSTNAME CGROUP...
set -eu

root=$1 namespace=$2 hostname=$3
shift 3

# Hosts that share a cgroup kill each other's services.
mkdir -p "$@"
for cgroup in "$@"; do
  if [ -e "$cgroup/cpuset.cpus" ] && [ -e "$cgroup/tasks" ]; then
    cat "$cgroup/../cpuset.cpus" >"$cgroup/cpuset.cpus"
    cat "$cgroup/../cpuset.mems" >"$cgroup/cpuset.mems"
  fi
  echo $$ >"$cgroup/cgroup.procs"
done

# containerd cannot keep its overlays on an overlay.
images=${root%/*}/containerd
mkdir -p "$images"

# A host may change the sysctls of its own network, and no others. The system calls are for runc.
export SYSTEMD_NSPAWN_API_VFS_WRITABLE=network SYSTEMD_NSPAWN_LOCK=0
exec systemd-nspawn --quiet --boot --directory="$root" --machine="$namespace" --hostname="$hostname" \
  --register=no --keep-unit --console=passive --resolv-conf=off --timezone=off --link-journal=no \
  --capability=all --system-call-filter='@keyring bpf' \
  --network-namespace-path="/run/netns/$namespace" --bind=/dev/net/tun --bind="$images:/var/lib/containerd"
