#!/bin/busybox sh
# shellcheck shell=dash
# The guest's first process. Its root is the host's, read-only, under the kernel's modules, the tools
# and a layer in memory that takes all writes.
set -e
/bin/busybox --install -s /bin
for module in /modules/*.ko; do insmod "$module"; done
mkdir /host /tools /kernel /memory /new
for share in host tools kernel; do
	mount -t 9p -o ro,trans=virtio,version=9p2000.L,msize=512000,cache=loose $share /$share
done
mount -t tmpfs -o size=75% tmpfs /memory
mkdir /memory/upper /memory/work
mount -t overlay -o lowerdir=/kernel:/tools:/host,upperdir=/memory/upper,workdir=/memory/work overlay /new
mount -t proc proc /new/proc
mount -t sysfs sysfs /new/sys
mount -t cgroup2 cgroup2 /new/sys/fs/cgroup
mount -t devtmpfs dev /new/dev
mount -t tmpfs tmpfs /new/run
mkdir /new/run/guest /new/run/lock /new/dev/shm /new/dev/pts
mount -t tmpfs tmpfs /new/dev/shm
mount -t devpts devpts /new/dev/pts
cp /command /start.sh /bin/busybox /new/run/guest/
exec switch_root /new /run/guest/busybox sh /run/guest/start.sh
