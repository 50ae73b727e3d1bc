"""brio.environment, brio.raw and brio.warnings, against what the kernel says."""

import os
from pathlib import Path

from .findings import FindingsCase
from .harness import KIB, MIB, cases, flags


def queue(disk, name):
    return Path("/sys/block", Path(disk).name, "queue", name).read_text().strip()


class Environment(FindingsCase):
    def environment(self, options):
        return self.report(flags(options))["brio"]["environment"]

    def test_host(self):
        host = self.environment("ioengine=null size=4k")
        self.assertEqual((host["kernel"], host["architecture"], host["cpus"]),
                         (os.uname().release, os.uname().machine, os.cpu_count()))
        self.assertEqual(host["memory_bytes"],
                         os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGESIZE"))
        models = [line.partition(":")[2].strip()
                  for line in Path("/proc/cpuinfo").read_text().splitlines()
                  if line.startswith("model name")]
        self.assertEqual(host["cpu_model"], (models or [""])[0])
        self.assertBetween(host["cpu_steal_percent"], 0, 100)
        self.assertEqual(host["storage"], [])

    def test_file_system(self):
        disk = self.own_ext4(options="noatime,nodelalloc")
        (storage,) = self.environment("directory=fs size=64k nrfiles=2 numjobs=2")["storage"]
        expected = {"file_system": "ext4", "mount_point": str(self.folder / "fs"),
                    "mount_source": disk, "device": Path(disk).name, "device_bytes": 32 * MIB}
        self.assertEqual({key: storage[key] for key in expected}, expected)
        self.assertLessEqual({"rw", "noatime", "nodelalloc"},
                             set(storage["mount_options"].split(",")))

    def test_names_with_spaces(self):
        point = self.mounted("my\tdisk 1", "-t", "tmpfs", "my source")
        (storage,) = self.environment("'directory=my\tdisk 1' size=4k")["storage"]
        self.assertEqual((storage["mount_point"], storage["mount_source"]),
                         (str(point), "my source"))
        self.assertNotIn("device", storage)

    def test_partition_has_its_own_size_and_its_disk_s_limits(self):
        disk, first, _ = self.partitioned_disk()
        (storage,) = self.environment(f"filename={first} size=4k")["storage"]
        self.assertEqual((storage["device"], storage["device_bytes"], storage["max_segments"]),
                         (Path(first).name, 2 * MIB, int(queue(disk, "max_segments"))))
        self.assertNotIn("file_system", storage)

    def test_an_engine_for_each_job_but_not_each_copy(self):
        engines = self.environment("size=4k numjobs=2 name=b size=4k ioengine=io_uring "
                                   "fixedbufs")["engines"]
        self.assertEqual([(each["job"], each["engine"]) for each in engines],
                         [("a", "psync"), ("b", "io_uring")])
        self.assertEqual(engines[0]["features"], "")
        self.assertIn("fixed_buffers", engines[1]["features"])
        self.assertIn(engines[1]["clock"], ["cpu", "clock_gettime"])


class Raw(FindingsCase):
    def raw(self, disk, options):
        (raw,) = self.report(flags(f"ioengine=raw filename={disk} {options}"))["brio"]["raw"]
        return raw

    @cases([512, 4096])
    def test_geometry(self, sector):
        disk = self.loop_device(MIB, sector).path
        raw = self.raw(disk, "size=4k")
        expected = {
            "job": "a", "device": Path(disk).name, "device_bytes": MIB, "logical_block": sector,
            "direct_io_alignment": sector, "write_cache": queue(disk, "write_cache"),
            "largest_request": int(queue(disk, "max_sectors_kb")) * KIB,
            **{key: int(queue(disk, name)) for key, name in {
                "physical_block": "physical_block_size", "max_segments": "max_segments",
                "optimal_io": "optimal_io_size", "discard_granularity": "discard_granularity",
                "rotational": "rotational"}.items()}}
        self.assertEqual({key: raw[key] for key in expected}, expected)
        self.assertRegex(queue(disk, "scheduler"), rf"\[{raw['scheduler']}\]|^{raw['scheduler']}$")

    @cases({"bs=4m": (1, 64), "bs=64k": (64, 64), "bs=4m raw_split=32k": (128, 128),
            "bs=1m rw=write": (4, 64), "bs=1m rw=write fsync=1": (4, 64),
            "bs=1m rw=write end_fsync=1": (4, 64), "bs=1m loops=2": (8, 128)})
    def test_requests(self, options, calls, requests):
        disk = self.blank_disk()
        self.limit_requests(disk, 64)
        raw = self.raw(disk, f"size=4m {options}")
        self.assertEqual((raw["calls"], raw["requests"], raw["requests_per_call"]),
                         (calls, requests, requests / calls))
        self.assertEqual(raw["mean_request_bytes"] * requests, raw["mean_call_bytes"] * calls)

    def test_normal_output(self):
        disk = self.blank_disk()
        output = self.succeed(flags(f"ioengine=raw filename={disk} size=8k")).stdout
        self.assertRegex(output, r"Raw devices:\s+job=a, calls=2, requests=2,")

    def test_absent_for_other_engines(self):
        self.assertNotIn("raw", self.report(flags("size=4k"))["brio"])


class Warnings(FindingsCase):
    def test_in_json_and_not_on_stderr(self):
        (warning,) = self.report(flags("ioengine=null size=4k time_based"))["brio"]["warnings"]
        self.assertIn("time_based", warning)

    def test_absent_when_there_are_none(self):
        self.assertNotIn("warnings", self.report(flags("ioengine=null size=4k"))["brio"])
