# shellcheck shell=sh disable=SC2154
# Keeps a copy of the workloads on the first control-plane node, to read there. Nothing applies it.
if [ -n "$manifests" ]; then
  put_text "$manifest_dir/contiv.yaml" 644 "$manifests"
else
  rm -f "$manifest_dir/contiv.yaml"
fi
