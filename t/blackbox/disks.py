"""Loop devices with partitions, file systems and users, for the tests of raw devices."""

import os
import shutil
import struct
import subprocess
from pathlib import Path

from .harness import MIB, Case
from .harness.prerequisites import require

PARTITION_BYTES = 2 * MIB
PARTITION_STARTS = [MIB, 3 * MIB]
DISK_BYTES = 5 * MIB
EXT4_MAGIC_OFFSET = 1080


def statistics(path):
    """The kernel's counts for a device, by name."""
    fields = Path("/sys/class/block", Path(path).name, "stat").read_text().split()
    places = {"writes": 4, "write_sectors": 6, "discards": 11, "discard_sectors": 13, "flushes": 15}
    return {name: int(fields[place]) for name, place in places.items()}


def counted_since(before, path):
    return {name: count - before[name] for name, count in statistics(path).items()}


def partition_table():
    entries = b"".join(struct.pack("<4xB3xII", 0x83, start // 512, PARTITION_BYTES // 512)
                       for start in PARTITION_STARTS)
    return bytes(446) + entries.ljust(64, b"\0") + b"\x55\xaa"


class DiskCase(Case):
    def tool(self, *command):
        if not shutil.which(command[0]):
            self.skipTest(f"needs {command[0]}")
        return subprocess.run(command, check=True, capture_output=True, text=True).stdout.strip()

    def blank_disk(self, size=DISK_BYTES, head=b""):
        """The path of a loop device over a sparse file."""
        require("loop devices")
        image = self.folder / f"disk{len(list(self.folder.glob('disk*')))}"
        image.write_bytes(head)
        os.truncate(image, size)
        path = self.tool("losetup", "--find", "--show", "--partscan", image)
        self.addCleanup(self.tool, "losetup", "--detach", path)
        return path

    def loop_over(self, path, *options):
        loop = self.tool("losetup", "--find", "--show", *options, path)
        self.addCleanup(self.tool, "losetup", "--detach", loop)
        return loop

    def partitioned_disk(self):
        """The paths of a disk and of its two partitions."""
        disk = self.blank_disk(head=partition_table())
        if not Path(f"{disk}p2").exists():  # the kernel may be unable to read the table itself
            self.tool("partx", "--add", disk)
        if not Path(f"{disk}p2").exists():
            self.skipTest("needs device nodes for partitions")
        return disk, f"{disk}p1", f"{disk}p2"

    def make_ext4(self, path):
        self.tool("mkfs.ext4", "-qF", "-O", "^has_journal", "-E", "nodiscard", path)
        return path

    def mount(self, path, name="data"):
        """Read-only, so that any write that the device counts is the job's."""
        folder = self.folder / name
        folder.mkdir()
        self.tool("mount", "-o", "ro", self.make_ext4(path), folder)
        self.addCleanup(self.unmount, folder)
        return folder

    def unmount(self, folder):
        """Lazily: any program that looks at all the mounts makes each one busy for a moment."""
        self.tool("umount", "--lazy", folder)

    def hold(self, path):
        self.addCleanup(os.close, os.open(path, os.O_RDONLY | os.O_EXCL))

    def refuse_untouched(self, path, line, *mentions, **how):
        before = statistics(path)
        run = self.refuse(line, *mentions, **how)
        self.assertEqual(statistics(path), before)
        return run
