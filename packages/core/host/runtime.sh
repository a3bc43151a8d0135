# shellcheck shell=sh disable=SC2034
# Asks the container runtime where it reads CNI plugins and files.

# Root's programs of that name on this host itself, as their folders in /proc. Their files get run, so those of other
# users and of containers never count.
daemons_named() {
  grep -lsx "$1" /proc/[0-9]*/comm | while read -r process; do
    process=${process%/comm}
    grep -qs '^Uid:.0[^0-9]' "$process/status" && [ "$(readlink "$process/ns/pid")" = "$(readlink /proc/self/ns/pid)" ] &&
      same_file "$process/root" / && echo "$process"
  done
}

# shellcheck disable=SC3013 # every sh has it
same_file() { [ "$1" -ef "$2" ]; }

same_folder() { same_file "$1" "$2" || [ "$(readlink -m "$1")" = "$(readlink -m "$2")" ]; }

# Of a command line with one word a line, the flags that bear on CNI's folders.
folder_flags() {
  awk 'takes_value { print; takes_value = 0; next }
    /^--?(c|d|config|config-dir|cni-config-dir|cni-plugin-dir)(=|$)/ { print; takes_value = $0 !~ /=/ }'
}

# Reads TOML as the two runtimes print it, and prints "bin FOLDER" and "config FOLDER". CRI-O prints its defaults as
# comments. In containerd 2, bin_dir overrules bin_dirs. With CRI off, as under Docker, containerd serves no kubelet.
cni_folders_in() {
  awk '
    { sub(/^[ \t#]*/, "") }
    /^disabled_plugins *=.*["\047.]cri(\.v1\.runtime)?["\047]/ { off = 1 }
    /^\[/ { section = $0 }
    off || section !~ /\.cni\]|^\[crio\.network\]/ { next }
    /^(bin_dirs?|plugin_dirs) *=/ && !has_bin { kind = "bin" }
    /^(conf_dir|network_dir) *=/ { kind = "config" }
    kind {
      count = split($0, part, /\/*["\047]/)
      for (i = 2; i < count; i += 2) if (part[i] ~ /^\//) { print kind, part[i]; has_bin += kind == "bin" }
      if ($0 !~ /^[a-z_]+ *= *\[[^]]*$|^["\047].*,$/) kind = ""
    }'
}

# ask_program NAME PROGRAM FLAGS: prints the folders and ends the search, unless that runtime serves no kubelet.
ask_program() {
  name=$1 program=$2 flags=$3
  set --
  while read -r flag; do set -- "$@" ${flag:+"$flag"}; done <<END
$flags
END
  if [ "$name" = crio ]; then set -- "$@" config; else set -- "$@" config dump; fi
  settings=$("$program" "$@" 2>/dev/null) ||
    fail "cannot tell where $name reads CNI plugins, because \`$program $*\` fails" \
      "($("$program" "$@" 2>&1 >/dev/null | tail -n 1)). Mend its configuration, then retry."
  settings=$(printf '%s\n' "$settings" | cni_folders_in)
  if [ "$name" = crio ]; then
    # Some releases leave their defaults out.
    case $settings in *'bin /'*) ;; *) settings=$(printf '%s\nbin /opt/cni/bin' "$settings") ;; esac
    case $settings in *'config /'*) ;; *) settings=$(printf '%s\nconfig /etc/cni/net.d' "$settings") ;; esac
  fi
  [ -n "$settings" ] || return 0
  printf 'runtime %s\n%s\n' "$name" "$settings"
  exit 0
}

# Where k3s and RKE2 keep their containerd's configuration, below their own folder.
bundled_config=agent/etc/containerd/config.toml

# ask_running NAME [bundled]: with `bundled`, only one that a distribution of Kubernetes has brought along.
ask_running() {
  for process in $(daemons_named "$1"); do
    program=$(readlink "$process/exe") || continue
    words=$(tr '\0' '\n' 2>/dev/null <"$process/cmdline") || continue
    # Another step, which is asking the same.
    ! printf '%s\n' "$words" | grep -qx config || continue
    flags=$(printf '%s\n' "$words" | folder_flags)
    if [ -f "${program%/data/*/bin/*}/$bundled_config" ]; then
      # k3s hides its arguments.
      flags=${flags:---config=${program%/data/*/bin/*}/$bundled_config}
    elif [ -n "${2-}" ]; then
      case $program in /snap/microk8s/* | */k0s/bin/*) ;; *) continue ;; esac
    fi
    # k3s is many programs in one file, which go by their names. After an upgrade, the link ends in "(deleted)".
    program=${program%/*}/$1
    [ -x "$program" ] || program=$process/exe
    cd "$process/cwd" || continue
    ask_program "$1" "$program" "$flags"
  done
}

starts_at_next_boot() { [ "$(systemctl is-enabled "$1" 2>/dev/null)" = enabled ] && ! systemctl -q is-active "$1"; }

# A k3s or RKE2 that runs with no containerd of its own has been told to use another.
ask_stopped_bundle() {
  for unit in k3s k3s-agent rke2-server rke2-agent; do
    home=/var/lib/rancher/${unit%-*}
    [ -f "$home/$bundled_config" ] || continue
    starts_at_next_boot $unit || continue
    for program in "$home/data/current/bin/containerd" "$home/bin/containerd"; do
      [ ! -x "$program" ] || ask_program containerd "$program" "--config=$home/$bundled_config"
    done
  done
}

# ask_stopped NAME: with the flags of its unit.
ask_stopped() {
  starts_at_next_boot "$1" || return 0
  words=$(systemctl show --property ExecStart "$1" | sed -n 's/.*argv\[\]=\([^;]*\);.*/\1/p' | tr ' ' '\n')
  program=$(printf '%s\n' "$words" | grep -m 1 "^/.*/$1\$" || command -v "$1") || return 0
  flags=$(printf '%s\n' "$words" | folder_flags)
  # Only systemd can fill in a variable.
  case $flags in *'$'*) ;; *) ask_program "$1" "$program" "$flags" ;; esac
}

# The socket that the kubelet is told to use: by its command line, or else by the files of kubeadm and Kubespray.
kubelet_endpoint() {
  {
    for process in $(daemons_named kubelet); do tr '\0' '\n' <"$process/cmdline"; done
    cat /var/lib/kubelet/kubeadm-flags.env /etc/kubernetes/kubelet.env /var/lib/kubelet/config.yaml \
      /etc/kubernetes/kubelet-config.yaml
  } 2>/dev/null | grep -v '^ *#' | grep -oE '(containerd|crio|cri-dockerd|dockershim)\.sock|network-plugin=cni' | head -n 1
}

find_runtime() (
  set +ef
  ask_running containerd bundled
  ask_stopped_bundle
  case $(kubelet_endpoint) in
  '') set -- crio containerd ;;
  containerd.sock) set -- containerd ;;
  crio.sock) set -- crio ;;
  *) exit 0 ;; # Docker's folders are flags of the kubelet or of its shim.
  esac
  for candidate; do ask_running "$candidate"; done
  for candidate; do ask_stopped "$candidate"; done
  exit 0
)

