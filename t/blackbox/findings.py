"""File systems made for one test, and the findings of a run, for the tests of findings."""

import os
import re
from pathlib import Path

from .disks import DiskCase
from .harness import DATA, MIB, flags, settings
from .harness.case import steady_findings
from .harness.prerequisites import require, succeeds
from .harness.process import install_program

NOBODY = 65534


class FindingsCase(DiskCase):
    def setUp(self):
        require("brio")
        super().setUp()

    def mounted(self, name, *arguments):
        require("root")
        (self.folder / name).mkdir()
        self.tool("mount", *arguments, self.folder / name)
        self.addCleanup(self.unmount, self.folder / name)
        return self.folder / name

    def own_ext4(self, name="fs", options="rw"):
        """Mounts a file system that nothing else uses or flushes. Returns its device."""
        disk = self.blank_disk(32 * MIB)
        self.tool("mkfs.ext4", "-qF", "-b4096", "-O", "^has_journal", "-E", "nodiscard", disk)
        self.mounted(name, "-o", options, disk)
        return disk

    def overlay(self, below, name, *options):
        """Mounts an overlay whose layers are folders in "below"."""
        self.require_kernel_support("overlay")
        layers = {key: self.folder / below / key for key in ("lowerdir", "upperdir", "workdir")}
        for layer in layers.values():
            layer.mkdir()
        listed = ",".join([*(f"{key}={layer}" for key, layer in layers.items()), *options])
        return self.mounted(name, "-t", "overlay", "-o", listed, "none")

    def require_kernel_support(self, kind):
        if not (kind in Path("/proc/filesystems").read_text().split()
                or succeeds("modprobe", "--dry-run", kind)):
            self.skipTest(f"needs {kind} in the kernel")

    def stored(self, size, name=f"fs/{DATA}"):
        """A file that is wholly on its disk, and in the page cache too."""
        self.make_data(size, name)
        with open(self.folder / name) as file:
            os.fsync(file.fileno())

    def limit_requests(self, disk, kib):
        """The limit outlives the loop device's file, so it is put back."""
        limit = Path("/sys/block", Path(disk).name, "queue/max_sectors_kb")
        self.addCleanup(limit.write_text, limit.read_text())
        limit.write_text(str(kib))

    def require_linux(self, major, minor):
        if tuple(map(int, re.findall(r"\d+", os.uname().release)[:2])) < (major, minor):
            self.skipTest(f"needs Linux {major}.{minor}")

    def as_nobody(self):
        """A wrapper that runs a copy of the binary, without privilege."""
        require("root")
        self.tool("setpriv", "--version")
        install_program(settings.binary, self.folder / "copy")
        for path in self.folder.parent, self.folder, self.folder / "copy":
            path.chmod(0o755)
        return ["setpriv", f"--reuid={NOBODY}", f"--regid={NOBODY}", "--clear-groups",
                "sh", "-c", 'exec ./copy "$@"']

    def findings_of(self, line, **how):
        """All but those that are true of any job while the machine is busy enough."""
        added = self.report(line, **how)["brio"]
        self.skipped_checks = {each["id"]: each for each in added.get("skipped_checks", [])}
        return steady_findings(added)

    def first_to_find(self, run):
        """For shares of time, which a hypervisor or a busy machine can dilute in any one run."""
        return next(filter(None, (run() for _ in range(20))), [])

    def finds(self, expected, options, *mentions, **how):
        """The job has this finding and no other. Returns its evidence."""
        found = self.findings_of(flags(options), **how)
        self.assertEqual([(each["id"], each["job"]) for each in found], [(expected, "a")])
        for text in mentions:
            self.assertIn(text, found[0]["message"])
        return found[0]["evidence"]

    def quiet(self, options, skipping="", **how):
        """The job has no finding, and every check ran but those named."""
        self.assertEqual(self.findings_of(flags(options), **how), [])
        self.assertEqual(set(self.skipped_checks), set(skipping.split()))
