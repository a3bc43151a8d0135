# shellcheck shell=sh disable=SC2154
# Prints the API proxy's certificate and key. A key that is here already stays: the proxy encrypts settings with it.
enter_key_folder
read_kept "$proxy_key_file" >proxy.key
if [ -s proxy.key ]; then
  openssl rsa -in proxy.key -passin pass: -noout 2>/dev/null ||
    fail "OpenSSL finds no plain RSA key in $proxy_key_file, so it is left as it is. Move it away to get a new one, then retry."
else
  new_key proxy rsa
fi
issue proxy contiv-api-proxy proxy "subjectAltName=$alt_names" extendedKeyUsage=serverAuth
cat proxy.crt proxy.key
