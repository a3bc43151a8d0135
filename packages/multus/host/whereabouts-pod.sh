# shellcheck shell=sh disable=SC2154
# Installs whereabouts from its image, keeps its token fresh, and runs its reconciler.
# The image's own scripts write in place, so a pod that starts meanwhile could meet half a file.
set -eu
umask 077
account=/var/run/secrets/kubernetes.io/serviceaccount
folder=/host/etc/cni/net.d/whereabouts.d

# put PATH < CONTENT
put() { cat >"$1.new" && mv -f "$1.new" "$1"; }

kubeconfig() {
  case $KUBERNETES_SERVICE_HOST in *:*) server="[$KUBERNETES_SERVICE_HOST]" ;; *) server=$KUBERNETES_SERVICE_HOST ;; esac
  cat <<END
apiVersion: v1
kind: Config
current-context: node
contexts: [{ name: node, context: { cluster: node, user: node, namespace: "$WHEREABOUTS_NAMESPACE" } }]
users: [{ name: node, user: { token: "$token" } }]
clusters:
  - name: node
    cluster:
      server: "https://$server:$KUBERNETES_SERVICE_PORT"
      certificate-authority-data: "$authority"
END
}

# After a failed read, the file keeps the token that it has.
renew() {
  token=$(cat $account/token) && authority=$(base64 <$account/ca.crt | tr -d '\n') || return
  [ -n "$token" ] && [ -n "$authority" ] || return
  kubeconfig | cmp -s - $folder/whereabouts.kubeconfig || kubeconfig | put $folder/whereabouts.kubeconfig
}

renew
printf '%s\n' "$settings" | put $folder/whereabouts.conf
printf '%s\n' "$schedule" >/cron-schedule/config
cp /whereabouts /host/bin/.whereabouts.new
chmod 755 /host/bin/.whereabouts.new
mv -f /host/bin/.whereabouts.new /host/bin/whereabouts

while sleep 5; do renew || :; done &
exec /ip-control-loop
