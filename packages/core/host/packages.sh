# shellcheck shell=sh disable=SC2154
# Installs what a host lacks, if $install_packages is true. Packages stay on removal: others may have come to need them.

# install_packages WHAT_IS_MISSING APT_PACKAGES DNF_PACKAGES
install_packages() {
  if have apt-get; then
    set -- "$1" "apt-get install $2" "$2"
  elif have dnf; then
    set -- "$1" "dnf install $3" "$3"
  else
    fail "this host lacks $1, and has neither apt nor dnf. Install them (Debian calls them $2), then retry."
  fi
  [ "$install_packages" = true ] || fail "this host lacks $1. Run \`$2\` there, or set installPackages to true."
  # On a new machine, cloud-init may still be rewriting the package sources.
  if have cloud-init; then timeout 300 cloud-init status --wait >/dev/null 2>&1 || :; fi
  package_log=$(run_package_manager "$3" 2>&1) ||
    fail "this host lacks $1, and \`$2\` failed. Install them, then retry.
$(printf '%s\n' "$package_log" | tail -n 8)"
}

# shellcheck disable=SC2086 # a list of package names
run_package_manager() {
  if ! have apt-get; then
    dnf install -y -q $1
    return
  fi
  # DPkg::Lock::Timeout does not cover the lock on the package lists.
  lock_waits=0
  until update_log=$(apt-get update -q 2>&1); do
    case $update_log in *"Could not get lock"*) [ $((lock_waits += 1)) -lt 60 ] || break ;; *) break ;; esac
    sleep 3
  done
  # needrestart would restart every daemon that an earlier upgrade has touched, containerd among them.
  DEBIAN_FRONTEND=noninteractive NEEDRESTART_SUSPEND=1 \
    apt-get install -y -q --no-install-recommends -o DPkg::Lock::Timeout=240 $1
}
