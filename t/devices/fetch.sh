#!/bin/bash
# fetch.sh CACHE KERNEL: unpacks QEMU, a kernel and the guest's tools from Debian 12's packages.
# Nothing is installed, and what the cache already holds is kept.
set -euo pipefail
cache=$1 series=$2
tools=$cache/tools kernel=$cache/linux-$series

case $series in
6.1) image=linux-image-amd64 ;;
6.12) image=linux-image-6.12-amd64 ;;
*) echo "VM_KERNEL is 6.1 or 6.12, not $series" >&2 && exit 1 ;;
esac

exec 9>"$cache/lock"
flock 9
[ -e "$tools/.done" ] && [ -e "$cache/qemu/.done" ] && [ -e "$kernel/.done" ] && exit 0

# apt gets sources and lists of its own, since the host's may lack the backports.
apt=(-o Dir::Etc::sourcelist="$cache/apt/sources.list" -o Dir::Etc::sourceparts="$cache/apt/parts"
	-o Dir::State::lists="$cache/apt/lists" -o Dir::Cache="$cache/apt/cache" -o APT::Sandbox::User=root)
mkdir -p "$cache"/apt/{lists/partial,cache/archives/partial,parts}
mirror=http://deb.debian.org/debian
printf 'deb [signed-by=/usr/share/keyrings/debian-archive-keyring.gpg] %s main\n' "$mirror bookworm" \
	"$mirror-security bookworm-security" "$mirror bookworm-backports" >"$cache/apt/sources.list"
apt-get "${apt[@]}" -qq update

# unpack FOLDER PACKAGE...: with /bin, /sbin and /lib moved under /usr, as on the host.
unpack() {
	local folder=$1 name
	shift
	echo "unpacking $*"
	rm -rf "$folder"
	mkdir -p "$folder/.debs" "$folder/usr"
	(cd "$folder/.debs" && apt-get "${apt[@]}" -qq download "$@")
	for name in "$folder"/.debs/*.deb; do dpkg -x "$name" "$folder"; done
	for name in bin sbin lib; do
		[ -d "$folder/$name" ] || continue
		cp -al "$folder/$name" "$folder/usr/"
		rm -rf "${folder:?}/$name"
	done
	rm -rf "$folder/.debs"
}

# unpack_programs FOLDER RELEASE PACKAGE...: also the libraries that they need and the host lacks.
unpack_programs() {
	local folder=$1 release=$2 libraries
	shift 2
	[ ! -e "$folder/.done" ] || return 0
	libraries=$(apt-get "${apt[@]}" -s --no-install-recommends -t "$release" install "$@" |
		awk '$1 == "Inst" && $2 ~ /^lib/ && $3 ~ /^\(/ { print $2 "=" substr($3, 2) }')
	# shellcheck disable=SC2086 # one word for each library
	unpack "$folder" "${@/%//$release}" $libraries
	touch "$folder/.done"
}

unpack_programs "$tools" bookworm busybox-static kmod nvme-cli mdadm lvm2 dmsetup sg3-utils
# Debian 12's own QEMU has no FDP.
unpack_programs "$cache/qemu" bookworm-backports qemu-system-{x86,common,data} seabios

if [ ! -e "$kernel/.done" ]; then
	unpack "$kernel" "$(apt-cache "${apt[@]}" depends "$image" | awk '/Depends: linux-image/ { print $2 }')"
	rm -rf "$kernel"/usr/lib/modules/*/kernel/{sound,drivers/{gpu,media,net,staging,iio}}
	ln -sf "$tools/usr/bin/kmod" "$cache/depmod"
	LD_LIBRARY_PATH=$tools/usr/lib/x86_64-linux-gnu \
		"$cache/depmod" -b "$kernel/usr" "$(ls "$kernel/usr/lib/modules")" 2>/dev/null
	touch "$kernel/.done"
fi
