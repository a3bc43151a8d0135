#!/bin/sh
# Builds the root file system that the lab's hosts of one Debian release share.
# Usage: build-image.sh FOLDER SUITE SOURCES...
set -eu

packages="systemd systemd-sysv dbus openssh-server sudo procps kmod python3 curl ca-certificates openssl
  udev iproute2 wireguard-tools wireguard-go nftables iptables ipset conntrack iputils-ping iperf3 socat
  containernetworking-plugins busybox-static containerd runc ufw network-manager gpg gpg-agent"
bookworm_packages=firewalld
# What other distributions bring along. cloud-init conflicts with firewalld.
trixie_packages="sudo-rs gawk cloud-init needrestart apparmor dnf rpm createrepo-c"
reinstallable="wireguard-tools wireguard-go containernetworking-plugins iputils-ping iptables"

customize() {
  root=$1 suite=$2
  chroot "$root" useradd --create-home --shell /bin/bash admin
  chroot "$root" useradd --create-home --shell /bin/bash guest
  printf 'admin:lab-password\nguest:lab-password\n' | chroot "$root" chpasswd --crypt-method SHA256 --sha-rounds 1000
  echo 'admin ALL=(ALL) NOPASSWD: ALL' >"$root/etc/sudoers.d/admin"
  rm -f "$root"/etc/ssh/ssh_host_*
  systemctl --root "$root" --quiet disable ufw containerd NetworkManager NetworkManager-wait-online
  systemctl --root "$root" --quiet disable iperf3 || true
  if [ "$suite" = bookworm ]; then
    systemctl --root "$root" --quiet disable firewalld
  else
    # A container would load the profiles into the kernel that it shares.
    systemctl --root "$root" --quiet disable apparmor
    # With any other data source, cloud-init would look for a metadata server.
    printf 'datasource_list: [NoCloud, None]\nnetwork: {config: disabled}\n' >"$root/etc/cloud/cloud.cfg.d/99-lab.cfg"
    : >"$root/etc/cloud/cloud-init.disabled"
  fi

  mkdir -p "$root/srv/debs"
  chroot "$root" sh -c "cd /srv/debs && apt-get -qq -o APT::Sandbox::User=root download $reinstallable"
}

if [ "$1" = --customize ]; then
  customize "$2" "$3"
  exit
fi

folder=$1 suite=$2
shift 2
if [ "$suite" = bookworm ]; then packages="$packages $bookworm_packages"; else packages="$packages $trixie_packages"; fi
LAB_BUILD_SCRIPT=$0
export LAB_BUILD_SCRIPT
# shellcheck disable=SC2016 # mmdebstrap expands the hook.
mmdebstrap --quiet --variant=minbase --include="$(echo "$packages" | xargs)" \
  --dpkgopt=force-unsafe-io --dpkgopt='path-exclude=/usr/share/locale/*' --dpkgopt='path-exclude=/usr/share/doc/*' \
  --customize-hook='sh "$LAB_BUILD_SCRIPT" --customize "$1" '"$suite" "$suite" "$folder" "$@"
