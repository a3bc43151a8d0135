# shellcheck shell=sh disable=SC2154,SC2086
# The start of launch.sh for a login that has no sudo password.
sudo='';
[ "$(id -u)" = 0 ] || { sudo='sudo -n'; $sudo true </dev/null || {
  echo "$(uname -n): log in as root, or allow $(id -un) sudo with no password. If sudo asks for one, set ssh.sudoPassword.";
  exit 1; }; } >&2;
as_root() { { echo "verb=$verb"; cat; } | $sudo "$@"; };
