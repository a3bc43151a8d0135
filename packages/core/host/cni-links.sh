# shellcheck shell=sh
# Our links in a folder of CNI plugins. They lead to the distribution's package, or to a release that is unpacked below
# that same folder: a pod that mounts the folder alone, as thick Multus does, can follow them there.
release_store=.podnet

leads_to_release() { case $(readlink "$1") in "$release_store"/*) ;; *) return 1 ;; esac }

leads_to_package() { case $(readlink "$1") in /usr/lib/cni/"${1##*/}" | /usr/libexec/cni/"${1##*/}") ;; *) return 1 ;; esac }

# with_folder_locked FOLDER COMMAND...: two components may prepare one host at once.
# shellcheck disable=SC2094
with_folder_locked() {
  {
    flock -w 60 7 || fail "another step has held the lock on $1 for 60 s. See what hangs there, then retry."
    shift
    "$@"
  } 7<"$1"
}

prune_releases() {
  for unpacked in "$1/$release_store"/*/*; do
    [ "$(readlink "$1/${unpacked##*/}")" = "${unpacked#"$1"/}" ] || rm -f "$unpacked"
  done
  rmdir "$1/$release_store"/* "$1/$release_store" 2>/dev/null || :
}

# tidy_releases BIN_DIR: removes the unpacked plugins to which no link leads.
tidy_releases() { [ ! -d "$1/$release_store" ] || with_folder_locked "$1" prune_releases "$1"; }

# remove_cni_plugins LEDGER: removes our links, but not what has since taken one's place.
remove_cni_plugins() {
  [ -f "$1" ] || return 0
  while read -r plugin_link; do
    is_writable "${plugin_link%/*}" || continue
    if leads_to_package "$plugin_link" || leads_to_release "$plugin_link"; then rm -f "$plugin_link"; fi
    tidy_releases "${plugin_link%/*}"
    rmdir "${plugin_link%/*}" 2>/dev/null || :
  done <"$1"
  rm -f "$1"
}
