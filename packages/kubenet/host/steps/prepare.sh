# shellcheck shell=sh disable=SC2154,SC2034
# The first step: checks the host, installs what it lacks, and reports its public key. The network is not touched.
ssh_client=${1-} ssh_address=${3-}

has_kernel_wireguard() { [ -d /sys/module/wireguard ] || modprobe wireguard 2>/dev/null; }

install_tools() {
  lacks='' apt='' dnf=''
  need() { have "$1" || lacks="$lacks $1" apt="$apt $2" dnf="$dnf $3"; }
  need wg wireguard-tools wireguard-tools
  need iptables iptables iptables
  need ping iputils-ping iputils
  need nsenter util-linux util-linux
  has_kernel_wireguard || need wireguard-go wireguard-go wireguard-go
  [ -n "$lacks" ] || return 0
  install_packages "${lacks# }" "${apt# }" "${dnf# }"
  check_netfilter
  [ -z "$problems" ] || fail "this host cannot join the mesh, and is unchanged but for new packages:$problems"
}

# key_in FILE: prints the public key, and makes the pair first if the file is missing or empty, as the role could leave it.
key_in() {
  old_key=$(read_kept "$1") || exit
  if [ -z "$old_key" ]; then new_key=$(wg genkey) && put_text "$1" 600 "$new_key" || exit; fi
  public_key_of "$1"
}

# A new key is only staged here. It takes effect in the next step, when the peers learn of it.
current_key() {
  [ -s "$key_file" ] || put_text "$state/key-version" 644 "$key_version"
  version=1
  [ ! -f "$state/key-version" ] || read -r version <"$state/key-version"
  if [ "$version" = "$key_version" ]; then key_in "$key_file"; else key_in "$key_file.staged-$key_version"; fi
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
find_uplinks

if $leave_to_ansible; then
  [ -f "$role_unit" ] || [ -d "$role_backup" ] || fail "the Ansible role does not run here. Remove leaveToAnsible."
  public_key=$(public_key_of "$key_file")
else
  ask_runtime
  predecessor='' flannel_file='' inherited_routes=''
  if $adopt; then check_predecessor; else check_flannel_is_gone; fi
  check_program_folder
  check_ipv6
  check_netfilter
  check_config_folder
  check_plugin_folder
  check_links
  check_networks
  check_firewalls
  stop_if_refused
  install_tools
  serve_plugins
  note_config_folder
  public_key=$(current_key)
fi

# The others will probe these until this step runs again, which an address from DHCP may not outlast.
lan_addresses=
for lan in $routes; do lan_addresses="$lan_addresses $(first_address to "$lan" permanent)"; done
echo "kubenet-host $public_key ${default_address:-unknown}$lan_addresses"
