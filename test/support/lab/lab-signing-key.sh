#!/bin/sh
# Runs on a host: prints the public half of the key that signs its repositories, and makes the key on first use.
set -eu

gpg --batch --list-secret-keys lab >/dev/null 2>&1 ||
  gpg --batch --quiet --passphrase '' --quick-generate-key lab ed25519 sign never
gpg --batch --armor --export lab
