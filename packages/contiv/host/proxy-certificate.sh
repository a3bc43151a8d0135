# shellcheck shell=sh disable=SC2154
# Prints the API proxy's certificate and key. A key that is here already stays: the proxy encrypts settings with it.
enter_key_folder
if openssl rsa -in "$proxy_key_file" -passin pass: -noout 2>/dev/null; then
  cp "$proxy_key_file" proxy.key
else
  new_key proxy rsa
fi
issue proxy contiv-api-proxy proxy "subjectAltName=$alt_names" extendedKeyUsage=serverAuth
cat proxy.crt proxy.key
