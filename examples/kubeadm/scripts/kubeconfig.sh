# shellcheck shell=sh
admin config view --raw --minify --output=json
