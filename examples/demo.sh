#!/bin/sh
# demo.sh BRIO DIR: runs demo.fio in a scratch folder inside DIR, and removes the folder however
# the run ends. BRIO is an absolute path, or a command on PATH.
set -eu

brio=$1
job=$(realpath -- "$(dirname -- "$0")/demo.fio")
parent=$(realpath -e -- "$2")

scratch=
trap 'rm -rf "$scratch"' EXIT
trap 'exit 1' HUP INT QUIT PIPE TERM
scratch=$(mktemp -d "$parent/brio-demo.XXXXXX")

printf 'Running %s in %s; "make demo DEMO_DIR=DIR" tries another disk.\n\n' "$job" "$parent"
cd "$scratch"
"$brio" "$job"
