"""ioengine=raw: the calls that it makes, and what reaches the device."""

import os
from pathlib import Path

from .disks import DiskCase, counted_since, statistics
from .harness import KIB, MIB, brio_only, cases, flags, needs

EXAMPLE = Path(__file__).parents[2] / "examples/devices/request-splitting.fio"


@brio_only
class Raw(DiskCase):
    def transfers(self, path, options):
        """The offset and size of each call on the device, and the job's JSON."""
        trace = self.trace(f"ioengine=raw filename={path} {options}")
        calls = [call for call in trace.calls("pread64", "pwrite64")
                 if path in call.arguments[0]]
        return [(int(call.arguments[3]), call.result) for call in calls], trace.job

    @cases({"": [(0, 48), (48, 48)], "raw_split=1m": [(0, 48), (48, 48)],
            "raw_split=32k": [(0, 32), (32, 16), (48, 32), (80, 16)]})
    def test_split(self, options, kib):
        for rw in "read", "write":
            calls, job = self.transfers(self.blank_disk(), f"rw={rw} bs=48k size=96k {options}")
            self.assertEqual(calls, [(offset * KIB, size * KIB) for offset, size in kib])
            self.assertEqual(job[rw]["total_ios"], 2)

    def test_split_blocks_keep_their_data(self):
        device = self.loop_device(MIB)
        self.job(f"ioengine=raw filename={device.path} rw=randwrite bs=64k raw_split=12k "
                 "verify=crc32c")
        checked = self.job(f"filename={device.path} rw=read bs=64k verify=crc32c")
        self.assertEqual(checked["read"]["io_bytes"], MIB)

    def test_bypasses_the_cache(self):
        device = self.loop_device(MIB)
        self.job(f"ioengine=raw filename={device.path} rw=write size=4k loops=50")
        self.assertEqual(device.counters("write"), (50, 200 * KIB))

    def test_50_mib_is_one_call(self):
        calls, _ = self.transfers(self.blank_disk(50 * MIB), "bs=50m")
        self.assertEqual(calls, [(0, 50 * MIB)])

    @needs("no sanitizer")
    def test_block_of_more_than_2_gib(self):
        size = 2049 * MIB
        if os.sysconf("SC_AVPHYS_PAGES") * os.sysconf("SC_PAGESIZE") < 3 * size:
            self.skipTest("needs 6 GiB of free memory")
        ((start, first), (middle, second)), job = self.transfers(self.blank_disk(size),
                                                                 f"bs={size}")
        self.assertEqual((start, middle, first + second), (0, first, size))
        self.assertEqual((job["read"]["total_ios"], job["read"]["io_bytes"]), (1, size))

    @cases(["fsync", "fdatasync"])
    def test_flushes_are_timed(self, call):
        disk = self.blank_disk()
        before = statistics(disk)
        job = self.job(f"ioengine=raw filename={disk} rw=write size=20k {call}=1")
        self.assertEqual((job["sync"]["total_ios"], job["sync"]["lat_ns"]["N"]), (4, 4))
        self.assertGreaterEqual(counted_since(before, disk)["flushes"], 4)

    def test_asks_for_huge_pages_unless_mem_is_set(self):
        for options, asks in ("", True), ("mem=malloc", False):
            trace = self.trace(f"ioengine=raw filename={self.blank_disk()} size=4k {options}",
                               "mmap")
            self.assertEqual(any("MAP_HUGETLB" in call.arguments[3]
                                 for call in trace.calls("mmap")), asks)

    @cases({"ioengine=raw size=4k": "not a block device", "ioengine=raw direct=0": "direct=0",
            "ioengine=raw buffered=1": "buffered=1", "size=4k raw_split=4k": "raw_split"})
    def test_refusals(self, options, mention):
        self.refuse(flags(options), mention)

    def test_example(self):
        disk = self.blank_disk(64 * MIB)
        jobs = self.report(f"--warnings-fatal --readonly {EXAMPLE}", env={"DEVICE": disk})["jobs"]
        self.assertEqual([job["read"]["io_bytes"] for job in jobs], [50 * MIB] * 3)

    def test_example_needs_its_device(self):
        self.refuse(str(EXAMPLE), "filename", env={"DEVICE": ""})
