# shellcheck shell=sh disable=SC2154
# For a component that works through DaemonSets, which are the same on every node and cannot adapt to one.
# Its own `obstacles` prints a line for each thing that would keep them from working here. Follows runtime.sh
# and modules.sh.

refuse_obstacles() {
  found_obstacles=$(obstacles) || exit
  [ -z "$found_obstacles" ] || fail "$found_obstacles"
}

# For `podnet status`.
report_obstacles() { obstacles 2>&1 | sed "s/^$node: //; s/^/fault /"; }

# unread_plugins ARG FOLDER PLUGIN, after `ask_runtime`.
unread_plugins() {
  if runtime_reads_plugins_in "$2" "$3"; then
    is_writable "$2" || echo "$2 is read-only. Have the container runtime look in a writable folder, and set $1 to that."
    return 0
  fi
  advised=$(writable_runtime_bin_dir)
  cure="That is read-only, so have $runtime look in $2."
  [ -z "$advised" ] || cure="Set $1 to $advised, or have $runtime look in $2."
  echo "$runtime looks for CNI plugins in $(printf '%s\n' "$runtime_bin_dirs" | paste -sd : -), and not in $2. $cure"
}

# unread_configs ARG FOLDER FILE, after `ask_runtime`.
unread_configs() {
  runtime_reads_configs_in "$2" "$3" ||
    echo "$runtime reads CNI files in $runtime_config_dir, and not in $2. Set $1 to $runtime_config_dir, or have $runtime read $2."
}

# read_only_programs ARG FOLDER
read_only_programs() { is_writable "$2" || echo "$2 is read-only. Set $1 to a writable folder, such as /opt/bin."; }

# missing_module MODULE [WHO_NEEDS_IT]
missing_module() {
  [ -d "/sys/module/$1" ] || modprobe -n "$1" 2>/dev/null ||
    echo "the kernel $(uname -r) has no $1 module${2:+, which $2 needs}. Install $(modules_package), then retry."
}

# Without this list, as in a container, a module that is built in looks like one that is missing.
lists_modules() { [ -f "/lib/modules/$(uname -r)/modules.dep" ] && have modprobe; }

ipv6_settings=/proc/sys/net/ipv6/conf

# ipv6_off WHO_NEEDS_IT [NIC]: with no NIC, it is enough that the kernel has IPv6.
ipv6_off() {
  if [ ! -d "$ipv6_settings" ]; then
    echo "this kernel runs without IPv6, which $1 needs. Boot it without ipv6.disable=1."
  elif [ -n "${2-}" ] && [ "$(cat "$ipv6_settings/$2/disable_ipv6")" != 0 ]; then
    echo "IPv6 is turned off, and $1 needs it. Set the sysctl net.ipv6.conf.$2.disable_ipv6 to 0."
  fi
}
