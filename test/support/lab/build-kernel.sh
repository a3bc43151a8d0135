#!/bin/sh
# Makes FOLDER/vmlinuz, Debian's cloud kernel, and FOLDER/layer, which adds its modules to the host image.
# Usage: build-kernel.sh FOLDER SOURCES...
set -eu

folder=$1
shift
mmdebstrap --quiet --variant=extract --include=linux-image-cloud-amd64 bookworm "$folder/packages" "$@"

mkdir -p "$folder/layer/usr/lib"
mv "$folder"/packages/boot/vmlinuz-* "$folder/vmlinuz"
mv "$folder/packages/lib/modules" "$folder/layer/usr/lib/modules"
rm -rf "$folder/packages"
depmod --basedir "$folder/layer/usr" "$(ls "$folder/layer/usr/lib/modules")"
