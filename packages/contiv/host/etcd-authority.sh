# shellcheck shell=sh
# Prints a new authority for etcd and the proxies' client certificate, each followed by its key. Nothing stays here.
enter_key_folder
new_authority ca contiv-etcd
new_key client ec
issue client contiv-etcd-proxy ca extendedKeyUsage=clientAuth
cat ca.crt ca.key client.crt client.key
