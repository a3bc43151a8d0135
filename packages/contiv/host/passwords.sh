# shellcheck shell=sh disable=SC2154
# Gives the API proxy's admin $password, and disables the login ops/ops. No secret is on a command line.

# The certificate need not name the loopback address, and nothing can come between.
proxy() {
  proxy_path=$1
  shift
  request --insecure -H 'Content-Type: application/json' "$@" "https://127.0.0.1:$proxy_port/api/v1/auth_proxy/$proxy_path/"
}

# send PATH METHOD JSON
send() {
  {
    [ -z "$token" ] || printf 'header = "X-Auth-Token: %s"\n' "$token"
    printf 'data = %s\n' "$(printf '%s' "$3" | jq -Rs .)"
  } >"$scratch"
  proxy "$1" -X "$2" --config "$scratch"
}

# log_in USER PASSWORD: sets $token.
log_in() {
  token=
  send login POST "$(printf '%s' "$2" | jq -cRs --arg user "$1" '{username: $user, password: .}')" &&
    token=$(from_reply .token)
}

log_in_as_admin() {
  for known in "$password" "$last_password" admin; do
    if [ -n "$known" ] && log_in admin "$known"; then return 0; fi
  done
  return 1
}

last_password=$(read_kept "$password_file") || exit
mkdir -p /run/contiv
scratch=$(mktemp /run/contiv/request.XXXXXX)
trap 'rm -f "$scratch"' EXIT

within 180 proxy version || fail "the API proxy does not answer: $reply. $(see_pod contiv-api-proxy)"

if ! log_in_as_admin; then
  # The key that signs logins is stored under the TLS key, and is unreadable after that changes. The proxy makes anew.
  request -X DELETE "http://127.0.0.1:$client_port/v2/keys/auth_proxy/token_signing_key" || :
  log_in_as_admin ||
    fail "the API proxy takes neither admin's last password nor the default: $reply." \
      "If it was changed by hand, set apiProxy.adminPassword to the present one."
fi

if [ "$known" != "$password" ]; then
  send local_users/admin PATCH "$(printf '%s' "$password" | jq -cRs '{password: .}')" ||
    fail "the API proxy did not change admin's password: $reply. $(see_pod contiv-api-proxy)"
fi
# The next password can only be set with this one, even after a destroy that keeps the data.
put_text "$password_file" 600 "$password"

admin_token=$token
if log_in ops ops; then
  token=$admin_token
  send local_users/ops PATCH '{"disable":true}' ||
    fail "the API proxy did not disable the login ops/ops: $reply. $(see_pod contiv-api-proxy)"
fi
