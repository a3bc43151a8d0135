# shellcheck shell=sh disable=SC2154,SC2016,SC2024
# The start of launch.sh for a login that has a sudo password, which is the next line of stdin.
# sudo reads passwords and the script from one stream, so it gets each only once its stderr shows which is due. Sent
# blindly, the script would pass for more passwords, and a password that is not asked for would reach sudo's input log.
IFS= read -r password;

refused() {
  printf '%s: %s%s\n' "$(uname -n)" "$1" "${said:+ sudo says:$said}" >&2;
  [ "$verb" != delete ] || echo 'A removal uses the ssh.sudoPassword of the last `up`. Run one with the node in place first.' >&2;
  # A prompt that ends in any other way is one more failure to PAM, and brings a locked account nearer.
  kill -9 "$sudo" 2>/dev/null;
  exit 1;
};

feed() { echo "verb=$verb"; cat; };

as_root() {
  [ "$(id -u)" != 0 ] || { feed | "$@"; return; };
  pipes=$(mktemp -d) && mkfifo "$pipes/in" "$pipes/err" || exit 1;
  # The newline makes the prompt a line that can be read.
  sudo -S -p "$(printf 'podnet:asks\n ')" sh -c 'echo podnet:root >&2; exec "$@"' sh "$@" <"$pipes/in" 2>"$pipes/err" &
  sudo=$! said='' asked='';
  exec 4>"$pipes/in" 5<"$pipes/err";
  rm -r "$pipes";
  while :; do
    line=$(timeout 45 sh -c 'read -r line && printf %s "$line"' <&5) || case $? in
      124) refused "sudo has not answered in 45 s. See what it waits for, then retry." ;;
      *) refused "sudo does not make $(id -un) root. Allow that in sudoers, or log in as root." ;;
    esac;
    case $line in
      *podnet:root) break ;;
      *podnet:asks)
        [ -z "$asked" ] || refused "ssh.sudoPassword is wrong for $(id -un), or sudo asks for more than a password. Correct it.";
        asked=true said='';
        printf '%s\n' "${password#* }" >&4 ;;
      # sudo-rs puts words of its own after the prompt.
      ?*) said="$said ${line#"] Password: "}" ;;
    esac;
  done;
  cat <&5 >&2 4>&- &
  feed >&4;
  exec 4>&-;
  wait "$sudo";
};
