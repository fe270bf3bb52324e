#!/bin/bash
# in-debian-root.sh FOLDER COMMAND: runs a shell command as a plain user with sudo rights, in a minimal
# Debian 12. Changes are kept in FOLDER, for the next call. FOLDER/home is that user's home.
# The cache entries named in $SHARED_CACHE are the host's.
set -euo pipefail
CACHE=${PROFTRACE_CACHE:-/var/cache/proftrace}
USER_ID=4321

if [[ ${1-} != --inside ]]; then
	exec unshare --mount --propagation private "$0" --inside "$@"
fi
folder=$(realpath "$2")
root=$folder/root

if [[ ! -d $root ]]; then
	cp -a "$CACHE/debian-12/root" "$root"
	# Package registries are reached the way the host reaches them.
	for file in /etc/{hosts,resolv.conf,pip.conf} /usr/local/share/ca-certificates; do
		[[ ! -e $file ]] || cp -rL --parents "$file" "$root"
	done
	chroot "$root" useradd --uid "$USER_ID" --home-dir /home/user --no-create-home user
	echo 'user ALL=(ALL) NOPASSWD:SETENV: ALL' >"$root/etc/sudoers.d/user"
	printf '#!/bin/sh\nexit 101\n' | install /dev/stdin "$root/usr/sbin/policy-rc.d"
	echo force-unsafe-io >"$root/etc/dpkg/dpkg.cfg.d/no-fsync"
	mkdir -p "$root/home/user" "$folder/home"
	chown -R "$USER_ID:$USER_ID" "$folder/home"
fi

# Unlike chroot, pivot_root lets programs inside make namespaces of their own.
mount --bind "$root" "$root"
mount --bind "$folder/home" "$root/home/user"
for system in dev proc sys; do
	mount --rbind "/$system" "$root/$system"
done
for entry in ${SHARED_CACHE-}; do
	mount --mkdir --bind "$CACHE/$entry" "$root/var/cache/proftrace/$entry"
done
cd "$root"
pivot_root . mnt
umount --lazy /mnt
cd /home/user
exec setpriv --reuid "$USER_ID" --regid "$USER_ID" --init-groups --reset-env bash -ec "$3"
