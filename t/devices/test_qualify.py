"""brio qualify on NVMe: the format, what it may not reach, and the write cache."""

import json
import os
import re
import signal

from blackbox.disks import partition_table
from blackbox.harness import MIB

from .case import DeviceCase

SHORT = "--yes --size=1m --numjobs=1 --runtime=1s --tests=write-saturation"
LONG = "--yes --size=1m --numjobs=1 --runtime=1h --tests=latency"
MARK = b"precious" * 512


class Qualify(DeviceCase):
    def mark(self, path, offset=8 * MIB, data=MARK):
        with open(path, "r+b", buffering=0) as device:
            os.pwrite(device.fileno(), data, offset)
            os.fsync(device.fileno())

    def is_marked(self, path):
        self.tool("blockdev", "--flushbufs", path)
        with open(path, "rb", buffering=0) as device:
            return os.pread(device.fileno(), len(MARK), 8 * MIB) == MARK

    def layout(self, path):
        identity = json.loads(self.tool("nvme", "id-ns", "-o", "json", path))
        return identity["flbas"], identity["dps"], identity["nsze"]

    def write_cache(self, path):
        answer = self.tool("nvme", "get-feature", "-f", 6, path)
        return int(re.search(r"Current value:\s*(\w+)", answer)[1], 16)

    def test_format_erases_and_keeps_the_lba_format(self):
        path = self.namespace("pi16").path
        before = self.layout(path)
        self.mark(path)
        result = self.report(f"qualify {path} {SHORT}")["brio"]["qualification"]
        self.assertFalse(self.is_marked(path))
        self.assertEqual((self.layout(path), self.write_cache(path)), (before, 1))
        self.assertEqual((result["settings"]["purge"], result["device"]["write_cache"],
                          result["device"]["serial"]), ("format", "off", "pi16"))
        self.assertNotRegex(" ".join(result["departures"]), "purge|write cache")
        self.assertEqual(result["health"]["celsius"]["highest"], 50)
        written = sum(result["tests"][0]["cycles"][0]["history"][0]["written_bytes"])
        self.assertAlmostEqual(result["health"]["run"]["written_bytes"], written, delta=512_000)

    def test_second_namespace(self):
        path, other = self.namespace("pair").path, "/dev/nvme5n2"
        self.wait_until(lambda: os.path.exists(other), "the second namespace")
        self.mark(path)
        self.mark(other)
        self.refuse(f"qualify {path} {SHORT}", "another namespace", "--purge=discard")
        self.assertTrue(self.is_marked(path))
        result = self.report(f"qualify {path} {SHORT} --purge=discard")["brio"]["qualification"]
        self.assertEqual((self.is_marked(path), self.is_marked(other)), (False, True))
        self.assertIn("write cache is left as it is (on)", " ".join(result["departures"]))

    def test_partition_is_not_formatted(self):
        path = self.namespace("plain").path
        self.mark(path, 0, partition_table())
        self.addCleanup(self.tool, "blockdev", "--rereadpt", path)
        self.addCleanup(self.mark, path, 0, bytes(512))
        self.tool("blockdev", "--rereadpt", path)
        self.refuse(f"qualify {path}p1 {SHORT} --purge=format", "partition")

    def test_zoned(self):
        self.refuse(f"qualify {self.null_blk(zoned=1, zone_size=1)} {SHORT} --purge=none", "zoned")

    def test_write_cache_is_restored_after_a_kill_and_ctrl_c(self):
        namespace = self.namespace("plain")
        path = namespace.path
        self.addCleanup(self.tool, "nvme", "set-feature", "-f", 6, "--value=1",
                        namespace.controller)
        line = f"qualify {path} {LONG} --purge=none"
        run = self.start(line)
        run.read_until("Latency: preconditioning")
        run.send(signal.SIGKILL)
        run.finish()
        self.assertEqual(self.write_cache(path), 0)
        self.refuse(line, "--resume")
        saved = self.folder / "brio-qualify-nvme0n1.json"
        before = saved.stat().st_ino
        run = self.start(f"{line} --resume")
        self.wait_until(lambda: saved.stat().st_ino != before, "the resumed run")
        run.send(signal.SIGINT)
        self.assertEqual((run.finish().status, self.write_cache(path)), (128, 1))
