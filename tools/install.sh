#!/bin/sh
# Installs the npm packages if they are missing or older than the lock file. It runs before any of them can.
set -eu
cd "$(dirname "$0")/.."

# A link means that another checkout owns the packages.
[ ! -L node_modules ] || exit 0

stamp=node_modules/.podnet-lock-checksum
wanted=$(cksum <package-lock.json)
[ "$(cat "$stamp" 2>/dev/null)" != "$wanted" ] || exit 0

# After the user's own `npm ci` or `npm install`, all is in place already.
if ! npm ls --all --omit=optional >/dev/null 2>&1 || [ -n "$(find package-lock.json -newer node_modules/.package-lock.json 2>&1)" ]; then
  echo "Installing npm packages ..." >&2
  # The providers' install scripts would try to download plugins, which is the toolchain's job.
  npm ci --ignore-scripts --include=dev --no-audit --no-fund >&2
fi
echo "$wanted" >"$stamp"
