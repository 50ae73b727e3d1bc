"""The base of the tests that run in the QEMU guest, and the devices that they may use."""

import itertools
import os
import subprocess
import threading
from pathlib import Path

from blackbox.harness import Case

BOTH_KERNELS = ("6.1", "6.12")
KERNEL = ".".join(os.uname().release.split(".")[:2])
NULL_BLK = Path("/sys/kernel/config/nullb")

if "brio.guest" not in Path("/proc/cmdline").read_text().split():
    raise SystemExit("these tests overwrite devices, so they run only in the guest: "
                     "use make check-devices")


class Namespace:
    def __init__(self, index):
        self.controller = f"/dev/nvme{index}"
        self.path = f"/dev/nvme{index}n1"
        self.generic = f"/dev/ng{index}n1"
        self.lock = threading.Lock()


NAMESPACES = {
    "plain": Namespace(0),  # 1 GiB, sectors of 512 bytes
    "pi16": Namespace(1),   # 256 MiB, 4096+8 bytes, separate metadata, type 1, 16-bit guard
    "zns": Namespace(2),    # 256 zones of 4 MiB that hold 3 MiB, 4096 bytes, 14 open and active
    "pi64": Namespace(3),   # 256 MiB, 4096+16 bytes, interleaved, type 1, 64-bit guard
    "fdp": Namespace(4),    # 1 GiB, 4096 bytes, 8 placement handles in one group
    "pair": Namespace(5),   # 16 MiB, on a controller that also has /dev/nvme5n2
}


class DeviceCase(Case):
    # A class whose subject differs between kernels sets this to BOTH_KERNELS.
    kernels = ("6.12",)
    _null_blk_numbers = itertools.count()

    def setUp(self):
        if KERNEL not in self.kernels:
            self.skipTest(f"runs on Linux {' and '.join(self.kernels)}")
        super().setUp()

    def require_implied(self, text):
        """The guest has io_uring, and its devices have O_DIRECT."""

    def tool(self, *command):
        """Runs a program that must succeed, and returns its output."""
        run = subprocess.run([str(word) for word in command], capture_output=True, text=True,
                             cwd=self.folder)
        self.assertEqual(run.returncode, 0, f"{command}: {run.stdout}{run.stderr}")
        return run.stdout.strip()

    def namespace(self, name):
        """One of NAMESPACES, which no other test uses until this one ends. Take only one.

        Zones are empty. Any other namespace holds what the last test left.
        """
        namespace = NAMESPACES[name]
        namespace.lock.acquire()
        self.addCleanup(namespace.lock.release)
        if name == "zns":
            self.tool("blkzone", "reset", namespace.path)
        return namespace

    def null_blk(self, **attributes):
        """The path of a new device that keeps its data. Sizes are in MiB, as configfs has them."""
        if not NULL_BLK.exists():
            self.tool("modprobe", "null_blk", "nr_devices=0")
        folder = NULL_BLK / f"null{next(self._null_blk_numbers)}"
        folder.mkdir()
        self.addCleanup(folder.rmdir)
        for name, value in {"size": 16, "blocksize": 4096, "memory_backed": 1, **attributes,
                            "power": 1}.items():
            (folder / name).write_text(str(value))
        return f"/dev/{folder.name}"
