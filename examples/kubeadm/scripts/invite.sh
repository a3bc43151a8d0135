# shellcheck shell=sh disable=SC2154
# The token has no expiry, because Pulumi does not run this again when a failed join is retried. finish.sh deletes it.
date +%s.%N
admin apply --server-side --filename=- <<EOF
apiVersion: v1
kind: Secret
metadata: { name: bootstrap-token-podnet, namespace: kube-system }
type: bootstrap.kubernetes.io/token
stringData:
  token-id: podnet
  token-secret: "$token"
  usage-bootstrap-authentication: "true"
  usage-bootstrap-signing: "true"
  auth-extra-groups: system:bootstrappers:kubeadm:default-node-token
EOF
