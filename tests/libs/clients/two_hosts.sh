#!/bin/bash
# usage: unshare --map-root-user --net --uts two_hosts.sh MPIRUN_ARGUMENT...
# Makes a second host, wires it to this one alone, and runs mpirun with two ranks on each. Both
# hosts vanish with their processes. The status is 77 if they cannot be made.
set -euo pipefail

# Open MPI calls this script in place of ssh.
if [[ -v EAST ]]; then exec nsenter --target "$EAST" --net --uts sh -c "${*:2}"; fi

coproc unshare --net --uts sh -c 'hostname east && echo ready && exec cat'
export EAST=$COPROC_PID
{
  read -r <&"${COPROC[0]}" && hostname west && ip link add wire type veth peer wire netns "$EAST"
} || exit 77
connect() { echo "ip address add $1/24 dev wire && ip link set wire up && ip link set lo up"; }
sh -ec "$(connect 192.0.2.1)"
nsenter --target "$EAST" --net sh -ec "$(connect 192.0.2.2)"

mpirun --host 192.0.2.1:2,192.0.2.2:2 --mca plm_rsh_agent "$0" --mca oob_tcp_if_include wire \
  --mca btl self,vader,tcp --mca btl_tcp_if_include wire --bind-to none "$@"
awk '$1 == "wire:" { print $2, "bytes came over the wire" }' /proc/net/dev
