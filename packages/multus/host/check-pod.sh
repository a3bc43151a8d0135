# shellcheck shell=sh disable=SC2154,SC2034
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

# To exit is the one way to get a message into Pulumi's output.
give_up() {
  echo "$missing" | tee /dev/termination-log
  exit 1
}

trap 'exit 0' TERM
# The folder outlasts a reboot of the node.
rm -f /checked/ready
missing=$(missing_needs)
[ -z "$missing" ] || give_up

# Multus and whatever brings $late_needs start together with this pod.
needs=$late_needs
tries=0
while missing=$(missing_multus && missing_needs) && [ -n "$missing" ]; do
  [ $((tries += 1)) -le "$patience" ] || give_up
  sleep 1
done
touch /checked/ready
sleep 2147483647 &
wait
