#!/bin/sh
# Builds the root file system that all lab hosts share.
# Usage: build-image.sh FOLDER SOURCES...
set -eu

packages="systemd systemd-sysv dbus openssh-server sudo procps kmod python3 curl ca-certificates openssl
  iproute2 wireguard-tools wireguard-go nftables iptables ipset conntrack iputils-ping iperf3 socat
  containernetworking-plugins busybox-static containerd runc ufw firewalld network-manager"
reinstallable="wireguard-tools wireguard-go containernetworking-plugins iputils-ping iptables"

customize() {
  root=$1
  chroot "$root" useradd --create-home --shell /bin/bash admin
  chroot "$root" useradd --create-home --shell /bin/bash guest
  printf 'admin:lab-password\nguest:lab-password\n' | chroot "$root" chpasswd --crypt-method SHA256 --sha-rounds 1000
  echo 'admin ALL=(ALL) NOPASSWD: ALL' >"$root/etc/sudoers.d/admin"
  rm -f "$root"/etc/ssh/ssh_host_*
  systemctl --root "$root" --quiet disable ufw firewalld containerd NetworkManager NetworkManager-wait-online
  systemctl --root "$root" --quiet disable iperf3 || true

  mkdir -p "$root/srv/debs"
  chroot "$root" sh -c "cd /srv/debs && apt-get -qq -o APT::Sandbox::User=root download $reinstallable"
}

if [ "$1" = --customize ]; then
  customize "$2"
  exit
fi

folder=$1
shift
LAB_BUILD_SCRIPT=$0
export LAB_BUILD_SCRIPT
# shellcheck disable=SC2016 # mmdebstrap expands the hook.
mmdebstrap --quiet --variant=minbase --include="$(echo "$packages" | xargs)" \
  --dpkgopt=force-unsafe-io --dpkgopt='path-exclude=/usr/share/locale/*' --dpkgopt='path-exclude=/usr/share/doc/*' \
  --customize-hook='sh "$LAB_BUILD_SCRIPT" --customize "$1"' bookworm "$folder" "$@"
