#!/usr/bin/env bash
# Runs `make check` in a copy of the tree, as an ordinary user on a machine that seems to have only
# liburing, libaio, zlib and cmocka. Arguments go to make.
set -euo pipefail
cd "$(dirname "$0")/../.."

work=$(mktemp -d /var/tmp/brio-minimal.XXXXXX)
trap 'rm -rf "$work"' EXIT
mkdir "$work"/{tree,bin,include,pkgconfig}
packaging/dist.sh --list | tar --create --files-from=- | tar --extract --directory="$work/tree"

# The optional programs are not on the PATH, and pkg-config knows no optional library.
cp --symbolic-link --no-clobber /usr/bin/* /usr/sbin/* "$work/bin" 2>/dev/null || true
rm -f "$work"/bin/{strace,fio,chromium,fusermount,fusermount3,git,valgrind} \
	"$work"/bin/{mpi*,ompi*,orte*,ssh,sshd,ssh-*}
for module in liburing zlib cmocka; do
	cp "$(pkg-config --variable=pcfiledir "$module")/$module.pc" "$work/pkgconfig"
done
# Their headers are still in /usr/include, so these stand before them.
for header in isa-l.h isa-l/{crc,crc64}.h openssl/{crypto,evp}.h xxhash.h blkid.h blkid/blkid.h \
	numa.h numaif.h jansson.h mpi.h fuse.h fuse3/fuse.h libnbd.h rbd/librbd.h rados/librados.h \
	curl/curl.h expat.h; do
	install -D /dev/stdin "$work/include/$header" <<<'#error this library is optional'
done

user=()
if [ "$(id -u)" = 0 ]; then
	chown -R --no-dereference nobody: "$work"
	user=(setpriv --reuid=nobody --regid="$(id -g nobody)" --clear-groups)
fi
bare() {
	"${user[@]}" env -i HOME="$work" PATH="$work/bin" LANG=C.UTF-8 CPATH="$work/include" \
		MAKEFLAGS="-j$(nproc)" "$@"
}

cd "$work/tree"
bare ./configure --minimal
grep -v ^CONFIGURE_ARGS config.mk >"$work/on-request.mk"
bare PKG_CONFIG_LIBDIR="$work/pkgconfig" ./configure
# --minimal must be the same as their absence.
grep -v ^CONFIGURE_ARGS config.mk | diff "$work/on-request.mk" -

bare make WERROR=1 CFLAGS=-O1 "$@" check | tee "$work/log"
[ ! -e brio-mpi ] || { echo "brio-mpi was built without MPI" >&2 && exit 1; }
[ -z "$(find . -name 'brio-*.so')" ] || { echo "an engine was built without its library" >&2 && exit 1; }
for reason in root FUSE strace fio chromium Jansson OpenSSL xxHash NUMA; do
	grep -qE "^skipped [0-9]+: needs $reason\$" "$work/log" ||
		{ echo "no test was skipped for want of $reason" >&2 && exit 1; }
done
