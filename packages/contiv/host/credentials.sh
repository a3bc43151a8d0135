# shellcheck shell=sh disable=SC2154
# Installs a control-plane node's certificates. The authority's key is used in memory, and does not stay.
enter_key_folder
printf '%s\n' "$authority_certificate" >ca.crt

installed_authority=$(read_kept "$config_dir/ca.crt") || exit
read_kept "$config_dir/member.crt" >installed.crt
described=
[ ! -s installed.crt ] || described=$(openssl x509 -in installed.crt -noout -text 2>/dev/null) ||
  fail "OpenSSL cannot read $config_dir/member.crt, so it is left as it is. Remove it to get a new one, then retry."

if [ "$installed_authority" != "$authority_certificate" ] ||
  ! printf '%s\n' "$described" | grep -qx " *IP Address:$address *"; then
  printf '%s\n' "$authority_key" >ca.key
  new_key member ec
  issue member contiv-etcd-member ca "subjectAltName=IP:$address" extendedKeyUsage=serverAuth,clientAuth
  # Written last, this one vouches for the other two.
  rm -f "$config_dir/ca.crt"
  put "$config_dir/member.key" 600 <member.key
  put "$config_dir/member.crt" 644 <member.crt
  put "$config_dir/ca.crt" 644 <ca.crt
fi

if [ -n "$proxy_key" ]; then
  put_text "$proxy_key_file" 600 "$proxy_key"
  put_text "$proxy_certificate_file" 644 "$proxy_certificate"
  chmod 600 "$proxy_key_file"
else
  rm -f "$proxy_key_file" "$proxy_certificate_file"
fi
