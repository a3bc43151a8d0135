# shellcheck shell=sh
# For a script that is followed by requests, one a line: its shell stays, and reads them. core/ssh/session.ts sends them.
set +e

# request NAME: runs on_NAME in the background, so that the next line is read at once.
# The answer goes to stderr, because the launcher holds stdout back until the end.
request() {
  {
    answer=$("on_$1" 2>&1)
    printf '\npodnet:answer %s\n%s\npodnet:end\n' $? "$answer" >&2
  } >/dev/null &
}

on_hello() { :; }
