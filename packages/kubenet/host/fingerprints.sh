# shellcheck shell=sh disable=SC2154
# The state keeps these, for `podnet status` to compare: a digest each of the program, the view and the key.
fingerprints() {
  sha256sum "$program" "$view" "$key_file" 2>/dev/null | awk -v files="$program $view $key_file" '
    { sum[$2] = substr($1, 1, 16) }
    END { split(files, file, " "); for (i = 1; i <= 3; i++) printf "%s%s", (file[i] in sum ? sum[file[i]] : "-"), (i < 3 ? " " : "\n") }'
}
