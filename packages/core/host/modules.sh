# shellcheck shell=sh

# The package of the running kernel that has the modules which minimal images leave out.
modules_package() {
  if have dnf && ! have apt-get; then
    echo "kernel-modules-extra-$(uname -r)"
  elif grep -qsi '^ID.*ubuntu' /etc/os-release; then
    echo "linux-modules-extra-$(uname -r)"
  elif have apt-get; then
    echo "linux-image-$(uname -r)"
  else
    echo "the package with all modules of Linux $(uname -r)"
  fi
}
