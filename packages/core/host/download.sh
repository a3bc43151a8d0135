# shellcheck shell=sh disable=SC2154
# Downloads that count only once their checksum matches. Follows packages.sh.

# The machine's architecture, as Go's release files name it.
release_arch() {
  case $(uname -m) in
  x86_64) echo amd64 ;;
  aarch64) echo arm64 ;;
  *) uname -m ;;
  esac
}

need_curl() { have curl || install_packages curl "curl ca-certificates" "curl ca-certificates"; }

# has_sha256 PATH SHA256
has_sha256() { [ -f "$1" ] && [ "$(sha256sum <"$1")" = "$2  -" ]; }

# fetch URL PATH: leaves no file if it fails.
fetch() {
  need_curl
  mkdir -p "${2%/*}"
  fetch_log=$(curl --fail --silent --show-error --location --globoff --connect-timeout 15 --retry 3 \
    --speed-limit 1024 --speed-time 60 --output "$2" --url "$1" 2>&1) && return
  rm -f "$2"
  fail "cannot download $1 (${fetch_log##*curl: }). Let this host reach it, or give the URL of a mirror."
}

# download URL SHA256 PATH MODE: dials only if PATH differs, and keeps the old file until the new one is proven.
download() {
  has_sha256 "$3" "$2" && return
  download_part="${3%/*}/.${3##*/}.new"
  fetch "$1" "$download_part"
  if ! has_sha256 "$download_part" "$2"; then
    download_sum=$(sha256sum <"$download_part")
    rm -f "$download_part"
    fail "$1 has the SHA-256 ${download_sum%% *}, not $2. Nothing was installed. Check the URL and the checksum."
  fi
  chmod "$4" "$download_part"
  mv -f "$download_part" "$3"
}
