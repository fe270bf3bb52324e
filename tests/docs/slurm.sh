#!/bin/bash
# A Slurm cluster of one node, in this folder. It trusts everybody, so it gets a network of its own.
set -euo pipefail
[[ ${1-} == isolated ]] || exec unshare --net --uts "$0" isolated
slurm=$PROFTRACE_CACHE/slurm-1/usr

cat >slurm.conf <<END
ClusterName=test
SlurmctldHost=localhost(127.0.0.1)
AuthType=auth/none
CredType=cred/none
ProctrackType=proctrack/linuxproc
MailProg=/bin/true
PluginDir=$(echo "$slurm"/lib/*/slurm-wlm)
StateSaveLocation=$PWD/state
SlurmdSpoolDir=$PWD/spool
SlurmctldPidFile=$PWD/slurmctld.pid
SlurmdPidFile=$PWD/slurmd.pid
SlurmdParameters=config_overrides
NodeName=localhost NodeAddr=127.0.0.1 CPUs=2
PartitionName=all Nodes=ALL Default=YES State=UP
END
mkdir state spool
ip link set lo up
# With no other address than 127.0.0.1, the resolver says that there is no IPv4.
ip address add 127.0.0.2/8 dev lo
hostname localhost
"$slurm/sbin/slurmctld-wlm" -D &
exec "$slurm/sbin/slurmd-wlm" -D -d "$slurm/sbin/slurmstepd-wlm"
