#!/bin/sh
# Removes a lab's processes, namespaces, cgroups, mounts and files. All of them carry the lab's id in their name.
# Usage: teardown.sh FOLDER
set -u

folder=$1
id=${folder##*/}
case $id in
  podnet-*-*) ;;
  *) echo "$folder is not a lab's folder" >&2 && exit 2 ;;
esac

cgroups() {
  [ -e "$folder/cgroups" ] || return 0
  while read -r parent; do
    for cgroup in "$parent/$id"-*; do
      [ ! -d "$cgroup" ] || echo "$cgroup"
    done
  done <"$folder/cgroups"
}

namespaces() {
  for namespace in "/run/netns/$id" "/run/netns/$id"-*; do
    [ ! -e "$namespace" ] || echo "$namespace"
  done
}

processes() {
  cgroups | xargs -r sh -c 'find "$@" -name cgroup.procs -exec cat {} +' sh
  inodes=$(namespaces | xargs -r stat -c 'net:[%i] ')
  [ -z "$inodes" ] ||
    find /proc/[0-9]*/ns/net -maxdepth 0 -printf '%l %p\n' | grep -F "$inodes" | cut -d/ -f3
}

for _ in $(seq 300); do
  pids=$(processes 2>/dev/null | sort -u | grep -v '^0$')
  [ -n "$pids" ] || break
  echo "$pids" | xargs kill -KILL 2>/dev/null
  sleep 0.1
done

namespaces | sed 's|.*/|netns delete |' | ip -force -batch -
for _ in $(seq 100); do
  cgroups | xargs -r sh -c 'find "$@" -depth -type d -delete' sh 2>/dev/null && break
  sleep 0.1
done
findmnt -rno TARGET | grep -F "$folder/" | sort -r | xargs -r umount --lazy
rm -rf --one-file-system /run/systemd/nspawn/propagate/"$id"-* "$folder"
