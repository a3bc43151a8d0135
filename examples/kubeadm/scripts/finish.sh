# shellcheck shell=sh disable=SC2154
revoke_tokens
for name in $online; do
  admin wait "node/$name" --for=create --timeout=1m ||
    fail "there is no Node $name. Give that node a new instanceId, and run up again."
  admin wait "node/$name" --for=condition=Ready --timeout=5m
done
