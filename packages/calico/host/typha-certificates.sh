# shellcheck shell=sh disable=SC2154
# Makes Typha's certificates once, and prints them. Follows certificates.sh, kept.sh and files.sh.
# The CA's key is not kept, so nothing else can ever be signed with it.
bundle=$state_dir/typha.pem
names="$server_name $client_name"
made=$(read_kept "$bundle") || exit
if [ "$(printf '%s\n' "$made" | sed -n 1p)" != "$names" ]; then
  enter_key_folder
  new_authority ca typha-ca
  new_key server ec
  issue server "$server_name" ca keyUsage=critical,digitalSignature extendedKeyUsage=serverAuth
  new_key client ec
  issue client "$client_name" ca keyUsage=critical,digitalSignature extendedKeyUsage=clientAuth
  echo "$names" >names
  cat names ca.crt server.crt server.key client.crt client.key >all
  put "$bundle" 600 <all
fi
cat "$bundle"
