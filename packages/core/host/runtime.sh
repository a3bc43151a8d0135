# shellcheck shell=sh disable=SC2034
# Asks the container runtime where it reads CNI plugins and files.

# The programs of that name that run on this host itself, and not in a container, as their folders in /proc.
processes_named() {
  grep -lsx "$1" /proc/[0-9]*/comm | while read -r process; do
    process=${process%/comm}
    [ "$(readlink "$process/ns/pid")" != "$(readlink /proc/self/ns/pid)" ] || echo "$process"
  done
}

# ask_process FOLDER_IN_PROC NAME VERB...: runs a daemon's own program, with the daemon's configuration and CNI flags.
ask_process() {
  daemon=$(readlink "$1/exe") || return 0
  # k3s is many programs in one file, and hides its arguments.
  daemon=${daemon%/*}/$2
  flags=$(tr '\0' '\n' <"$1/cmdline" | awk '
    takes_value { print; takes_value = 0; next }
    /^(-c|--(config|config-dir|cni-config-dir|cni-plugin-dir))(=|$)/ { print; takes_value = !/=/ }')
  case $flags,$daemon in ,/var/lib/rancher/*/data/*) flags=--config=${daemon%%/data/*}/agent/etc/containerd/config.toml ;; esac
  shift 2
  printf %s "$flags" | tr '\n' '\0' | xargs -0 sh -c '"$0" "$@" '"$*" "$daemon"
}

# runtime_settings NAME VERB...: the whole configuration of each such daemon that runs, or that will at the next boot.
runtime_settings() {
  daemons=$(processes_named "$1")
  for process in $daemons; do ask_process "$process" "$@" || return; done
  [ -n "$daemons" ] || ! have "$1" || ! systemctl -q is-enabled "$1" || "$@"
}

# Reads TOML as these two print it, and prints "bin FOLDER" and "config FOLDER". Docker's containerd serves no kubelet.
cni_folders_in() {
  awk '
    { sub(/^[ \t#]*/, "") }
    /^disabled_plugins *=/ { if (found) exit; off = /["\047.]cri["\047]/ }
    /^\[/ { section = $0 }
    off || section !~ /\.cni\]|^\[crio\.network\]/ { next }
    /^(bin_dirs?|plugin_dirs) *=/ { kind = "bin" }
    /^(conf_dir|network_dir) *=/ { kind = "config" }
    kind {
      count = split($0, part, /\/*["\047]/)
      for (i = 2; i < count; i += 2) if (part[i] ~ /^\//) { print kind, part[i]; found = 1 }
      if (!/^[a-z_]+ *= *\[[^]]*$|^["\047].*,$/) kind = ""
    }'
}

# Sets $runtime, $runtime_config_dir, and $runtime_bin_dirs with one folder a line. All are empty if there is none yet.
ask_runtime() {
  for runtime in crio containerd ''; do
    case $runtime in crio) set -- config ;; containerd) set -- config dump ;; *) break ;; esac
    settings=$(runtime_settings "$runtime" "$@" 2>/dev/null) ||
      fail "cannot tell where $runtime reads CNI plugins, because \`$runtime $*\` fails. Mend its configuration, then retry."
    settings=$(printf '%s\n' "$settings" | cni_folders_in)
    [ -z "$settings" ] || break
  done
  runtime_bin_dirs=$(printf '%s\n' "$settings" | sed -n 's/^bin //p')
  runtime_config_dir=$(printf '%s\n' "$settings" | sed -n 's/^config //p')
}

same_folder() { [ "$(readlink -m "$1")" = "$(readlink -m "$2")" ]; }

# Both hold while there is no runtime.
runtime_reads_configs_in() { [ -z "$runtime_config_dir" ] || same_folder "$1" "$runtime_config_dir"; }

runtime_reads_plugins_in() {
  while read -r folder; do
    [ -n "$folder" ] && ! same_folder "$1" "$folder" || return 0
  done <<END
$runtime_bin_dirs
END
  return 1
}
