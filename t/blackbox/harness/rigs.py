"""Storage made for one test: a file system with faults, and a loop device."""

import subprocess
from pathlib import Path
from typing import NamedTuple

from . import settings


class Request(NamedTuple):
    op: str
    offset: int
    size: int
    depth: int  # the requests in flight when it arrived, itself included, but no closes
    file: str


class FaultFS:
    """t/rig/faultfs.c, showing the test's folder again under mnt/."""

    def __init__(self, folder, rules, cached):
        self._log = folder / "faultfs.log"
        (folder / "mnt").mkdir(exist_ok=True)
        self._daemon = subprocess.Popen(
            [settings.rigs / "faultfs", f"--log={self._log}", *(["--cached"] if cached else []),
             *(f"--fault={rule}" for rule in rules), folder, folder / "mnt"],
            stdin=subprocess.PIPE, stdout=subprocess.PIPE, start_new_session=True)
        with self._daemon.stdout as announcement:
            if announcement.readline() != b"ready\n":
                raise RuntimeError(f"faultfs exited with status {self._daemon.wait()}")

    def requests(self, *ops):
        """The requests that have arrived, in order, as they were before any fault."""
        rows = (line.split(" ", 4) for line in self._log.read_text().split("\n")[:-1])
        return [Request(op, int(offset), int(size), int(depth), file)
                for op, offset, size, depth, file in rows if op in ops]

    def release_stalls(self):
        self._daemon.stdin.write(b"\n")
        self._daemon.stdin.flush()

    def close(self):
        """Unmounts. The test may then mount again, with other rules."""
        self._daemon.stdin.close()
        self._daemon.wait(settings.TIMEOUT_SEC)


class Counters(NamedTuple):
    ios: int
    bytes: int


class LoopDevice:
    def __init__(self, image, sector_size):
        self.path = subprocess.check_output(
            ["losetup", "--find", "--show", f"--sector-size={sector_size}", image],
            text=True).strip()
        self.name = Path(self.path).name
        self._baseline = self._statistics()

    def _statistics(self):
        return [int(field) for field in Path("/sys/block", self.name, "stat").read_text().split()]

    def counters(self, direction):
        """What the kernel has counted since the device was attached, before any merging."""
        first = {"read": 0, "write": 4}[direction]
        ios, merges, sectors = [now - then for now, then
                                in zip(self._statistics(), self._baseline)][first:first + 3]
        return Counters(ios + merges, sectors * 512)

    def close(self):
        subprocess.run(["losetup", "--detach", self.path], check=True)
