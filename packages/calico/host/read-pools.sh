# shellcheck shell=sh disable=SC2154,SC2034
# Prints the pools that are to be adopted, as a JSON list. Follows datastore.sh.
kind=IPPool separator=
printf '['
for name in $pools; do
  exists || fail "there is no IPPool $name to adopt. Correct its name, or set adopt to false on it."
  printf '%s%s' "$separator" "$answer"
  separator=,
done
printf ']'
