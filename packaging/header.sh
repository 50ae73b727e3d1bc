#!/bin/sh
# header.sh: prints <brio/ioengine.h>, which is ioengine.h with the project's headers in place of their includes.
set -eu
cd "$(dirname "$0")/.."

exec awk '
function expand(file,    line, status, parts) {
	if (seen[file]++)
		return
	while ((status = getline line <file) > 0)
		if (line ~ /^#include "/ && split(line, parts, "\""))
			expand(parts[2])
		else
			print line
	if (status < 0) {
		print "header.sh: cannot read " file >"/dev/stderr"
		exit 1
	}
}
BEGIN { expand("ioengine.h") }'
