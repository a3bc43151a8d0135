#!/bin/sh
# Runs on a host: makes the named packages in /srv/debs, or all of them, apt's only source.
set -eu

digest() { sha256sum <"$1" | cut -d' ' -f1; }

cd /srv/debs
[ $# -gt 0 ] || set -- '*'
for name in "$@"; do
  # shellcheck disable=SC2231 # The name may be a pattern.
  for deb in ./${name}_*.deb; do
    dpkg-deb --field "$deb"
    printf 'Filename: %s\nSize: %s\nSHA256: %s\n\n' "$deb" "$(stat -c %s "$deb")" "$(digest "$deb")"
  done
done >Packages

lab-signing-key >key.asc
printf 'Date: %s\nSHA256:\n %s %s Packages\n' "$(date -Ru)" "$(digest Packages)" "$(stat -c %s Packages)" |
  gpg --batch --clearsign >InRelease
echo 'deb [signed-by=/srv/debs/key.asc] file:/srv/debs ./' >/etc/apt/sources.list
