#!/usr/bin/env bash
# Runs a command with a Slurm cluster of one node, which listens on the loopback address and ends with the command.
#
#   local-slurm.sh ./slurm.sh 4 test
#
# It needs root, and Debian's slurmctld, slurmd, slurm-client and munge.
set -euo pipefail
node=$(hostname -s)
if [[ $(getent ahostsv4 "$(hostname)") != 127.* ]]; then
  echo "Slurm listens on the address of $(hostname), which is not a loopback address" >&2
  exit 2
fi
cluster=$(mktemp -d)
daemons=()
stop() {
  ((${#daemons[@]} == 0)) || kill "${daemons[@]}" || true
  wait
  rm -rf "$cluster"
}
trap stop EXIT
chmod 755 "$cluster"

export SLURM_CONF=$cluster/slurm.conf
cat >"$SLURM_CONF" <<CONF
ClusterName=local
SlurmctldHost=$node
SlurmctldPort=16817
SlurmdPort=16818
CommunicationParameters=NoInAddrAny,NoCtldInAddrAny
AuthInfo=socket=$cluster/munge.socket
SlurmUser=root
StateSaveLocation=$cluster/state
SlurmdSpoolDir=$cluster/spool
SlurmctldPidFile=$cluster/slurmctld.pid
SlurmdPidFile=$cluster/slurmd.pid
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
MpiDefault=none
SelectType=select/cons_tres
SelectTypeParameters=CR_CPU
SlurmdParameters=config_overrides
NodeName=$node CPUs=2
PartitionName=main Nodes=ALL Default=YES State=UP
CONF
mkdir "$cluster/state" "$cluster/spool"
mungekey --create --keyfile "$cluster/munge.key"
munged --foreground --force --key-file "$cluster/munge.key" --socket "$cluster/munge.socket" \
  --pid-file "$cluster/munge.pid" --seed-file "$cluster/munge.seed" >"$cluster/munge.log" 2>&1 &
daemons+=($!)

await() {
  for _ in {1..120}; do
    eval "$1" && return
    sleep 0.5
  done
  tail "$cluster"/*.log >&2
  return 2
}
await '[[ -S $cluster/munge.socket ]]'
for daemon in slurmctld slurmd; do
  "$daemon" -D >"$cluster/$daemon.log" 2>&1 &
  daemons+=($!)
done
await '[[ $(sinfo --noheader --format=%T 2>/dev/null) == idle ]]'
"$@"
