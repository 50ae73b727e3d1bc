#!/usr/bin/env bash
# run.sh BUILD [PART]...: tests install, dist, deb and static, each outside the checkout.
set -euo pipefail
cd "$(dirname "$0")/../.."

checkout=$PWD build=$1
shift
work=$(mktemp -d /var/tmp/brio-shipping.XXXXXX)
trap 'rm -rf "$work"' EXIT
release=$(sed -n 's/^#define BRIO_RELEASE "\(.*\)"/\1/p' lib/version.h)
tree=$work/brio-$release
engines=(http nbd rados rbd)
declare -A engine_tests=(
	[http]=http.Blocks.a_reader_lays_out_once_and_keeps_what_exists
	[nbd]=nbd.Requests.a_write_changes_only_its_range
	[rados]=rados.Objects.names_and_layout
	[rbd]=rbd.Images.the_size_is_the_images
)
MAKEFLAGS="-j$(nproc) --no-print-directory"
export MAKEFLAGS

die() {
	echo "FAILED: $*" >&2
	exit 1
}

# Shows a command's output only if it fails.
quietly() {
	"$@" >"$work/log" 2>&1 || { cat "$work/log" >&2 && die "$*"; }
}

silent() {
	quietly "$@"
	[ ! -s "$work/log" ] || die "$* said: $(cat "$work/log")"
}

# refuses TEXT COMMAND...
refuses() {
	! "${@:2}" >"$work/log" 2>&1 || die "${*:2} succeeded"
	grep -qF "$1" "$work/log" || die "${*:2} said: $(cat "$work/log")"
}

# verifies COMMAND...: writes and reads back 1 MiB on several engines, with a checksum from each library.
verifies() {
	local job
	for job in psync:crc32c libaio:md5 posixaio:xxhash mmap:sha256 sync:crc64; do
		quietly "$@" --name=job --filename=data --size=1m --rw=randwrite \
			--ioengine="${job%:*}" --verify="${job#*:}" --output-format=json --output=result.json
		quietly "$@" report result.json --fail-if='read.iops<1'
	done
}

links_mpi() {
	[[ $(objdump -p "$1") =~ NEEDED\ +libmpi ]]
}

# counts_two_hosts COMMAND...: runs a job of 256 writes, and expects the sum of two hosts.
counts_two_hosts() {
	quietly timeout 60 "$@" --name=job --size=1m --rw=write --verify=crc32c --unlink=1 \
		--output-format=json --output=hosts.json
	quietly python3 -c 'import json
*hosts, total = json.load(open("hosts.json"))["client_stats"]
assert (len(hosts), total["write"]["total_ios"]) == (2, 512), total'
}

# builds_the_example STAGE PREFIX: with only what is installed there.
builds_the_example() (
	local root=$1$2 flag
	cd "$work"
	flag=$(PKG_CONFIG_LIBDIR=$root/share/pkgconfig pkg-config --keep-system-cflags --cflags brio | xargs)
	silent cc -shared -fPIC -Wall -Wextra "-I$1${flag#-I}" -o slow.so "$root/share/doc/brio/examples/engine/slow.c"
	quietly "$root/bin/brio" --name=job --ioengine=external:slow.so --slow_delay=1 --size=64k --rw=write \
		--verify=crc32c --unlink=1
)

# runs_the_profiles ROOT: each built-in one, and its installed job file. Any verdict will do.
runs_the_profiles() (
	local file profile
	cd "$work"
	for file in "$checkout"/examples/profiles/*.fio; do
		for profile in "$(basename "$file" .fio)" "$1/share/doc/brio/${file#"$checkout"/}"; do
			"$1/bin/brio" check "$profile" . --runtime=50ms --size=4m --output-format=json \
				>check.json 2>log || [[ $? = [23] ]] || die "brio check $profile: $(cat log)"
			quietly python3 -c 'import json
report = json.load(open("check.json"))
assert report["brio"]["check"]["verdict"] and any(job["write"]["total_ios"] for job in report["jobs"])'
		done
	done
)

# runs_the_engines ROOT ENGINE...: a black-box test of each, which does I/O on a real server.
runs_the_engines() {
	local name tests=()
	for name in "${@:2}"; do tests+=("${engine_tests[$name]}"); done
	quietly python3 -B "$checkout/t/run.py" --binary "$1/bin/brio" "${tests[@]}"
	grep -q ' 0 skipped$' "$work/log" || die "an engine was not tested: $(cat "$work/log")"
}

# depends_on_its_libraries PACKAGE FILE
depends_on_its_libraries() {
	local library owner
	for library in $(objdump -p "$2" | awk '$1 == "NEEDED" { print $2 }'); do
		owner=$(dpkg --search "*/$(cc -print-multiarch)/$library" | cut -d: -f1 | head -n 1)
		dpkg --field "$1" Depends | grep -qwF "$owner" || die "no dependency of $1 gives $library"
	done
}

