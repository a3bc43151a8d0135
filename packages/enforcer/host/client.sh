# shellcheck shell=sh disable=SC2154
# The probe's client. It connects to each address of the server on its node, and ends with one word for what it found.
trap exit TERM

# Prints passed, dropped, or why the connection failed.
connect() {
  case $1 in *:*) host="[$1]" ;; *) host=$1 ;; esac
  error=$(timeout 2 wget -q -Y off -O /dev/null "http://$host:$2/hosts" 2>&1)
  case $? in
  0) echo passed ;;
  124 | 143) echo dropped ;;
  *) echo "${error:-wget failed}" ;;
  esac
}

# A slow node, or one that drops everything, also gives no answer. So each drop must lie between two passes.
judge() {
  for port in "$allowed_port" "$denied_port" "$allowed_port" "$denied_port" "$allowed_port"; do
    outcome=$(connect "$1" "$port")
    case $port:$outcome in
    "$allowed_port:passed" | "$denied_port:dropped") continue ;;
    "$allowed_port:dropped") echo blocked ;;
    "$denied_port:passed") echo open ;;
    *) echo "$outcome" ;;
    esac
    return
  done
  echo enforced
}

# The enforcer learns of both pods from the API server, which takes a moment.
deadline=$(($(date +%s) + patience))
verdict="it was given no address"
for address in $addresses; do
  while verdict=$(judge "$address") && [ "$verdict" != enforced ]; do
    [ "$(date +%s)" -lt "$deadline" ] || break 2
    sleep 1
  done
done
echo "$verdict" >/dev/termination-log
