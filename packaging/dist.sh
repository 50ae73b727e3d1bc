#!/bin/sh
# dist.sh NAME FILE  writes the sources, in a folder called NAME, to a reproducible tarball
# dist.sh --list     lists them
# dist.sh --date     prints the time that they bear, in seconds since 1970
set -eu
cd "$(dirname "$0")/.."

# Without git, the sources are the folders but for what building leaves, and these files.
sources() {
	if [ -e .git ]; then
		git -c core.quotePath=false ls-files
	else
		find .ci .github ./*/ ./*.[ch] ./*.md .clang-* .flake8 .gitignore COPYING Makefile configure \
			\( -path ./build/ -o -name __pycache__ \) -prune -o ! -type d -print | sed 's,^\./,,'
	fi
}

# The files of an unpacked tarball keep its time, so it makes the same tarball again.
source_date() {
	if [ -n "${SOURCE_DATE_EPOCH:-}" ]; then
		echo "$SOURCE_DATE_EPOCH"
	elif [ -e .git ]; then
		git log -1 --format=%ct
	else
		stat --format=%Y Makefile
	fi
}

list=$(sources)
case $1 in
--list) echo "$list" ;;
--date) source_date ;;
*)
	echo "$list" | LC_ALL=C sort | tar --create --file="$2" --use-compress-program='gzip -9n' \
		--format=ustar --transform="s,^,$1/,S" --mtime="@$(source_date)" \
		--owner=0 --group=0 --numeric-owner --mode=u+w,go-w,a+rX --files-from=-
	;;
esac
