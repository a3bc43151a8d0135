# shellcheck shell=sh disable=SC2154
# Makes the workers' tokens valid. finish.sh revokes them, and if a failed `up` never gets there, they expire.
date +%s.%N
revoke_tokens
[ -n "$tokens" ] || exit 0
expiration=$(date --utc --date='24 hours' +%FT%TZ)
for token in $tokens; do
  cat <<EOF
---
apiVersion: v1
kind: Secret
metadata: { name: bootstrap-token-${token%.*}, namespace: kube-system, labels: { $token_label: "true" } }
type: bootstrap.kubernetes.io/token
stringData:
  token-id: "${token%.*}"
  token-secret: "${token#*.}"
  expiration: "$expiration"
  usage-bootstrap-authentication: "true"
  usage-bootstrap-signing: "true"
  auth-extra-groups: system:bootstrappers:kubeadm:default-node-token
EOF
done | admin create --filename=-
