#!/bin/sh
# install.sh install BINARY GENERATED_DIR [MPI_BINARY] | install-header | uninstall | link-fio
# The Makefile passes DESTDIR, PREFIX, ZSH_DIR and ENGINES in the environment, so they need no quoting.
set -eu

die() {
	echo "install: $1" >&2
	exit 1
}

case $PREFIX in /*) ;; *) die "PREFIX=$PREFIX: give a path that starts with /" ;; esac
root=${DESTDIR:-}$PREFIX
docs=$root/share/doc/brio
fio=$root/bin/fio

# each_file COMMAND: runs COMMAND MODE SOURCE TARGET for every file of brio itself.
each_file() {
	"$1" 755 "$binary" "$root/bin/brio"
	"$1" 644 "$generated/brio.1" "$root/share/man/man1/brio.1"
	"$1" 644 "$generated/brio.bash" "$root/share/bash-completion/completions/brio"
	"$1" 644 "$generated/_brio" "$root/$ZSH_DIR/_brio"
	for file in README.md COPYING doc/*.* doc/guides/*.md examples/*.fio examples/*/*.*; do
		"$1" 644 "$file" "$docs/$file"
	done
}

# The same for brio-mpi, which shares brio's manual and completion.
each_mpi_file() {
	"$1" 755 "$mpi_binary" "$root/bin/brio-mpi"
	"$1" link brio.1 "$root/share/man/man1/brio-mpi.1"
	"$1" link brio "$root/share/bash-completion/completions/brio-mpi"
}

# The same for what an external engine is built with.
each_header_file() {
	"$1" output packaging/header.sh "$root/include/brio/ioengine.h"
	"$1" output pkg_config_file "$root/share/pkgconfig/brio.pc"
}

pkg_config_file() {
	printf 'prefix=%s\n' "$(printf %s "$PREFIX" | sed "s/[ #\"'\\\\]/\\\\&/g")"
	sed "s/@release@/$(sed -n 's/^#define BRIO_RELEASE "\(.*\)"/\1/p' lib/version.h)/
		s/@engine_version@/$(sed -n 's/^#define BRIO_ENGINE_VERSION //p' ioengine.h)/" packaging/brio.pc.in
}

copy() {
	if [ "$1" = output ]; then
		install -D -T -m 644 -- /dev/null "$3"
		"$2" >"$3"
		return
	fi
	if [ "$1" = link ]; then
		ln -sfT -- "$2" "$3"
		return
	fi
	install -D -T -m "$1" -- "$2" "$3"
	# The tests are not installed, so links to them become plain text.
	case $2 in *.md) sed -i -E 's,\[([^]]*)\]\((\.\./)?t/[^)]*\),\1,g' -- "$3" ;; esac
}

remove() {
	rm -f -- "$3"
}

remove_engines() {
	for folder in engines/*/; do rm -f -- "$root/lib/brio/brio-$(basename "$folder").so"; done
}

fio_is_ours() {
	[ "$(readlink -- "$fio")" = brio ]
}

binary=${2:-} generated=${3:-} mpi_binary=${4:-}
case $1 in
install)
	each_file copy
	each_header_file copy
	# An engine that this build lacks must not be left from an earlier one.
	remove_engines
	for engine in $ENGINES; do copy 644 "$engine" "$root/lib/brio/${engine##*/}"; done
	if [ -n "$mpi_binary" ]; then each_mpi_file copy; fi
	;;
install-header)
	each_header_file copy
	;;
uninstall)
	each_file remove
	each_mpi_file remove
	each_header_file remove
	remove_engines
	if fio_is_ours; then rm -- "$fio"; fi
	for folder in "$docs" "$root/lib/brio" "$root/include/brio"; do
		if [ -d "$folder" ]; then find "$folder" -type d -empty -delete; fi
	done
	;;
link-fio)
	if fio_is_ours; then exit; fi
	if [ -e "$fio" ] || [ -L "$fio" ]; then die "$fio exists, and is left alone; remove it first"; fi
	ln -sT brio -- "$fio"
	;;
esac
