# shellcheck shell=sh disable=SC2154,SC2034
# The first step: checks the host, installs what it lacks, and reports its public key. The network is not touched.
ssh_client=${1-} ssh_address=${3-}

# first_address IP_ADDRESS_FILTER...
first_address() { ip -o address show "$@" scope global | awk '!/temporary|deprecated/ { sub(/\/.*/, "", $4); print $4; exit }'; }

find_default_route() {
  default_nic='' default_address=''
  for family in -4 -6; do
    # shellcheck disable=SC2046
    set -- $(ip -o $family route show default | head -n 1)
    while [ $# -gt 1 ]; do
      case $1 in dev) default_nic=${default_nic:-$2} ;; src) default_address=$2 ;; esac
      shift
    done
    [ -n "$default_nic" ] || continue
    case $family in -4) everything=0.0.0.0/0 ;; *) everything=::/0 ;; esac
    default_address=${default_address:-$(first_address dev "$default_nic" to $everything)}
    break
  done
  default_address=${default_address:-$ssh_address}
}

has_kernel_wireguard() { [ -d /sys/module/wireguard ] || modprobe wireguard 2>/dev/null; }

install_tools() {
  lacks='' apt='' dnf=''
  need() { have "$1" || lacks="$lacks $1" apt="$apt $2" dnf="$dnf $3"; }
  need wg wireguard-tools wireguard-tools
  need iptables iptables iptables
  need ping iputils-ping iputils
  need nsenter util-linux util-linux
  has_kernel_wireguard || need wireguard-go wireguard-go wireguard-go
  [ -z "$lacks" ] || install_packages "${lacks# }" "${apt# }" "${dnf# }"
  # Links in an earlier folder stay until the cleanup: a revert may need them, and not run this step.
  provide_cni_plugins "$cni_bin_dir" "$state/plugins" bridge host-local loopback portmap
}

# public_key_of FILE: makes the key first, unless the file holds one. The role could leave it empty.
public_key_of() {
  [ -s "$1" ] && wg pubkey <"$1" 2>/dev/null && return
  new_key=$(wg genkey) && put_text "$1" 600 "$new_key" && wg pubkey <"$1"
}

# A new key is only staged here. It takes effect in the next step, when the peers learn of it.
current_key() {
  [ -s "$key_file" ] || put_text "$state/key-version" 644 "$key_version"
  version=1
  [ ! -f "$state/key-version" ] || read -r version <"$state/key-version"
  if [ "$version" = "$key_version" ]; then public_key_of "$key_file"; else public_key_of "$key_file.staged-$key_version"; fi
}

# Until an interrupted rollout has gone back or forward, nobody knows which key is the current one.
wait_for_trial() {
  waits=0
  while [ -d "$trial" ] && [ $((waits += 1)) -le 90 ]; do sleep 1; done
}

check_owner
stop_if_refused
wait_for_trial
have ip || install_packages ip iproute2 iproute
find_default_route

if $leave_to_ansible; then
  [ -f "$role_unit" ] || [ -d "$role_backup" ] || fail "the Ansible role does not run here. Remove leaveToAnsible."
  public_key=$(wg pubkey <"$key_file")
else
  if $adopt && [ -f "$role_unit" ]; then check_role; fi
  check_cni_files
  check_links
  check_networks
  check_firewalls
  stop_if_refused
  install_tools
  public_key=$(current_key)
fi

# The others will probe these until this step runs again, which an address from DHCP may not outlast.
lan_addresses=
for lan in $routes; do lan_addresses="$lan_addresses $(first_address to "$lan" permanent)"; done
echo "kubenet-host $public_key ${default_address:-unknown}$lan_addresses"
