#!/bin/sh
# Runs on a host: makes the named packages in /srv/debs, or all of them, apt's only source.
set -eu

cd /srv/debs
[ $# -gt 0 ] || set -- '*'
for name in "$@"; do
  # shellcheck disable=SC2231 # The name may be a pattern.
  for deb in ./${name}_*.deb; do
    dpkg-deb --field "$deb"
    printf 'Filename: %s\nSize: %s\nSHA256: %s\n\n' "$deb" "$(stat -c %s "$deb")" "$(sha256sum <"$deb" | cut -d' ' -f1)"
  done
done >Packages
echo 'deb [trusted=yes] file:/srv/debs ./' >/etc/apt/sources.list
