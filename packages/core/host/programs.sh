# shellcheck shell=sh
# Where our programs go on a host whose /usr is read-only.
spare_programs=/opt/bin

# place_of_program USUAL_PATH
place_of_program() { if is_writable "${1%/*}"; then echo "$1"; else echo "$spare_programs/${1##*/}"; fi; }
