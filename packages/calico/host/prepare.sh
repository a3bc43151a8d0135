# shellcheck shell=sh disable=SC2154
# Gives a host what Calico needs outside its pods. Follows download.sh, owner.sh, files.sh and obstacles.sh.

# Felix would carry on unencrypted, and say so only in its log.
check_wireguard() {
  [ -d /sys/module/wireguard ] || modprobe wireguard 2>/dev/null ||
    fail "this kernel has no WireGuard. Boot one that has (Linux 5.6 or later), or set wireguard to false." \
      "Its module may be in $(modules_package)."
}

# NetworkManager would take over Calico's links and bring them down.
keep_network_manager_off() {
  have NetworkManager || [ -d /etc/NetworkManager ] || return 0
  links=
  for link in 'cali*' 'tunl*' vxlan.calico vxlan-v6.calico wireguard.cali wg-v6.cali; do
    links="${links:+$links;}interface-name:$link"
  done
  drop_in=$(printf '[keyfile]\nunmanaged-devices+=%s' "$links")
  ! holds "$network_manager_file" "$drop_in" || return 0
  note "$network_manager_file"
  put_text "$network_manager_file" 644 "$drop_in"
  reload_network_manager && return
  # Without the file, the next attempt reloads again.
  rm -f "$network_manager_file"
  fail "NetworkManager did not reload. See \`journalctl -u NetworkManager\` there, then retry."
}

install_calicoctl() {
  arch=$(release_arch)
  url=$(printf '%s\n' "$calicoctl_url" | sed "s/{arch}/$arch/g")
  if [ -n "$calicoctl_sums" ]; then
    sum=$(printf '%s\n' "$calicoctl_sums" | sed -n "s/^$arch //p")
    [ -n "$sum" ] || fail "calicoctl.sha256 has no checksum for $arch. Add it."
  else
    fetch "${url%/*}/SHA256SUMS" "$state_dir/sums"
    sum=$(tr -d '\r*' <"$state_dir/sums" | while read -r digest file || [ -n "$digest" ]; do
      [ "$file" != "${url##*/}" ] || echo "$digest"
    done)
    rm -f "$state_dir/sums"
    [ -n "$sum" ] || fail "${url%/*}/SHA256SUMS does not list ${url##*/}. Set calicoctl.sha256."
  fi
  note "$bin_dir/calicoctl"
  download "$url" "$sum" "$bin_dir/calicoctl" 755
}

# provide_certificate NAME PEM PATH: a hard link follows a renewal in place. Across file systems it has to be a copy.
provide_certificate() {
  target=$cert_dir/$1
  note "$target"
  if [ -n "$2" ]; then
    put_text "$target" 600 "$2"
    return
  fi
  [ -f "$3" ] || fail "$3 does not exist. Put etcd's certificate there, or correct etcd.files."
  [ -s "$3" ] || fail "$3 is empty. Put etcd's certificate there, or correct etcd.files."
  [ "$(stat -Lc %d:%i "$3")" != "$(stat -c %d:%i "$target" 2>/dev/null)" ] || return 0
  if ln -Lf "$3" "$target.new" 2>/dev/null; then mv -f "$target.new" "$target"; else put "$target" 600 <"$3"; fi
}

provide_certificates() {
  note "${cert_dir%/*}"
  note "$cert_dir"
  install -d -m 750 "$cert_dir"
  provide_certificate ca_cert.crt "$etcd_ca" "$etcd_ca_file"
  provide_certificate cert.crt "$etcd_cert" "$etcd_cert_file"
  provide_certificate key.pem "$etcd_key" "$etcd_key_file"
}

# Every host asks, as the CNI plugin runs on each. With authentication on, a healthy etcd answers 401.
wait_for_etcd() {
  need_curl
  set --
  [ -z "$cert_dir" ] || set -- --cacert "$cert_dir/ca_cert.crt" --cert "$cert_dir/cert.crt" --key "$cert_dir/key.pem"
  deadline=$(($(date +%s) + etcd_patience))
  while :; do
    answers=
    for endpoint in $(printf '%s\n' "$etcd_endpoints" | tr , ' '); do
      answer=$(curl --silent --show-error --globoff --noproxy '*' --max-time 5 --output /dev/null \
        --write-out 'HTTP %{http_code}' "$@" --url "$endpoint/health" 2>&1) || :
      case $answer in 'HTTP 200' | 'HTTP 401') return ;; esac
      answers=$(printf '%s\n  %s: %s' "$answers" "$endpoint" "$(printf '%s\n' "$answer" | head -n 1)")
    done
    [ "$(date +%s)" -lt "$deadline" ] ||
      fail "no etcd member is healthy after $etcd_patience s. Check etcd.endpoints and the certificates.$answers"
    sleep 1
  done
}

set -f
refuse_other_owner
refuse_move
refuse_obstacles
wrapper="#!/bin/sh
$wrapper_settings
$wrapper"
# A read-only folder will do while it has all that is asked for.
read_only=$(read_only_programs calicoctl.binDir "$bin_dir")
[ -z "$read_only" ] || holds "$bin_dir/calicoctl.sh" "$wrapper" || fail "$read_only"
[ "$wireguard" != true ] || check_wireguard
mkdir -p "$state_dir"
keep_network_manager_off
[ -z "$calicoctl_url" ] || install_calicoctl
[ -z "$cert_dir" ] || provide_certificates
note "$bin_dir/calicoctl.sh"
put_text "$bin_dir/calicoctl.sh" 755 "$wrapper"
[ -z "$etcd_endpoints" ] || wait_for_etcd
take_host
