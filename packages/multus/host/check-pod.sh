# shellcheck shell=sh disable=SC2154,SC2034
# The check pod. It is ready once its node has all that the attachments need, and runs Multus if $wants_multus says so.
# Follows needs.sh.

# The runtime takes the first file by name.
first_config() {
  for file in "$root$config_dir"/*; do
    case $file in *.conf | *.conflist | *.json) echo "$file" && return ;; esac
  done
}

missing_network() {
  first=$(first_config)
  if [ -z "$first" ]; then
    echo "$node: $config_dir has no primary network for Multus to wrap. Install one, or set distribution or cniConfigDir."
  elif [ -n "$primary_file" ] && [ ! -e "$root$config_dir/$primary_file" ]; then
    echo "$node: $config_dir has no $primary_file for Multus to wrap. Correct primaryConfigFile, or remove it."
  elif [ "$wants_multus" = true ] && ! grep -q '"type" *: *"multus' "$first"; then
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
# A primary network that is still to come may bring plugins along.
[ -z "$missing" ] || [ -z "$(first_config)" ] || give_up

# Multus and whatever brings $late_needs may start together with this pod.
needs="$needs
$late_needs"
deadline=$(($(date +%s) + patience))
while missing=$(missing_network && missing_needs) && [ -n "$missing" ]; do
  [ "$(date +%s)" -lt "$deadline" ] || give_up
  sleep 1
done
touch /checked/ready
sleep 2147483647 &
wait
