#!/bin/bash
# install.sh install|uninstall FOLDER BUILD VERSION: the files of an installation, under FOLDER.
set -euo pipefail
shopt -s nullglob
umask 022
action=$1 folder=$2 build=$3 version=$4

# These hold only our files, and go as a whole, with whatever an earlier version put there.
OWN_FOLDERS=(include/proftrace lib/proftrace share/cmake/proftrace share/doc/proftrace)

# place MODE PATH COMMAND...: the file's content is what the command prints.
place() {
	local mode=$1 path=$folder/$2
	shift 2
	# Never written in place, since running programs have the binary and the adapters mapped.
	rm -f "$path"
	[[ $action == uninstall ]] || "$@" | install -D -m "$mode" /dev/stdin "$path"
}

fill_in() {
	sed "s/@VERSION@/$version/" "tools/package/$1.in"
}

existing=$folder
while [[ ! -e $existing ]]; do
	existing=$(dirname "$existing")
done
if [[ ! -w $existing ]]; then
	echo "cannot write to $existing; use sudo, or PREFIX=\$HOME/.local" >&2
	exit 1
fi
if [[ $folder -ef . ]]; then
	echo "PREFIX is the checkout itself; choose another folder" >&2
	exit 1
fi

rm -rf "${OWN_FOLDERS[@]/#/"$folder"/}"
place 755 bin/proftrace cat "$build/proftrace"
place 644 share/man/man1/proftrace.1 "$build/proftrace" generate man
place 644 share/bash-completion/completions/proftrace "$build/proftrace" generate bash
place 644 share/fish/vendor_completions.d/proftrace.fish "$build/proftrace" generate fish
place 644 "share/zsh/${ZSH_FOLDER:-site-functions}/_proftrace" "$build/proftrace" generate zsh
place 644 share/pkgconfig/proftrace.pc fill_in proftrace.pc
for file in proftrace-config{,-version}.cmake; do
	place 644 "share/cmake/proftrace/$file" fill_in "$file"
done
for file in include/*.h include/proftrace/*.h; do
	place 644 "$file" cat "$file"
done
for file in "$build"/lib/libproftrace-*.so; do
	place 644 "lib/proftrace/${file##*/}" cat "$file"
done
for file in *.md docs/*.* docs/*/*.* tools/examples/*.*; do
	place 644 "share/doc/proftrace/$file" cat "$file"
done

for adapter in realm openmp; do
	[[ $action == uninstall || -e $build/lib/libproftrace-$adapter.so ]] ||
		echo "note: the $adapter adapter was not built; \`sudo make setup\` fetches what it needs" >&2
done
