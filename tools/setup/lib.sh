# shellcheck shell=bash
# Shared by the set-up scripts. Each of those is quick and silent when its component is in place.

CACHE=${PROFTRACE_CACHE:-/var/cache/proftrace}
# Users without root run what is cached.
umask 022

say() {
	echo "setup: $*" >&2
}

die() {
	say "error: $*"
	exit 1
}

missing_packages() {
	local installed package
	installed=$(dpkg-query -W -f '${db:Status-Status} ${Package}\n' "$@" 2>/dev/null || true)
	for package in "$@"; do
		[[ $'\n'$installed$'\n' == *$'\n'"installed $package"$'\n'* ]] || echo "$package"
	done
}

apt_get() {
	DEBIAN_FRONTEND=noninteractive apt-get -qq -y -o DPkg::Lock::Timeout=600 \
		-o Acquire::Retries=3 -o Dpkg::Use-Pty=0 "$@" </dev/null
}

# install_packages NAME...: those Debian packages that are missing. It never removes one.
install_packages() {
	local missing
	command -v apt-get >/dev/null ||
		die "this is not Debian; install the equivalents of these and pass SETUP=no to make: $*"
	mapfile -t missing < <(missing_packages "$@" | sort -u)
	((${#missing[@]})) || return 0
	((EUID == 0)) || die "run this with sudo, or first: sudo apt-get install ${missing[*]}"
	say "installing ${missing[*]}"
	apt_get update || say "some package lists could not be updated; trying with those at hand"
	apt_get install --no-install-recommends --no-remove "${missing[@]}" >/dev/null ||
		die "apt-get could not install ${missing[*]}"
}

# cached NAME COMMAND...: unless $CACHE/NAME is complete, runs `COMMAND... $CACHE/NAME` to fill it.
# NAME carries the version. An interrupted attempt is started afresh, and a concurrent one awaited.
cached() {
	local folder=$CACHE/$1
	shift
	[[ ! -e $folder/.complete ]] || return 0
	if ! mkdir -p "$CACHE" 2>/dev/null || [[ ! -w $CACHE ]]; then
		die "cannot write to $CACHE; run this with sudo, or set PROFTRACE_CACHE to another folder"
	fi
	(
		flock 9
		[[ ! -e $folder/.complete ]] || exit 0
		rm -rf "$folder"
		mkdir "$folder"
		"$@" "$folder"
		touch "$folder/.complete"
	) 9>"$folder.lock"
}

# unpack_packages NAME... FOLDER: Debian packages' files without their scripts, as a command for `cached`.
unpack_packages() {
	local names=("${@:1:$#-1}") package download=(apt_get -o APT::Sandbox::User=root download)
	say "unpacking Debian's ${names[*]}"
	cd "${*: -1}" || return
	"${download[@]}" "${names[@]}" || { apt_get update && "${download[@]}" "${names[@]}"; } ||
		die "apt-get could not download ${names[*]}"
	for package in *.deb; do
		dpkg-deb --extract "$package" .
		rm "$package"
	done
}

# python_environment PIP_ARGUMENT... FOLDER: a virtual environment, as a command for `cached`.
python_environment() {
	local folder=${*: -1}
	install_packages python3-venv ca-certificates
	say "installing ${*:1:$#-1} from PyPI"
	/usr/bin/python3 -m venv "$folder"
	"$folder/bin/pip" install --quiet --disable-pip-version-check "${@:1:$#-1}"
}

# find_rust OLDEST: prints a folder with cargo and a rustc of at least that version.
# sudo resets PATH and HOME, so it also looks where rustup puts toolchains.
find_rust() {
	local folder version caller_home
	caller_home=$(getent passwd "${SUDO_USER:-root}" | cut -d: -f6)
	for folder in "$(dirname "$(command -v rustc)")" "$HOME/.cargo/bin" \
		"$caller_home"/.rustup/toolchains/*/bin; do
		[[ $folder == /* && -x $folder/cargo ]] || continue
		version=$("$folder/rustc" --version 2>/dev/null | cut -d' ' -f2) || continue
		if printf '%s\n' "$1" "$version" | sort --check=quiet --version-sort; then
			echo "$folder"
			return
		fi
	done
	install_packages rustc-web cargo-web
	echo /usr/bin
}
