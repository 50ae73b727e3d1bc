"""zonemode=zbd, emulated on files. devices/test_zones.py has the zoned devices."""

import errno
from collections import Counter

from .harness import KIB, Case, VerifyCase, brio_only, cases, flags

ZONE = 64 * KIB
ZBD = "zonemode=zbd zonesize=64k size=8z"


def zone_ops(report):
    """The resets and finishes of each entry that has any."""
    return [(entry["resets"], entry["finishes"]) for entry in report["brio"].get("zones", [])]


class Zones:
    """Follows writes as a device would, given that a write at a zone's start follows a reset."""

    def __init__(self, test, ios, capacity=ZONE):
        self.written, self.resets, self.most_open = Counter(), 0, 0
        for io in ios:
            zone, offset = divmod(io.offset, ZONE)
            if io.direction == "read":
                test.assertLessEqual(offset + io.size, self.written[zone], io)
                continue
            if not offset and self.written[zone]:
                self.resets += 1
                self.written[zone] = 0
            test.assertEqual(offset, self.written[zone], io)
            self.written[zone] += io.size
            test.assertLessEqual(self.written[zone], capacity, io)
            self.most_open = max(self.most_open,
                                 sum(size < capacity for size in self.written.values()))


class AsInFio(Case):
    @cases({"loops=2": 8, "zonecapacity=32k io_size=320k": 2})
    def test_sequential_writes(self, options, resets):
        self.make_data(8 * ZONE)
        job = f"{ZBD} size=512k rw=write bs=16k {options}"
        capacity = 32 * KIB if "zonecapacity" in options else ZONE
        zones = Zones(self, self.trace(job).ios, capacity)
        self.assertEqual((zones.written, zones.resets), (dict.fromkeys(range(8), capacity), resets))
        self.assertIn(f"; {resets} zone resets", self.succeed(flags(job)).stdout)


