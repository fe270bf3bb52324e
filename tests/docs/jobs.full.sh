# shellcheck shell=bash
# A real Slurm, and a copy of the tracer that can be given capabilities.
SLURM=$PROFTRACE_CACHE/slurm-1/usr SCRATCH=$PWD/scratch
mkdir bin slurm "$SCRATCH"
cp "$PROFTRACE" bin
ln -s build/examples/pipeline app
PATH=$PWD/bin:$SLURM/bin:$PATH
LD_LIBRARY_PATH=$(echo "$SLURM"/lib/*/slurm-wlm)
export LD_LIBRARY_PATH SLURM_CONF=$PWD/slurm/slurm.conf

start env -C slurm "$ROOT/tests/docs/slurm.sh" >slurm/log 2>&1
IN_CLUSTER=(nsenter --target "$PID" --net --uts)

cluster_is_up() {
	[[ -e $SLURM_CONF && $("${IN_CLUSTER[@]}" sinfo -ho %t) == idle ]]
}

srun() {
	wait_until cluster_is_up
	"${IN_CLUSTER[@]}" srun "$@"
	judge "$SCRATCH"/prof_{0,1}.gz
}
