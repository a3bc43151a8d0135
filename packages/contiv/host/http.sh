# shellcheck shell=sh disable=SC2154

# request CURL_ARGUMENT...: true for a 2xx answer. $reply is the answer's body, or why there was none.
request() {
  # -q skips root's .curlrc. No address here is one that a web proxy should see.
  reply=$(curl -q -sS --noproxy '*' --connect-timeout 5 --max-time 30 -w '%{http_code}' "$@" 2>&1) || :
  status=${reply#"${reply%???}"}
  reply=$(printf '%s' "${reply%???}")
  case $status in 2??) ;; *) return 1 ;; esac
}

# from_reply JQ_ARGUMENT...
from_reply() { printf '%s' "$reply" | jq -cr "$@"; }

see_pod() { echo "See \`kubectl -n kube-system logs\` of this node's $1 pod, then retry."; }
