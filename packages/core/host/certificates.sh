# shellcheck shell=sh
# Makes keys and certificates, with nothing newer than OpenSSL 1.0.2 has. Follows packages.sh.
# Certificates last a hundred years, as nothing would renew them.

# Moves into a private folder in memory, which goes when the script ends. The functions below write there.
enter_key_folder() {
  have openssl || install_packages openssl openssl openssl
  key_folder=$(mktemp -d /run/podnet-keys.XXXXXX)
  trap 'rm -rf "$key_folder"' EXIT
  trap 'exit 1' HUP INT TERM
  cd "$key_folder" || exit
}

run_openssl() {
  openssl_log=$(openssl "$@" 2>&1) || fail "\`openssl $1\` failed. Mend OpenSSL there, then retry.
$openssl_log"
}

# new_key NAME rsa|ec: writes NAME.key.
new_key() {
  case $2 in
  rsa) run_openssl genrsa -out "$1.key" 2048 ;;
  ec) run_openssl ecparam -name prime256v1 -genkey -noout -out "$1.key" ;;
  esac
}

# issue NAME COMMON_NAME ISSUER EXTENSION...: writes NAME.crt for NAME.key. ISSUER is NAME itself, or another pair's.
issue() {
  issue_name=$1 issue_subject=$2 issue_by=$3
  shift 3
  printf '%s\n' subjectKeyIdentifier=hash "$@" >extensions
  run_openssl req -new -key "$issue_name.key" -subj "/CN=$issue_subject" -out request
  if [ "$issue_by" = "$issue_name" ]; then
    set -- -signkey "$issue_name.key"
  else
    echo authorityKeyIdentifier=keyid >>extensions
    set -- -CA "$issue_by.crt" -CAkey "$issue_by.key"
  fi
  run_openssl x509 -req -in request -sha256 -days 36500 -set_serial "0x$(openssl rand -hex 15)" \
    -extfile extensions -out "$issue_name.crt" "$@"
}

# new_authority NAME COMMON_NAME
new_authority() {
  new_key "$1" ec
  issue "$1" "$2" "$1" basicConstraints=critical,CA:TRUE keyUsage=critical,keyCertSign
}
