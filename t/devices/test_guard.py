"""The guard on NVMe namespaces, and on the members of md arrays and LVM volume groups."""

from pathlib import Path

from blackbox.disks import statistics
from blackbox.harness import flags

from .case import BOTH_KERNELS, DeviceCase

WRITE = "rw=write direct=1 size=64k"
LVM_CONFIG = ("activation { udev_sync=0 udev_rules=0 monitoring=0 } "
              "devices { obtain_device_list_from_udev=0 }")


class Guard(DeviceCase):
    kernels = BOTH_KERNELS

    def refuse_write(self, path, *mentions, options=""):
        before = statistics(Path(path).resolve())
        self.refuse(flags(f"filename={path} {WRITE} {options}"), *mentions)
        self.assertEqual(statistics(Path(path).resolve()), before)

    def write_and_verify(self, path):
        """Returns the disks of the report."""
        report = self.report(flags(f"filename={path} {WRITE} verify=crc32c"))
        self.assertEqual(report["jobs"][0]["read"]["io_kbytes"], 64)
        return {disk["name"]: disk for disk in report["disk_util"]}

    def mount(self, path):
        self.tool("modprobe", "-a", "crc32c", "ext4")
        self.tool("mkfs.ext4", "-qF", "-O", "^has_journal", path, "4m")
        self.tool("mount", "-o", "ro", "--mkdir", path, "data")
        self.addCleanup(self.tool, "umount", "data")
        return f"mounted at {self.folder / 'data'}"

    def lvm(self, command, device, *arguments):
        self.tool("lvm", command, "--config", LVM_CONFIG, "--devices", device, *arguments)

    def test_nvme_partition(self):
        disk = self.namespace("plain").path
        self.tool("blkdiscard", "--force", "--length", "16m", disk)
        self.addCleanup(self.tool, "blkdiscard", "--force", "--length", "16m", disk)
        for number in 1, 2:
            self.tool("addpart", disk, number, number * 8192, 8192)
            self.addCleanup(self.tool, "delpart", disk, number)
        mounted = self.mount(f"{disk}p1")
        self.refuse_write(disk, "nvme0n1p1", mounted)
        self.assertIn("nvme0n1", self.write_and_verify(f"{disk}p2"))

    def test_md(self):
        members = [self.null_blk(), self.null_blk()]
        self.tool("modprobe", "raid1")
        self.tool("mdadm", "--create", "/dev/md0", "--run", "--level=1", "--raid-devices=2",
                  "--assume-clean", *members)
        try:
            self.refuse_write(members[0], "md0", options="overwrite_signature=always")
            disks = self.write_and_verify("/dev/md0")
        finally:
            self.tool("mdadm", "--stop", "/dev/md0")
        self.assertEqual(set(disks), {"md0", *(Path(member).name for member in members)})
        self.assertEqual(disks["md0"]["write_ios"], 16)
        self.refuse_write(members[1], "linux_raid_member", "overwrite_signature")

    def test_lvm(self):
        member = self.namespace("plain").path
        self.addCleanup(self.tool, "blkdiscard", "--force", "--length", "16m", member)
        self.tool("modprobe", "dm_mod")
        self.lvm("vgcreate", member, "--yes", "group", member)
        self.lvm("lvcreate", member, "--yes", "--size=8m", "--name=volume", "group")
        try:
            self.refuse_write(member, "group-volume", options="overwrite_signature=always")
            self.assertIn("nvme0n1", self.write_and_verify("/dev/mapper/group-volume"))
        finally:
            self.tool("dmsetup", "remove", "group-volume")
        self.refuse_write(member, "LVM2_member", "overwrite_signature")