# Markdown without the targets of its links.
words() {
	sed -E 's/\[([^]]*)\]\([^)]*\)/\1/g'
}

test_install() {
	local stage="$work/a stage's" prefix='/opt/my tools' name built=()
	local root=$stage$prefix make=(make "BUILD=$build" "DESTDIR=$stage" "PREFIX=$prefix")
	local config=$build/config.mk

	[ -e "$config" ] || config=config.mk
	quietly "${make[@]}" install
	[ ! -e "$root/bin/fio" ] || die 'make install made a fio'
	diff <(cat doc/{,guides/}*.md | words) <(cat "$root"/share/doc/brio/doc/{,guides/}*.md | words)
	diff -r --exclude='*.md' doc "$root/share/doc/brio/doc"
	! grep -rE '\]\((\.\./)?t/' "$root/share/doc/brio" || die 'these links lead to no installed file'
	diff -r examples "$root/share/doc/brio/examples"
	(cd "$work" && quietly "$root/bin/brio" --parse-only "$root/share/doc/brio/examples/read-latency.fio")

	silent mandoc -Tlint -Wwarning "$root/share/man/man1/brio.1"
	MANPATH=$root/share/man LC_ALL=C.UTF-8 man --warnings brio 2>"$work/warnings" >"$work/manual"
	silent cat "$work/warnings"
	for name in $("$root/bin/brio" --cmdhelp=all | cut -d' ' -f1) \
		$("$root/bin/brio" --help | grep -oE '^  --[a-z-]+'); do
		grep -qE -- "^ +$name([ ,]|\$)" "$work/manual" || die "brio(1) has no entry for $name"
	done
	for name in "${engines[@]}"; do
		grep -qE "^ +$name( |\$)" "$work/manual" || die "brio(1) has no entry for ioengine=$name"
		if grep -qx "LOADABLE_ENGINES += $name" "$config"; then built+=("$name"); fi
	done
	[ ${#built[@]} = 0 ] || runs_the_engines "$root" "${built[@]}"
	runs_the_profiles "$root"
	builds_the_example "$stage" "$prefix"
	! links_mpi "$root/bin/brio" || die 'brio links MPI'
	if grep -q ^MPI_LIBS "$config"; then
		links_mpi "$root/bin/brio-mpi" || die 'no brio-mpi with MPI was installed'
		MANPATH=$root/share/man LC_ALL=C.UTF-8 man brio-mpi | diff "$work/manual" -
		(cd "$work" && counts_two_hosts mpirun --allow-run-as-root --oversubscribe -np 2 "$root/bin/brio-mpi")
	else
		silent find "$stage" -name 'brio-mpi*'
	fi
	silent shellcheck "$root/share/bash-completion/completions/brio"
	INSTALLED=$root quietly python3 -B -m unittest discover --start-directory t/shipping

	quietly "${make[@]}" install-fio
	quietly "${make[@]}" install-fio
	[[ $("$root/bin/fio" --version) = *brio* ]] || die 'fio is not brio'
	quietly "${make[@]}" uninstall
	silent find "$stage" ! -type d

	echo 'the real one' >"$root/bin/fio"
	! "${make[@]}" install-fio >"$work/log" 2>&1 || die 'install-fio passed over a real fio'
	quietly "${make[@]}" uninstall
	[ "$(cat "$root/bin/fio")" = 'the real one' ] || die 'a real fio was lost'
}

# The other parts work in the unpacked tarball, with a git that fails.
unpack() {
	[ ! -d "$tree" ] || return 0
	quietly make "BUILD=$work" dist
	tar --extract --file="$tree.tar.gz" --directory="$work"
	install -D /bin/false "$work/no-git/git"
	PATH=$work/no-git:$PATH
}

test_dist() {
	unpack
	cd "$tree"
	quietly ./configure
	quietly make build/obj/fio.o
	if grep -q ^MPI_LIBS config.mk; then quietly make build/obj/cluster/mpi.o; fi
	mkdir t/__pycache__ && touch t/__pycache__/stray.pyc
	(umask 077 && TZ=Asia/Tokyo quietly make dist)
	cmp "$tree.tar.gz" "build/brio-$release.tar.gz" || die 'the tarball does not reproduce itself'
}

# Building the package builds the tarball and runs its unit tests.
test_deb() {
	local package root=$work/unpacked name
	unpack
	cd "$tree"
	DEB_BUILD_OPTIONS="parallel=$(nproc)" quietly make deb
	[ "$(grep -c '^\[  PASSED  \]' "$work/log")" -ge "$(find t/unit -name '*.c' | wc -l)" ] ||
		die 'the build of the package did not run every unit test'
	package=$(echo "$tree"/build/brio_*.deb)
	quietly lintian --fail-on=error,warning "$tree"/build/*.deb

	dpkg --extract "$package" "$root"
	depends_on_its_libraries "$package" "$root/usr/bin/brio"
	! dpkg --field "$package" Depends | grep -E 'mpi|nbd|rbd|rados|curl|expat' ||
		die 'the package depends on MPI, or on the library of an engine'
	[[ $(dpkg --field "$package" Suggests) = *openssh-client* ]] || die 'the package does not suggest ssh'
	silent find "$root" -name 'brio-mpi*'
	quietly ls "$root"/usr/share/{man/man1/brio.1.gz,bash-completion/completions/brio} \
		"$root"/usr/share/{zsh/vendor-completions/_brio,doc/brio/examples/quick.fio}
	cd "$work"
	verifies "$root/usr/bin/brio"

	for name in "${engines[@]}"; do
		refuses "the package brio-$name" "$root/usr/bin/brio" "--enghelp=$name"
		package=$(echo "$tree/build/brio-$name"_*.deb)
		dpkg --extract "$package" "$root"
		depends_on_its_libraries "$package" "$root/usr/lib/brio/brio-$name.so"
	done
	runs_the_engines "$root/usr" "${engines[@]}"
	runs_the_profiles "$root/usr"
	dpkg --extract "$tree"/build/brio-dev_*.deb "$root"
	builds_the_example "$root" /usr
}

test_static() {
	local root=$work/empty enter=(chroot)
	unpack
	cd "$tree"
	quietly make static
	! grep -E '^(MPI_LIBS|LOADABLE_ENGINES)' build/static/config.mk ||
		die 'the static build would make brio-mpi or an engine'
	# packaging/static.c makes these fail, which must never matter to brio's own code.
	quietly find build/static/obj -name '*.o' -exec nm --undefined-only {} +
	! grep -wE 'dlopen|getaddrinfo|gethostbyname' "$work/log" ||
		die 'brio calls what the static binary lacks'
	install -D build/static/brio "$root/brio"
	[ "$(id -u)" = 0 ] || enter=(unshare --map-root-user chroot)
	verifies env -i "PATH=$PATH:/usr/sbin" "${enter[@]}" "$root" /brio
	# Here there is an OpenSSL configuration for it to trip over.
	cd "$work"
	verifies "$root/brio"
	refuses 'a static brio' "$root/brio" --name=job --ioengine=nbd
	refuses 'a static brio' "$root/brio" --name=job --ioengine=external:engine.so
	# In place of ssh, this starts the agent in the empty root, and passes over its arguments.
	install -D -m 644 /dev/null "$root/dev/null"
	PATH=$PATH:/usr/sbin ROOT=$root counts_two_hosts "$root/brio" --client=one --client=two \
		--ssh-command="sh -c 'exec ${enter[*]} \"\$ROOT\" /brio --agent'"
}

[ $# -gt 0 ] || set -- install dist deb static
for part; do
	began=$SECONDS
	cd "$checkout"
	"test_$part"
	echo "$part: passed in $((SECONDS - began)) s"
done
echo "$# passed, 0 failed"
