# shellcheck shell=sh
# Secrets reach wg through pipes: Ubuntu's AppArmor profile lets it open no file outside /etc/wireguard.
# Follows core/host/kept.sh.

# public_key_of FILE
public_key_of() {
  secret=$(read_kept "$1") || exit
  printf '%s\n' "$secret" | wg pubkey ||
    fail "wg cannot use the key in $1, which is left as it is. Mend the error above. If the file is damaged, restore it, or delete it to get a new key."
}
