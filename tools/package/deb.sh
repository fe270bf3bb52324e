#!/bin/bash
# deb.sh FOLDER BUILD VERSION: writes a Debian package of the build to FOLDER.
set -euo pipefail
shopt -s nullglob
umask 022
folder=$1 build=$2 version=$3

work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
root=$work/root
mkdir -p "$root/DEBIAN" "$work/debian"

ZSH_FOLDER=vendor-completions tools/package/install.sh install "$root/usr" "$build" "$version"
gzip -9n "$root/usr/share/man/man1/proftrace.1"
programs=("$root/usr/bin/proftrace" "$root"/usr/lib/proftrace/*.so)
strip --strip-debug "${programs[@]}"

# dpkg-shlibdeps wants to run in a source package.
touch "$work/debian/control"
depends=$(cd "$work" && dpkg-shlibdeps -O --warnings=0 "${programs[@]}" 2>"$work/log") ||
	{ cat "$work/log" >&2 && exit 1; }

cat >"$root/DEBIAN/control" <<END
Package: proftrace
Version: $version
Architecture: $(dpkg --print-architecture)
Maintainer: ${DEB_MAINTAINER:-The proftrace project}
Installed-Size: $(du -sk "$root/usr" | cut -f1)
Depends: ${depends#shlibs:Depends=}
Recommends: libdw1, libomp5
Section: devel
Priority: optional
Description: eBPF tracer for task-parallel programs
 Shows which task ran where, what it waited for, and which chain of tasks,
 copies and effects set a run's length. It traces Realm, Legion, OpenMP and
 runtimes that use its probe header, and writes Legion Prof logs.
END
(cd "$root" && find usr -type f -print0 | sort -z | xargs -0 md5sum >DEBIAN/md5sums)
dpkg-deb --root-owner-group --build "$root" "$folder"