# Sets $runtime, $runtime_config_dir, and $runtime_bin_dirs with one folder a line. All are empty if there is none yet.
ask_runtime() {
  runtime_answer=$(find_runtime) || exit
  runtime=$(printf '%s\n' "$runtime_answer" | sed -n 's/^runtime //p')
  runtime_bin_dirs=$(printf '%s\n' "$runtime_answer" | sed -n 's/^bin //p')
  runtime_config_dir=$(printf '%s\n' "$runtime_answer" | sed -n 's/^config //p')
}

# runtime_reads_configs_in FOLDER [FILE]: with FILE, a link to that one file will do. Holds while there is no runtime.
runtime_reads_configs_in() { is_among "$runtime_config_dir" "$@"; }

# runtime_reads_plugins_in FOLDER [PLUGIN]: likewise.
runtime_reads_plugins_in() { is_among "$runtime_bin_dirs" "$@"; }

# Prints the first of the runtime's folders of plugins that can be written, if there is one.
writable_runtime_bin_dir() {
  printf '%s\n' "$runtime_bin_dirs" | while read -r runtime_dir; do ! is_writable "$runtime_dir" || echo "$runtime_dir"; done | head -n 1
}

is_among() {
  [ -n "$1" ] || return 0
  while read -r runtime_dir; do
    if same_folder "$2" "$runtime_dir" || same_folder "$2/${3-}" "$runtime_dir/${3-}"; then return 0; fi
  done <<END
$1
END
  return 1
}
