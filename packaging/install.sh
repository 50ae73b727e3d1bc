#!/bin/sh
# install.sh install BINARY GENERATED_DIR [MPI_BINARY] | uninstall | link-fio
# The Makefile passes DESTDIR, PREFIX and ZSH_DIR in the environment, so they need no quoting.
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
	for file in README.md COPYING doc/*.* examples/*.fio examples/*/*.fio; do
		"$1" 644 "$file" "$docs/$file"
	done
}

# The same for brio-mpi, which shares brio's manual and completion.
each_mpi_file() {
	"$1" 755 "$mpi_binary" "$root/bin/brio-mpi"
	"$1" link brio.1 "$root/share/man/man1/brio-mpi.1"
	"$1" link brio "$root/share/bash-completion/completions/brio-mpi"
}

copy() {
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

fio_is_ours() {
	[ "$(readlink -- "$fio")" = brio ]
}

binary=${2:-} generated=${3:-} mpi_binary=${4:-}
case $1 in
install)
	each_file copy
	if [ -n "$mpi_binary" ]; then each_mpi_file copy; fi
	;;
uninstall)
	each_file remove
	each_mpi_file remove
	if fio_is_ours; then rm -- "$fio"; fi
	if [ -d "$docs" ]; then find "$docs" -type d -empty -delete; fi
	;;
link-fio)
	if fio_is_ours; then exit; fi
	if [ -e "$fio" ] || [ -L "$fio" ]; then die "$fio exists, and is left alone; remove it first"; fi
	ln -sT brio -- "$fio"
	;;
esac
