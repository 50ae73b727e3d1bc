"""brio.drives, against nvme-cli. QEMU has no heat and no media errors: see unit/drive.c."""

import json

from blackbox.harness import MIB, flags

from .case import DeviceCase

DATA_UNIT = 512000
WRITE = "rw=write direct=1 bs=512k overwrite_signature=always"


class Drives(DeviceCase):
    def nvme(self, *command):
        return json.loads(self.tool("nvme", *command, "--output-format=json"))

    def drive(self, options):
        (drive,) = self.report(flags(options))["brio"]["drives"]
        return drive

    def file_system(self):
        """Mounts a partition of the plain namespace at "data"."""
        disk = self.namespace("plain").path
        self.addCleanup(self.tool, "blkdiscard", "--force", "--length", "16m", disk)
        self.tool("addpart", disk, 1, 8192, 8192)
        self.addCleanup(self.tool, "delpart", disk, 1)
        self.tool("modprobe", "-a", "crc32c", "ext4")
        self.tool("mkfs.ext4", "-qF", "-O", "^has_journal", f"{disk}p1")
        self.tool("mount", "--mkdir", f"{disk}p1", "data")
        self.addCleanup(self.tool, "umount", "data")
        return disk

    def test_health_and_ocp_logs(self):
        path = self.namespace("plain").path
        before = self.nvme("smart-log", path)
        drive = self.drive(f"filename={path} {WRITE} size=50m")
        after, identity = self.nvme("smart-log", path), self.nvme("id-ctrl", path)
        self.assertEqual((drive["device"], drive["model"], drive["firmware"]),
                         ("nvme0n1", identity["mn"].strip(), identity["fr"].strip()))
        self.assertEqual(drive["celsius"], {
            "start": before["temperature"] - 273, "end": after["temperature"] - 273,
            "warning": identity["wctemp"] - 273, "critical": identity["cctemp"] - 273})
        units = [int(log["data_units_written"]) for log in (before, after)]
        self.assertEqual(drive["lifetime"]["written_bytes"], units[1] * DATA_UNIT)
        self.assertEqual(drive["run"]["written_bytes"], (units[1] - units[0]) * DATA_UNIT)
        self.assertEqual((drive["media_log"], drive["run"]["media_written_bytes"]),
                         ("ocp", 50 * MIB))
        self.assertAlmostEqual(drive["run"]["write_amplification"], 1, delta=0.01)

    def test_fdp_statistics(self):
        path = self.namespace("fdp").path
        before = self.nvme("fdp", "stats", path, "--endgrp-id=1")
        drive = self.drive(f"filename={path} {WRITE} size=1m")
        after = self.nvme("fdp", "stats", path, "--endgrp-id=1")
        media = int(after["mbmw"]) - int(before["mbmw"])
        self.assertEqual((drive["device"], drive["media_log"]), ("nvme4n1", "fdp"))
        self.assertEqual(drive["lifetime"]["media_written_bytes"], int(after["mbmw"]))
        self.assertEqual(drive["run"]["media_written_bytes"], media)
        self.assertAlmostEqual(drive["run"]["write_amplification"], media / MIB, places=4)

    def test_a_file_on_a_partition(self):
        disk = self.file_system()
        job = flags(f"directory=data {WRITE} size=1m unlink=1")
        for text in self.succeed(f"--html=a.html {job}").stdout, self.read("a.html").decode():
            self.assertIn("nvme0n1 (a): QEMU NVMe Ctrl, firmware", text)

        (self.folder / "data").chmod(0o777)
        self._root.chmod(0o755)
        added = self.report(job, wrapper=["setpriv", "--reuid=65534"])["brio"]
        self.assertEqual(added.keys() & {"drives", "skipped_checks"}, set())

        silent = ["strace", "-f", "-o", "/dev/null", "-P", disk, "-e", "trace=ioctl",
                  "-e", "inject=ioctl:delay_enter=4s:when=2"]
        added = self.attempt(f"--output-format=json {job}", wrapper=silent).json["brio"]
        self.assertEqual((added["errors"], "drives" in added), ([], False))
        self.assertEqual([check["id"] for check in added["skipped_checks"]],
                         ["thermal-throttling", "media-errors"])

    def test_other_storage_has_none(self):
        report = self.report(flags(f"filename={self.null_blk()} {WRITE} size=1m"))
        self.assertNotIn("drives", report["brio"])
