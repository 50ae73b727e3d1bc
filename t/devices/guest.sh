#!/bin/bash
# guest.sh COMMAND [ARGUMENT...]: runs a command as root in a QEMU guest that has emulated NVMe.
# The output and exit status are the command's; 124 is a timeout, and 125 a failure of the guest.
#
# The guest starts in the current folder, and sees the host's files at their own paths. Its writes stay
# in its memory. It has no network and no udev. case.py lists its namespaces.
#
#   VM_KERNEL   6.12 (the default) or 6.1
#   VM_CACHE    where QEMU, the kernels and the tools are kept; build/guest by default
#   VM_TIMEOUT  in seconds; 300 by default
#   FIO         is passed on
set -Eeuo pipefail
here=$(dirname "$(realpath "$0")")
series=${VM_KERNEL:-6.12} timeout=${VM_TIMEOUT:-300}

fail() {
	echo "guest.sh: $*" >&2
	exit 125
}
trap 'fail "line $LINENO failed"' ERR
[ $# -ge 1 ] || fail "usage: guest.sh COMMAND [ARGUMENT...]"

cache=$(realpath -m "${VM_CACHE:-$here/../../build/guest}")
mkdir -p "$cache"
"$here/fetch.sh" "$cache" "$series" >&2
tools=$cache/tools kernel=$cache/linux-$series qemu=$cache/qemu/usr
busybox=$tools/usr/bin/busybox

run=$(mktemp -d "$cache/run.XXXXXX") pid=
clean_up() {
	if [ -n "$pid" ] && kill "$pid" 2>/dev/null; then wait "$pid" || true; fi
	rm -rf "$run"
}
trap clean_up EXIT
trap 'exit 130' INT
trap 'exit 143' TERM

# The initramfs holds busybox, the modules that reach the host's files, and the command.
mkdir -p "$run"/root/{bin,modules,dev}
cp "$busybox" "$run/root/bin/"
install "$here/init.sh" "$run/root/init"
cp "$here/start.sh" "$run/root/"
ln -s "$tools/usr/bin/kmod" "$run/modprobe"
order=10
LD_LIBRARY_PATH=$tools/usr/lib/x86_64-linux-gnu "$run/modprobe" -d "$kernel/usr" -S "$(ls "$kernel/usr/lib/modules")" \
	--show-depends -a virtio_pci virtio_console 9pnet_virtio 9p overlay |
	awk '$1 == "insmod" && !seen[$2]++ { print $2 }' |
	while read -r module; do
		case $module in
		*.xz) "$busybox" xzcat "$module" ;;
		*) cat "$module" ;;
		esac >"$run/root/modules/$((order++)).ko"
	done
printf '%s\n' "cd ${PWD@Q}" "${FIO:+export FIO=${FIO@Q}}" "exec ${*@Q}" >"$run/root/command"
(cd "$run/root" && find . | "$busybox" cpio -o -H newc 2>/dev/null) >"$run/initrd"

# case.py looks for brio.guest before it touches a device.
boot="console=ttyS0 quiet panic=-1 mitigations=off cryptomgr.notests tsc=reliable brio.guest"
boot+=" nvme.poll_queues=1 nvme_core.multipath=N"
arguments=(-machine q35 -accel tcg -cpu max -smp 2 -m 1536 -L "$qemu/share/qemu" -L "$qemu/share/seabios"
	-nodefaults -no-user-config -nic none -display none -no-reboot -serial "file:$run/console"
	-kernel "$kernel"/boot/vmlinuz-* -initrd "$run/initrd" -append "$boot" -device virtio-serial-pci)
for port in stdout stderr status; do
	arguments+=(-chardev "file,id=$port,path=$run/$port" -device "virtserialport,chardev=$port,name=$port")
done
for share in host=/ tools="$tools" kernel="$kernel"; do
	arguments+=(-virtfs "local,mount_tag=${share%%=*},path=${share#*=},security_model=none,readonly=on,multidevs=remap")
done

# nvme INDEX SERIAL SIZE NAMESPACE_PROPERTIES [CONTROLLER_PROPERTIES]
nvme() {
	truncate -s "$3" "$run/$2.img"
	arguments+=(-drive "id=d$1,file=$run/$2.img,format=raw,if=none,discard=unmap,cache=unsafe"
		-device "nvme,id=c$1,addr=0x1$1,serial=$2${5:+,$5}"
		-device "nvme-ns,drive=d$1,bus=c$1,nsid=1${4:+,$4}")
}
sectors_4k=logical_block_size=4096,physical_block_size=4096
nvme 0 plain 1G "" ocp=on
nvme 1 pi16 256M "$sectors_4k,ms=8,pi=1"
nvme 2 zns 1G "$sectors_4k,zoned=on,zoned.zone_size=4M,zoned.zone_capacity=3M,zoned.max_open=14,zoned.max_active=14"
nvme 3 pi64 256M "$sectors_4k,ms=16,mset=1,pi=1,pif=2"
arguments+=(-device "nvme-subsys,id=subsystem,nqn=fdp,fdp=on,fdp.runs=128K,fdp.nrg=1,fdp.nruh=8")
nvme 4 fdp 1G "$sectors_4k,fdp.ruhs=0-7" subsys=subsystem
nvme 5 pair 16M ""
# The kernel numbers these two as it finds them, so they must be alike.
truncate -s 16M "$run/second.img"
arguments+=(-drive "id=second,file=$run/second.img,format=raw,if=none,discard=unmap" -device "nvme-ns,drive=second,bus=c5,nsid=2")

mkfifo "$run/stdout" "$run/stderr"
cat "$run/stdout" &
cat "$run/stderr" >&2 &
exec 7>"$run/stdout" 8>"$run/stderr"
timeout -k 5 "$timeout" env LD_LIBRARY_PATH="$qemu/lib/x86_64-linux-gnu" QEMU_MODULE_DIR="$qemu/lib/x86_64-linux-gnu/qemu" \
	"$qemu/bin/qemu-system-x86_64" "${arguments[@]}" </dev/null >&2 7>&- 8>&- &
pid=$! status=0
wait "$pid" || status=$?
pid=
exec 7>&- 8>&-
wait

[ ! -s "$run/status" ] || exit "$(<"$run/status")"
tail -n 25 "$run/console" >&2 || true
case $status in
124 | 137) echo "guest.sh: no end after $timeout s" >&2 && exit 124 ;;
*) fail "the guest stopped without a status; QEMU's was $status" ;;
esac
