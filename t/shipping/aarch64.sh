#!/usr/bin/env bash
# Cross-compiles for aarch64 on Debian, and runs the unit tests and a job under qemu-user.
# Arguments go to make.
set -euo pipefail
cd "$(dirname "$0")/../.."

host=aarch64-linux-gnu
build=build/aarch64
root=$PWD/$build/root
qemu=(qemu-aarch64 -cpu max -L "/usr/$host" -E "LD_LIBRARY_PATH=$root/usr/lib/$host")

# Unpacked, not installed: multiarch would tie the machine's own libraries to their versions.
fetch_libraries() (
	apt=(apt-get -qq -o APT::Architecture=arm64 -o APT::Architectures=arm64 -o Dir::Cache="$root.new"
		-o Dir::State::Lists="$root.new/lists" -o Dir::State::status=/dev/null
		-o APT::Sandbox::User="$(id -un)")
	rm -rf "$root.new"
	mkdir -p "$root.new/lists/partial"
	cd "$root.new"
	"${apt[@]}" update
	"${apt[@]}" download liburing2 liburing-dev libaio-dev zlib1g zlib1g-dev libcmocka0 libcmocka-dev
	for package in *.deb; do dpkg --extract "$package" .; done
	mv "$root.new" "$root"
)

[ -d "$root" ] || fetch_libraries
PKG_CONFIG_LIBDIR=$root/usr/lib/$host/pkgconfig PKG_CONFIG_SYSROOT_DIR=$root \
	./configure --host=$host --build-dir=$build PKG_CONFIG=pkg-config \
	CPPFLAGS="-isystem $root/usr/include" LDFLAGS="-L$root/usr/lib/$host" \
	EMULATOR="${qemu[*]}"
make BUILD=$build WERROR=1 "$@" all check-unit check-reference
[ -z "$(find $build -name 'brio-*.so')" ] || { echo "an engine was built without its library" >&2 && exit 1; }

"${qemu[@]}" -d in_asm -D $build/instructions $build/brio --name=job --filename=$build/data \
	--unlink=1 --size=64k --rw=write --verify=crc32c --aux-path=$build --output=$build/report
grep -qw crc32cx $build/instructions || { echo "crc32c did not use ARMv8's instruction" >&2 && exit 1; }
