# shellcheck shell=dash
# In the guest: names the devices, runs the command, sends its output and status to the host, and powers off.
export PATH=/usr/sbin:/usr/bin:/usr/local/bin HOME=/root DM_DISABLE_UDEV=1 MDADM_NO_UDEV=1
ln -s /proc/self/fd /dev/fd
ln -s fd/0 /dev/stdin
ln -s fd/1 /dev/stdout
ln -s fd/2 /dev/stderr

# Binding one controller at a time gives the same names at every boot.
echo 0 >/sys/bus/pci/drivers_autoprobe
/usr/sbin/modprobe -a nvme configfs
mount -t configfs configfs /sys/kernel/config
for index in 0 1 2 3 4 5; do
	echo "0000:00:1$index.0" >/sys/bus/pci/drivers/nvme/bind
	until [ -e "/dev/ng${index}n1" ]; do usleep 20000; done
done

port() {
	local name
	name=$(grep -lx "$1" /sys/class/virtio-ports/*/name)
	echo "/dev/$(basename "${name%/name}")"
}

# A port can be opened only once, so /dev/stdout must be a pipe.
mkfifo /run/guest/stdout /run/guest/stderr
cat /run/guest/stdout >"$(port stdout)" &
stdout=$!
cat /run/guest/stderr >"$(port stderr)" &
stderr=$!
setsid /usr/bin/bash /run/guest/command </dev/null >/run/guest/stdout 2>/run/guest/stderr
status=$?
# A process that the command left behind may hold the pipes open.
(sleep 10 && kill $stdout $stderr) &
wait $stdout $stderr
echo $status >"$(port status)"
/run/guest/busybox poweroff -n -f
