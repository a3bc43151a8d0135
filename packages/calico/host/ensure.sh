# shellcheck shell=sh disable=SC2154
# Makes one of Calico's own objects from $manifest, unless calico-node has made it already. Follows datastore.sh.
exists || ctl apply --filename=-
