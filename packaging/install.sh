#!/bin/sh
# install.sh install BINARY GENERATED_DIR | uninstall | link-fio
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

# each_file COMMAND: runs COMMAND MODE SOURCE TARGET for every file of an installation.
each_file() {
	"$1" 755 "$binary" "$root/bin/brio"
	"$1" 644 "$generated/brio.1" "$root/share/man/man1/brio.1"
	"$1" 644 "$generated/brio.bash" "$root/share/bash-completion/completions/brio"
	"$1" 644 "$generated/_brio" "$root/$ZSH_DIR/_brio"
	for file in README.md COPYING doc/*.* examples/*.fio examples/*/*.fio; do
		"$1" 644 "$file" "$docs/$file"
	done
}

copy() {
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

binary=${2:-} generated=${3:-}
case $1 in
install) each_file copy ;;
uninstall)
	each_file remove
	if fio_is_ours; then rm -- "$fio"; fi
	if [ -d "$docs" ]; then find "$docs" -type d -empty -delete; fi
	;;
link-fio)
	if fio_is_ours; then exit; fi
	if [ -e "$fio" ] || [ -L "$fio" ]; then die "$fio exists, and is left alone; remove it first"; fi
	ln -sT brio -- "$fio"
	;;
esac
