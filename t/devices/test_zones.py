"""zonemode=zbd on an emulated ZNS namespace and on null_blk, confirmed with blkzone."""

import errno
import json
import re
import shlex
import subprocess
from collections import namedtuple
from pathlib import Path

from blackbox.harness import KIB, MIB, VerifyCase, cases, flags, needs, settings
from blackbox.test_zones import zone_ops

from .case import BOTH_KERNELS, NULL_BLK, DeviceCase

ZBD = "zonemode=zbd direct=1"
Zone = namedtuple("Zone", "condition written")
EMPTY, FULL = Zone("em", 0), Zone("fu", None)


class ZoneCase(DeviceCase, VerifyCase):
    def zoned(self, **attributes):
        """Eight zones of 1 MiB."""
        return self.null_blk(**{"size": 8, "zoned": 1, "zone_size": 1, **attributes})

    def zones(self, path, count=8):
        found = re.findall(r"wptr (\w+) .* zcond: ?\d+\((..)\)",
                           self.tool("blkzone", "report", "--count", count, path))
        return [Zone(condition, None if condition in ("fu", "nw", "of", "ro") else
                     int(sectors, 16) * 512) for sectors, condition in found]

    def start_zones(self, path, *numbers):
        """Writes 4 KiB into each of these zones of 1 MiB."""
        for number in numbers:
            self.tool("dd", "if=/dev/zero", f"of={path}", "oflag=direct", "bs=4k", "count=1",
                      f"seek={number * 256}")


class Queues(ZoneCase):
    kernels = BOTH_KERNELS

    @cases(["psync", "libaio", "io_uring"])
    def test_zns(self, engine):
        """Sixteen zones take turns at the limit of 14, and are then all reset."""
        path = self.namespace("zns").path
        report = self.report(flags(f"filename={path} {ZBD} size=16z loops=2 rw=randwrite bs=256k "
                                   f"ioengine={engine} iodepth={1 if engine == 'psync' else 16}"))
        self.assertEqual(report["jobs"][0]["write"]["io_bytes"], 96 * MIB)
        self.assertEqual(zone_ops(report), [(16, 0)])
        self.assertGreater(report["brio"]["zones"][0]["reset_ns"]["min"], 0)
        self.assertEqual(self.zones(path, 17), [FULL] * 16 + [EMPTY])

    @cases(["libaio rw=write", "libaio rw=randwrite", "io_uring rw=write", "io_uring rw=randrw"])
    def test_zone_is_full_before_the_next_opens(self, options):
        path = self.zoned(zone_max_active=1, zone_max_open=1, irqmode=2, completion_nsec=1000000)
        self.passes(f"filename={path} {ZBD} bs=128k iodepth=16 io_size=16m verify=crc32c "
                    f"ioengine={options}")
        self.assertLessEqual(sum(zone not in (FULL, EMPTY) for zone in self.zones(path)), 1)

    def test_many_jobs(self):
        path = self.namespace("zns").path
        jobs = self.jobs(f"filename={path} {ZBD} size=64z io_size=6m rw=randwrite bs=256k "
                         "ioengine=io_uring iodepth=4 numjobs=4")
        zones = self.zones(path, 64)
        self.assertEqual([job["write"]["io_bytes"] for job in jobs], [6 * MIB] * 4)
        self.assertEqual(sum(3 * MIB if zone == FULL else zone.written for zone in zones), 24 * MIB)
        self.assertEqual(sum(zone not in (FULL, EMPTY) for zone in zones), 14)

    def test_tolerated_error_gives_up_the_zone(self):
        path = self.zoned(zone_max_active=1, badblocks="+2560-2560")
        run = self.attempt("--output-format=json " + flags(
            f"filename={path} {ZBD} size=4z rw=write bs=256k continue_on_error=write"))
        (job,) = run.json["jobs"]
        self.assertEqual((job["total_err"], job["write"]["io_kbytes"]), (3, 13 * 256))
        self.assertEqual(self.zones(path, 5), [FULL] * 4 + [EMPTY])


