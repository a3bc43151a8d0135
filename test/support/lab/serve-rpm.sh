#!/bin/sh
# Runs on a Debian 13 host: moves files into a signed RPM, and makes that dnf's only source.
# Usage: serve-rpm.sh PACKAGE FILE...
set -eu

name=$1
shift
mkdir -p /srv/rpms /etc/yum.repos.d
cd /srv/rpms
{
  printf '%s\n' "Name: $name" 'Version: 1' 'Release: 1' "Summary: $name" 'License: none' 'AutoReqProv: no' '%description'
  printf '%s\n' '%install' "cp --parents $* %{buildroot}" '%files' "$@"
} >"$name.spec"
rpmbuild --quiet -bb --define "_rpmdir $PWD" --define '__os_install_post %nil' --define '_build_id_links none' "$name.spec"
rm "$@"

lab-signing-key >key.asc
rpmsign --addsign --define '_gpg_name lab' ./*/"$name"-*.rpm
createrepo_c --quiet .
printf '%s\n' '[lab]' name=lab "baseurl=file://$PWD" gpgcheck=1 "gpgkey=file://$PWD/key.asc" >/etc/yum.repos.d/lab.repo
