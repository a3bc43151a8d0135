#!/bin/sh
# Writes the settings that a lab lays over the host image. They are kept apart so that a change needs no new image.
# Usage: build-layer.sh LAYER IMAGE PUBLIC_KEY_FILE
set -eu

layer=$1 image=$2 key=$3
umask 022

put() {
  mkdir -p "$layer${1%/*}"
  cat >"$layer$1"
}

for home in /root /home/admin /home/guest; do
  put "$home/.ssh/authorized_keys" <"$key"
  chown -R --reference="$image$home" "$layer$home"
done

# A host boots to journald, D-Bus and sshd, and then does nothing.
mkdir -p "$layer/etc/systemd/system" "$layer/etc/tmpfiles.d"
for unit in apt-daily.timer apt-daily-upgrade.timer dpkg-db-backup.timer e2scrub_all.timer e2scrub_reap.service \
  fstrim.timer systemd-tmpfiles-clean.timer getty.target console-getty.service systemd-logind.service \
  systemd-update-utmp.service systemd-update-utmp-runlevel.service systemd-user-sessions.service \
  systemd-firstboot.service systemd-sysusers.service systemd-journal-flush.service systemd-random-seed.service \
  systemd-pstore.service systemd-binfmt.service proc-sys-fs-binfmt_misc.automount dev-hugepages.mount \
  sys-fs-fuse-connections.mount sys-kernel-config.mount sys-kernel-debug.mount sys-kernel-tracing.mount; do
  ln -s /dev/null "$layer/etc/systemd/system/$unit"
done
ln -s /dev/null "$layer/etc/tmpfiles.d/systemd-nologin.conf"
printf '[Journal]\nStorage=volatile\nRuntimeMaxUse=32M\nReadKMsg=no\n' | put /etc/systemd/journald.conf.d/lab.conf

# pam_systemd would start a user manager for every login.
grep -v pam_systemd "$image/etc/pam.d/common-session" | put /etc/pam.d/common-session
echo 'HostKey /etc/ssh/ssh_host_ed25519_key' | put /etc/ssh/sshd_config.d/lab.conf

# There is no way out, so look-ups and downloads should fail at once.
echo 'nameserver 127.0.0.1' | put /etc/resolv.conf
for source in "$image"/etc/apt/sources.list "$image"/etc/apt/sources.list.d/*; do
  [ ! -e "$source" ] || put "${source#"$image"}" </dev/null
done
for program in lab-signing-key serve-debs serve-rpm; do
  install -D -m 755 "$(dirname "$0")/$program.sh" "$layer/usr/local/sbin/$program"
done