class Zones(ZoneCase):
    def test_appends_and_reads_below_the_write_pointers(self):
        path = self.zoned()
        self.start_zones(path, 0, 2)
        self.job(f"filename={path} {ZBD} rw=write bs=64k io_size=64k")
        self.assertEqual([zone.written for zone in self.zones(path, 3)], [68 * KIB, 0, 4 * KIB])
        report = self.report(flags(f"filename={path} {ZBD} rw=randread"))
        self.assertEqual(report["jobs"][0]["read"]["io_kbytes"], 72)
        self.assertNotIn("unwritten-extents", str(report["brio"]["findings"]))

    @cases(["direct=1", f"{ZBD} read_beyond_wp=1"])
    def test_reads_beyond_the_write_pointers(self, options):
        path = self.namespace("zns").path
        report = self.report(flags(f"filename={path} size=8m bs=1m {options}"))
        self.assertIn("unwritten-extents", [found["id"] for found in report["brio"]["findings"]])

    def test_remainder_is_finished(self):
        path = self.zoned(zone_max_active=1)
        report = self.report(flags(f"filename={path} {ZBD} size=3z rw=write bs=384k"))
        self.assertEqual(zone_ops(report), [(0, 3)])
        self.assertEqual(self.zones(path, 4), [FULL] * 3 + [EMPTY])

    def test_trim_resets(self):
        path = self.zoned()
        self.start_zones(path, 1, 2, 5)
        job = self.job(f"filename={path} {ZBD} size=4z rw=trim bs=1m")
        self.assertEqual(job["trim"]["total_ios"], 2)
        self.assertEqual([zone.written for zone in self.zones(path, 6)], [0] * 5 + [4 * KIB])

    @cases(["write", "randwrite"])
    def test_conventional_offline_and_read_only_zones(self, rw):
        path = self.zoned(zone_nr_conv=2)
        (NULL_BLK / Path(path).name / "zone_offline").write_text(str(3 * 2048))
        (NULL_BLK / Path(path).name / "zone_readonly").write_text(str(5 * 2048))
        outcome = self.passes(f"filename={path} {ZBD} rw={rw} bs=128k verify=crc32c")
        self.assertEqual((outcome.written, outcome.verified), (6 * MIB, 6 * MIB))
        self.assertEqual([zone.condition for zone in self.zones(path)],
                         ["nw", "nw", "fu", "of", "fu", "ro", "fu", "fu"])

    def test_active_zones_outside_the_range_count(self):
        path = self.zoned(zone_max_active=3)
        job = f"filename={path} {ZBD} size=5z rw=randwrite bs=128k"
        self.start_zones(path, 6, 7)
        self.job(job)
        self.start_zones(path, 5)
        self.refuse(flags(job), "3 active zones", "blkzone")
        self.assertEqual([zone.written for zone in self.zones(path)], [None] * 5 + [4 * KIB] * 3)

    def test_refusals(self):
        path = self.zoned(zone_nr_conv=1, zone_max_open=2)
        for options, *mentions in [("", "zonemode=zbd", "direct=1"), ("direct=1", "zonemode=zbd"),
                                   ("zonemode=zbd", "direct=1"),
                                   (f"{ZBD} ioengine=mmap", "mmap", "page cache"),
                                   (f"{ZBD} max_open_zones=3", "ignore_zone_limits"),
                                   (f"{ZBD} zonesize=2m", "1048576"),
                                   (f"{ZBD} rw=read offset=1z", "read_beyond_wp")]:
            self.refuse(flags(f"filename={path} rw=write {options}"), *mentions)
        self.assertEqual(self.zones(path)[1:], [EMPTY] * 7)
        self.job(f"filename={path} rw=randwrite bs=256k size=1m")

    def test_verify_across_resets(self):
        path = self.zoned(zone_max_active=3)
        self.start_zones(path, 1, 4)
        job = (f"filename={path} {ZBD} rw=randwrite bs=64k io_size=13m zone_reset_frequency=0.05 "
               "ioengine=io_uring iodepth=4 verify=crc32c")
        self.passes(job)
        held = [MIB if zone == FULL else zone.written for zone in self.zones(path)]
        self.assertEqual(self.passes(f"{job} verify_only").verified, sum(held))
        lost = held.index(max(held)) * MIB
        self.tool("blkzone", "reset", "--offset", lost // 512, "--count", 1, path)
        self.assertTrue(self.fails(f"{job} verify_only").blames(Path(path).name, lost))

    @needs("strace")
    def test_recover_zbd_write_error(self):
        path = self.zoned()
        run = self.attempt("--output-format=json " + flags(
            f"filename={path} {ZBD} io_size=512k rw=write bs=64k continue_on_error=write "
            "recover_zbd_write_error=1"), wrapper=self.injecting("pwrite64:error=EIO:when=3"))
        (job,) = run.json["jobs"]
        self.assertEqual((job["total_err"], job["first_error"]), (1, errno.EIO))
        self.assertEqual(self.zones(path, 1)[0].written, 512 * KIB)

    @needs("fio")
    @cases(["rw=write size=3z io_size=10m", "rw=write offset=1z size=2z loops=2"])
    def test_leaves_the_zones_as_fio_does(self, options):
        path = self.namespace("zns").path
        line = f"--output-format=json {flags(f'filename={path} {ZBD} bs=512k {options}')}"
        run = subprocess.run([settings.fio, *shlex.split(line)], capture_output=True, text=True)
        if "regular file" in run.stderr:
            self.skipTest("needs a fio that was built for zoned devices")
        theirs = json.loads(run.stdout)["jobs"][0]
        their_zones = self.zones(path)
        self.tool("blkzone", "reset", path)
        ours = self.succeed(line).json["jobs"][0]
        self.assertEqual((ours["write"]["io_bytes"], self.zones(path)),
                         (theirs["write"]["io_bytes"], their_zones))
