#!/bin/bash
# in-qemu.sh KERNEL_VERSION COMMAND...: runs a command as root on one of Debian's kernels, under
# software emulation and with no network. It sees the host's files, and its changes are dropped.
set -euo pipefail
kernel=${PROFTRACE_CACHE:-/var/cache/proftrace}/linux-$1
shift

work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
mkdir -p "$work"/initrd/{bin,host,changes,root} "$work/exchange"
cp -r "$kernel/modules" "$work/initrd"
cp "$(command -v busybox)" "$work/initrd/bin"

{
	declare -p HOME "${!PROFTRACE@}" BUILD LEGION_PROF CI WAIT_SECONDS BATS_TEST_TIMEOUT 2>/dev/null || true
	# Forks and searches for files are slow here.
	echo "export POLL_SECONDS=0.5 PATH=/usr/sbin:/usr/bin"
	printf 'cd %q && ' "$PWD"
	printf '%q ' "$@"
} >"$work/exchange/command"

install /dev/stdin "$work/initrd/init" <<'END'
#!/bin/busybox sh
set -e
/bin/busybox --install -s /bin
for module in /modules/*; do insmod "$module"; done
options=trans=virtio,version=9p2000.L,msize=512000
mount -t 9p -o "$options,ro,cache=loose" host /host
mount -t tmpfs none /changes
mkdir /changes/upper /changes/work
mount -t overlay -o lowerdir=/host,upperdir=/changes/upper,workdir=/changes/work none /root
mount -t proc none /root/proc
mount -t sysfs none /root/sys
mount -t cgroup2 none /root/sys/fs/cgroup
mount -t devtmpfs none /root/dev
mkdir /root/dev/shm /root/dev/pts
mount -t tmpfs none /root/dev/shm
mount -t devpts none /root/dev/pts
mount -t tmpfs none /root/run
mkdir /root/run/exchange /root/run/tmp
mount -t 9p -o "$options" exchange /root/run/exchange
ln -s /proc/self/fd /root/dev/fd
ln -s fd/0 /root/dev/stdin
ln -s fd/1 /root/dev/stdout
ln -s fd/2 /root/dev/stderr
ip link set lo up
cp /bin/busybox /root/run
exec switch_root /root /bin/bash -c 'cd /run/exchange
	TMPDIR=/run/tmp bash command </dev/null 2>&1 | cat >output
	echo "${PIPESTATUS[0]}" >status
	/run/busybox poweroff -f'
END
(cd "$work/initrd" && find . | cpio --quiet --create --format newc >../initrd.cpio)

qemu-system-x86_64 -accel tcg -cpu max,-la57 -smp 2 -m 3G -nodefaults -display none -no-reboot \
	-kernel "$kernel/vmlinuz" -initrd "$work/initrd.cpio" -serial "file:$work/console" \
	-append 'console=ttyS0 panic=-1 quiet mitigations=off no_timer_check' \
	-virtfs local,path=/,mount_tag=host,security_model=none,readonly=on,multidevs=remap \
	-virtfs "local,path=$work/exchange,mount_tag=exchange,security_model=none" </dev/null &
qemu=$!
trap 'kill "$qemu"' INT TERM
wait "$qemu" || true

[[ ! -e $work/exchange/output ]] || cat "$work/exchange/output"
if [[ ! -s $work/exchange/status ]] || grep -qE 'Oops|BUG:' "$work/console"; then
	echo "the guest did not finish cleanly; its console:" >&2
	cat "$work/console" >&2
	exit 1
fi
exit "$(<"$work/exchange/status")"
