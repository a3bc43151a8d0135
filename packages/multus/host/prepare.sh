# shellcheck shell=sh disable=SC2154
refuse_obstacles
# The links stay on removal, like the package: a running pod needs its plugins in order to stop.
# shellcheck disable=SC2086 # a list of names
provide_cni_plugins "$bin_dir" /dev/null $plugins
