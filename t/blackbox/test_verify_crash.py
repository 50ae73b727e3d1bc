"""After a power cut or a kill, every flushed write must be there, and the rest may be anything."""

import os
import random
import signal

from .harness import DATA, KIB, VerifyCase, cases, flags

SEEDS = range(*map(int, os.environ.get("VERIFY_SEEDS", "0:40").split(":")))
CHECK = "verify_only verify_state_load=1"

CHOICES = [
    ["rw=write", "rw=randwrite", "rw=randwrite norandommap", "rw=randrw"],
    ["bs=4k", "bsrange=1k-8k", "bs=4k blockalign=512", "bs=1536", "bs=1000"],
    ["fsync=5", "fdatasync=9", "fsync=1", "sync=1"],
    ["", "ioengine=libaio iodepth=4", "ioengine=io_uring iodepth=4"],
    ["", "nrfiles=2"],
    ["loops=1000", "time_based runtime=50"],
    ["", "verify=meta", "verify_offset=440", "verify_backlog=4",
     "buffer_compress_percentage=50", "verify_pattern=0x1234", "verify_pattern=%o",
     "dedupe_percentage=30"],
]


class PowerLoss(VerifyCase):
    JOB = "directory=mnt rw=write bs=4k size=64k verify=crc32c fsync=4"

    def setUp(self):
        super().setUp()
        for name in DATA, "a.0.1":
            (self.folder / name).write_bytes(bytes(64 * KIB))

    def lose_power(self, job, *rules):
        """Returns the rig that shows what is left, once the power is back."""
        rig = self.faultfs(*rules)
        run = self.attempt(flags(job))
        self.assertIn("Input/output error", run.stderr)
        rig.close()
        return self.faultfs()

    @cases(SEEDS)
    def test_no_false_alarm(self, seed):
        chance = random.Random(seed)
        job = "directory=mnt size=64k verify=crc32c " + " ".join(map(chance.choice, CHOICES))
        for _ in "on new files", "over that run":
            rig = self.lose_power(job, f"write,nth={chance.randrange(30, 90)},power_cut={seed + 1}")
            if self.state()["flushed_writes"]:
                self.assertGreater(self.passes(f"{job} {CHECK}").verified, 0)
            rig.close()

    @cases({5: 4, 8: 4, 9: 8, 16: 12})
    def test_exactly_the_flushed_writes_are_checked(self, cut, flushed):
        self.lose_power(self.JOB, f"write,nth={cut},power_cut=0")
        self.assertEqual(self.read()[flushed * 4 * KIB:].strip(b"\0"), b"")
        self.assertEqual(self.passes(f"{self.JOB} {CHECK}").verified, flushed * 4 * KIB)

    @cases({"write,nth=8,drop": ("lost", 28 * KIB), "write,at=2048,tear": ("torn", 0),
            "write,at=5000,flip": ("corrupt", 4 * KIB), "fsync,nth=2,drop": ("lost", 16 * KIB)})
    def test_a_flushed_write_is_missed(self, rule, verdict, offset):
        self.lose_power(self.JOB, rule, "write,nth=11,power_cut=0")
        self.assertEqual(self.fails(f"{self.JOB} {CHECK}").verdicts, [(verdict, offset)])

    def test_a_flush_that_lies_brings_back_an_earlier_pass(self):
        job = f"{self.JOB} loops=3 do_verify=0 fsync=0 end_fsync=1"
        self.lose_power(job, "fsync,nth=2,drop", "write,nth=34,power_cut=0")
        self.assertEqual(self.fails(f"{job} {CHECK}").verdicts, [("stale", 0)])

    def test_no_flush_counts_after_one_has_failed(self):
        self.faultfs("fsync,nth=2,errno=5")
        self.attempt(flags(f"{self.JOB} continue_on_error=all"))
        self.assertEqual(self.state()["flushed_writes"], 4)

    def test_synchronous_writes_need_no_flush(self):
        job = f"{self.JOB} fsync=0 sync=1"
        self.lose_power(job, "write,nth=10,power_cut=0")
        self.assertEqual(self.passes(f"{job} {CHECK}").verified, 9 * 4 * KIB)

    @cases(["", "verify_offset=496", "verify_pattern=0x1234", "dedupe_percentage=30"])
    def test_a_header_may_be_torn_between_two_sectors(self, options):
        job = f"{self.JOB} size=4k loops=3 fsync=0 end_fsync=1 verify_offset=472 {options}"
        rig = self.faultfs("write,nth=2,at=512,tear", "fsync,nth=2,errno=5")
        self.attempt(flags(f"{job} do_verify=0"))
        self.assertEqual(len(rig.requests("write")), 2)
        outcome = self.passes(f"{job} {CHECK}")
        self.assertEqual(outcome.verified, 4 * KIB)
        for offset in 100, 480, 515, 4000:
            self.flip(offset)
            self.fails(f"{job} {CHECK}")
            self.flip(offset)

    def test_nothing_flushed_is_no_pass(self):
        self.lose_power(f"{self.JOB} fsync=0", "write,nth=9,power_cut=1")
        run = self.attempt(flags(f"{self.JOB} fsync=0 {CHECK}"))
        self.assertEqual(run.status, 1)
        self.assertIn("nothing to check", run.stderr)

    def test_a_job_that_trims_is_told_why_nothing_is_checked(self):
        job = "rw=trimwrite bs=4k size=64k verify=crc32c fsync=1 time_based runtime=50 thread"
        run = self.start(flags(job))
        self.wait_until(lambda: (self.folder / "local-a-0-verify.state").exists(), "a state")
        os.kill(run.pid, signal.SIGKILL)
        run.finish()
        self.refuse(flags(f"{job} {CHECK}"), "nothing to check", "a job that trims")

    @cases({"": 4, "verify_policy=completed": 6})
    def test_policy(self, options, writes):
        self.faultfs("write,nth=7,errno=5", "fsync,nth=2,errno=5")
        self.attempt(flags(f"{self.JOB} {options}"))
        for job in self.JOB, f"{self.JOB} {options}":
            self.assertEqual(self.passes(f"{job} {CHECK}").verified, writes * 4 * KIB)

    def test_bytes_without_a_tag_are_checked(self):
        job = f"{self.JOB} bs=4000"
        self.lose_power(job, "write,nth=11,power_cut=0")
        self.passes(f"{job} {CHECK}")
        self.flip(7750)
        self.assertEqual(self.fails(f"{job} {CHECK}").verdicts, [("corrupt", 4000)])


class Killed(VerifyCase):
    @cases(["", "ioengine=io_uring iodepth=8 norandommap", "thread bsrange=1k-16k"])
    def test_writer(self, options):
        job = f"rw=randwrite size=64k verify=crc32c time_based runtime=50 fsync=7 {options}"
        writer = self.start(flags(job))
        self.wait_until(lambda: "local-a-0-verify.state" in os.listdir(self.folder)
                        and self.state()["flushed_writes"] > 100, "a hundred flushed writes")
        for pid in [*writer.workers(), writer.pid]:
            os.kill(pid, signal.SIGKILL)
        writer.finish()
        self.assertEqual(self.state()["complete"], 0)
        self.assertBetween(self.passes(f"{job} {CHECK}").verified, 48 * KIB, 64 * KIB)
        self.patch(0, bytes(64 * KIB))
        self.assertEqual({verdict for verdict, _ in self.fails(f"{job} {CHECK}").verdicts},
                         {"lost"})
