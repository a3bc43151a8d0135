# shellcheck shell=sh disable=SC2154
# The probe's server. It answers on both ports alike, so that only the policy can tell them apart.
set -eu
trap exit TERM

# httpd needs a file to serve, and the kubelet gives every pod /etc/hosts.
for port in "$allowed_port" "$denied_port"; do
  httpd -p "$port" -h /etc
done
sleep 86400 &
wait