@brio_only
class Order(Case):
    @cases({"rw=write": 1, "rw=randwrite": 8, "rw=randwrite max_open_zones=3": 3,
            "rw=randwrite max_open_zones=5 job_max_open_zones=2": 2,
            "rw=randwrite bsrange=4k-20k max_open_zones=3": 3})
    def test_one_pass_fills_each_zone(self, options, most_open):
        trace = self.trace(f"{ZBD} zonecapacity=48k {options}")
        zones = Zones(self, trace.ios, 48 * KIB)
        self.assertEqual(zones.written, dict.fromkeys(range(8), 48 * KIB))
        self.assertEqual((zones.most_open, zones.resets), (most_open, 0))
        self.assertEqual(zone_ops(trace.report), [])

    @cases(["rw=write loops=3", "rw=randwrite io_size=24z", "rw=rw loops=5",
            "rw=randrw io_size=40z max_open_zones=2", "rw=randwrite norandommap",
            "rw=randwrite random_distribution=zipf:1.2",
            "rw=randwrite zone_reset_threshold=0.25 zone_reset_frequency=0.1"])
    def test_each_reset_is_counted(self, options):
        self.make_data(8 * ZONE)
        trace = self.trace(f"{ZBD} {options}")
        self.assertEqual(zone_ops(trace.report), [(Zones(self, trace.ios).resets, 0)])

    def test_reset_frequency(self):
        """From the 65th of 128 writes, half of the capacity is written."""
        trace = self.trace(f"{ZBD} rw=write zone_reset_threshold=0.5 zone_reset_frequency=0.1")
        offsets = [offset // (4 * KIB) for offset in trace.offsets]
        self.assertEqual(offsets[:76], [*range(74), 64, 65])

    def test_remainder_is_finished(self):
        trace = self.trace(f"{ZBD} rw=write bs=24k")
        self.assertEqual(Zones(self, trace.ios).written, dict.fromkeys(range(8), 48 * KIB))
        self.assertEqual(zone_ops(trace.report), [(0, 8)])

    @cases({"offset=2z size=3z": [2, 3, 4], "zoneskip=2z": [0, 3, 6], "io_size=2z": [0, 1],
            "size=2z numjobs=2 offset_increment=3z": [0, 1, 3, 4]})
    def test_range(self, options, expected):
        trace = self.trace(f"{ZBD} filename=f rw=write bs=64k {options}")
        self.assertEqual(sorted(offset // ZONE for offset in trace.offsets), expected)

    def test_flush_follows_its_write(self):
        trace = self.trace(f"{ZBD} size=2z rw=write bs=32k fsync=2", "fsync")
        names = [call.name for call in trace.file_calls("pwrite64", "fsync")]
        self.assertEqual(names[:4], ["pwrite64", "pwrite64", "fsync", "pwrite64"])

    @cases(["read", "randread"])
    def test_reads_keep_to_the_capacity(self, rw):
        self.make_data(8 * ZONE)
        offsets = self.trace(f"{ZBD} zonecapacity=32k bs=16k rw={rw}").offsets
        self.assertEqual(sorted(offsets),
                         [zone * ZONE + at for zone in range(8) for at in (0, 16 * KIB)])

    @cases(["numjobs=2", f"name=b {ZBD} filename=f rw=randwrite max_open_zones=4"])
    def test_jobs_divide_the_zones_and_the_limit(self, options):
        self.make_data(8 * ZONE, "f")
        ios = self.trace(f"{ZBD} filename=f rw=randwrite max_open_zones=4 {options}").ios
        first, second = (Zones(self, [io for io in ios if io.thread == thread])
                         for thread in {io.thread for io in ios})
        self.assertEqual(sorted([*first.written, *second.written]), list(range(8)))
        self.assertEqual((first.most_open, second.most_open, len(ios)), (2, 2, 256))


@brio_only
class Reports(Case):
    JOB = f"{ZBD} rw=write loops=2 bs=24k"

    def test_normal(self):
        text = self.succeed(flags(self.JOB)).stdout
        self.assertRegex(text, r"write: IOPS=.*; 8 zone resets\n")
        self.assertRegex(text, r"zones: resets=8, finishes=16\n +reset \(.sec\): min=.*\n"
                               r" +finish \(.sec\): min=")

    def test_group(self):
        report = self.report(flags(f"{self.JOB} numjobs=2 group_reporting"))
        (entry,) = report["brio"]["zones"]
        self.assertEqual((entry["resets"], entry["reset_ns"]["N"], entry["finish_ns"]["N"]),
                         (16, 16, 32))
        self.assertEqual(report["jobs"][0]["write"]["total_ios"], 64)
        self.assertEqual(report["jobs"][0]["sync"]["total_ios"], 0)


@brio_only
class WriteErrors(Case):
    def run_with_one_error(self, options):
        self.make_data(8 * ZONE, "f")
        self.faultfs("write,at=8192,nth=1,errno=5")
        return self.attempt("--output-format=json " + flags(
            f"{ZBD} directory=mnt filename=f rw=write buffer_pattern=0xa5 {options}"))

    def test_ends_the_job(self):
        (job,) = self.run_with_one_error("").json["jobs"]
        self.assertEqual((job["error"], job["write"]["total_ios"]), (errno.EIO, 2))

    @cases({"": False, "recover_zbd_write_error=1": True,
            "recover_zbd_write_error=1 ioengine=libaio iodepth=4": True})
    def test_tolerated(self, options, is_written):
        (job,) = self.run_with_one_error(f"continue_on_error=write {options}").json["jobs"]
        self.assertEqual((job["total_err"], job["write"]["io_kbytes"]), (1, 508))
        self.assertEqual(self.read("f") == b"\xa5" * 8 * ZONE, is_written)


class Verify(VerifyCase):
    JOB = f"{ZBD} zonecapacity=48k filename=f verify=crc32c"
    # Two zones are written twice. The third is then reset, and gets 8 KiB.
    LAPS = f"{JOB} rw=write io_size=488k"

    @cases(["rw=write loops=2", "rw=randwrite io_size=1m max_open_zones=3",
            "rw=randrw io_size=2m bsrange=4k-16k", "rw=randwrite numjobs=2 max_open_zones=4",
            "rw=randwrite io_size=1m verify_backlog=7 ioengine=libaio iodepth=8",
            "rw=randwrite zone_reset_frequency=0.1 ioengine=io_uring iodepth=8"])
    def test_healthy(self, options):
        self.assertGreater(self.passes(f"{self.JOB} {options}").verified, 0)
        self.assertGreater(self.passes(f"{self.JOB} {options} verify_only").verified, 0)

    def test_ramp_that_ends_with_a_pass(self):
        """Most of the time goes into the reading back at a pass's end."""
        for ms in range(2, 8):
            self.passes(f"{self.JOB} rw=randrw bs=12k max_open_zones=2 zoneskip=1z "
                        f"ramp_time={ms}ms")

    def test_reset_data_is_not_expected(self):
        self.passes(self.LAPS)
        self.patch(2 * ZONE + 8 * KIB, bytes(40 * KIB), "f")
        self.assertEqual(self.passes(f"{self.LAPS} verify_only").verified, (7 * 48 + 8) * KIB)

    @cases([0, 2 * ZONE + 4 * KIB, 7 * ZONE + 44 * KIB])
    def test_flipped_bit_in_a_later_command(self, offset):
        self.passes(self.LAPS)
        self.flip(offset + 1000, "f")
        self.assertTrue(self.fails(f"{self.LAPS} verify_only").blames("f", offset))

    @cases(["same command", "later command"])
    def test_lost_write_after_a_reset(self, when):
        self.make_data(8 * ZONE, "f")
        self.faultfs(f"write,at={ZONE},nth=2,drop")
        job = f"{self.LAPS} directory=mnt"
        if when == "later command":
            self.passes(f"{job} do_verify=0")
            job += " verify_only"
        self.assertEqual(self.fails(job).verdicts, [("stale", ZONE)])

    def test_later_job_reads(self):
        outcome = self.passes(f"{self.LAPS} do_verify=0 name=b stonewall {self.JOB} rw=read")
        self.assertGreaterEqual(outcome.verified, 8 * 48 * KIB)

    def test_later_job_must_follow_the_write_pointers(self):
        self.refuse(flags(f"{self.LAPS} name=b stonewall filename=f size=512k verify=crc32c"),
                    "resets zones", "zonemode=zbd")

    def test_later_command_cannot_check_what_another_job_reset(self):
        jobs = f"{self.JOB} rw=write {{0}} name=b stonewall {self.JOB} rw=write io_size=8k {{0}}"
        self.passes(jobs.format(""))
        self.refuse(flags(jobs.format("verify_only")), "resets", "its own run")


@brio_only
class Refusals(Case):
    @cases({"zonemode=zbd size=1m": ("not zoned", "zonesize"),
            "size=4z": ("size", "zonemode=zbd"),
            "size=1m max_open_zones=2": ("max_open_zones", "zonemode=zbd"),
            "size=1m recover_zbd_write_error=1": ("recover_zbd_write_error", "zonemode=zbd"),
            f"{ZBD} recover_zbd_write_error=1": ("recover_zbd_write_error", "continue_on_error"),
            f"{ZBD} zonecapacity=128k": ("zonecapacity", "zonesize"),
            f"{ZBD} zonecapacity=16k bs=32k": ("16384", "bs"),
            f"{ZBD} size=32k": ("no whole zone",),
            f"{ZBD} zoneskip=4k": ("zoneskip", "multiple"),
            f"{ZBD} rw=trim": ("bs=65536",),
            f"{ZBD} rw=write:4k": ("holes",),
            f"{ZBD} nrfiles=2": ("one device or file",),
            f"{ZBD} zone_reset_frequency=2": ("zone_reset_frequency", "0 to 1"),
            f"{ZBD} filename=f numjobs=9": ("numjobs", "zone of its own"),
            f"{ZBD} filename=f numjobs=3 max_open_zones=2": ("3 jobs", "2 zones"),
            f"{ZBD} filename=f verify=crc32c name=b {ZBD} filename=f rw=write": ("its own",)})
    def test_refused(self, options, *mentions):
        self.refuse(flags(f"rw=write {options}"), *mentions)
