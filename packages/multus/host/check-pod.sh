# shellcheck shell=sh disable=SC2154
# The check pod. It is ready once its node runs Multus and has all that the attachments need. Follows needs.sh.

# The runtime takes the first file by name.
missing_multus() {
  first=
  for file in "$root$config_dir"/*; do
    case $file in *.conf | *.conflist | *.json) first=${first:-$file} ;; esac
  done
  if [ -z "$first" ]; then
    echo "$node: $config_dir has no primary network for Multus to wrap. Install one, or set distribution or cniConfigDir."
  elif ! grep -q '"type" *: *"multus' "$first"; then
    echo "$node: pods use ${first#"$root"}, which is not Multus. See the log of Multus's pod on this node." \
      "If Cilium is the primary network, set its cni.exclusive to false."
  fi
}

trap 'exit 0' TERM
# Multus and whereabouts start together with this pod. To exit is the one way to get a message into Pulumi's output.
tries=0
while missing=$(missing_multus && missing_needs) && [ -n "$missing" ]; do
  if [ $((tries += 1)) -gt "$patience" ]; then
    echo "$missing" | tee /dev/termination-log
    exit 1
  fi
  sleep 1
done
touch /checked/ready
sleep 2147483647 &
wait
