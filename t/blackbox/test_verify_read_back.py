"""Every block is read back, once, whatever ends the job."""

import os
import signal

from .harness import DATA, KIB, MIB, VerifyCase, cases, flags

JOB = "rw=write bs=4k size=64k verify=crc32c"


class Once(VerifyCase):
    @cases(["random_distribution=zipf:1.1", "norandommap bsrange=1k-16k", "bs=2k blockalign=512",
            "norandommap bsrange=1k-8k verify=pattern verify_pattern=0xa1%o", ""])
    def test_each_byte_that_was_written(self, options):
        trace = self.trace(f"{JOB} rw=randwrite io_size=512k {options}")
        covered = {kind: sorted(sector for io in trace.ios
                                if io.file == DATA and io.direction == kind
                                for sector in range(io.offset, io.offset + io.size, 512))
                   for kind in ("read", "write")}
        self.assertEqual(covered["read"], sorted(set(covered["write"])))

    def test_a_long_run_still_shows_an_earlier_write(self):
        job = f"{JOB} rw=randwrite bs=512 size=1m norandommap"
        self.passes(f"{job} io_size=20m")
        self.assertEqual(self.passes(f"{job} io_size=20m verify_only").verified, MIB)
        longer = self.fails(f"{job} io_size=21m verify_only verify_state_load=0")
        self.assertEqual({verdict for verdict, _ in longer.verdicts}, {"stale"})


class AfterTheTime(VerifyCase):
    @cases(["time_based runtime=100ms", "runtime=100ms thinktime=40ms",
            "time_based runtime=100ms ioengine=libaio iodepth=8 rate_iops=2000",
            "time_based runtime=50 exitall name=b ioengine=null size=4k startdelay=200ms"])
    def test_the_reads_are_not_among_the_figures(self, options):
        outcome = self.passes(f"{JOB} {options}")
        self.assertEqual(outcome.verified, min(outcome.written, 64 * KIB))
        self.assertGreater(outcome.verified, 0)
        self.assertEqual(outcome.jobs[0]["read"]["total_ios"], 0)
        self.assertNotIn("unverified-writes", outcome.findings)

    @cases(["time_based runtime=100ms", "runtime=100ms thinktime=40ms",
            "runtime=100ms thinktime=40ms verify_backlog=50"])
    def test_a_fault_fails_the_job(self, options):
        self.faultfs("write,at=100,flip")
        self.assertEqual(self.fails(f"{JOB} directory=mnt {options}").verdicts, [("corrupt", 0)])

    @cases(["", "rw=read", "rw=randread", "rw=randread time_based",
            "rw=read verify_async=2", "rw=read ioengine=libaio iodepth=4"])
    def test_a_check_goes_on_to_its_end(self, options):
        self.passes(JOB)
        check = f"{JOB} verify_only runtime=50ms thinktime=30ms {options}"
        self.assertEqual(self.passes(check).verified, 64 * KIB)
        self.flip(60 * KIB + 100)
        self.assertEqual(self.fails(check).verdicts, [("corrupt", 60 * KIB)])

    @cases(["", "rw=read"])
    def test_a_check_that_never_began_is_no_pass(self, options):
        self.passes(JOB)
        check = f"{JOB} {options} verify_only startdelay=50"
        self.refuse(flags(f"{check} exitall name=b ioengine=null size=4k"), "before it had checked")

    def test_a_signal_skips_it(self):
        (self.folder / DATA).write_bytes(bytes(64 * KIB))
        run = self.start(f"--output-format=json {flags(JOB)} --time_based --runtime=50")
        self.wait_until(lambda: any(self.read()), "a write")
        os.kill(run.pid, signal.SIGINT)
        brio = run.finish().json["brio"]
        self.assertEqual(brio["verify"][0]["verified_bytes"], 0)
        self.assertIn("unverified-writes", [finding["id"] for finding in brio["findings"]])


class Resume(VerifyCase):
    SLOW = "thinktime=5ms fsync=2"

    def interrupt(self, options, how, state="local-a-0-verify.state"):
        """Returns the writes that the state then vouches for."""
        run = self.start(flags(options))
        self.wait_until(lambda: (self.folder / state).exists()
                        and self.state(state)["flushed_writes"] > 4, "some flushed writes")
        for pid in [*(run.workers() if how == signal.SIGKILL else []), run.pid]:
            os.kill(pid, how)
        run.finish()
        return self.state(state)["flushed_writes"]

    @cases({f"{how.name} {options}": (how, options) for how in (signal.SIGINT, signal.SIGKILL)
            for options in ("", "rw=randwrite randrepeat=0", "rw=randwrite norandommap bs=4000")})
    def test_it_writes_the_rest_and_checks_all(self, _, how, options):
        job = f"{JOB} size=16m number_ios=4000 {options}"
        done = self.interrupt(f"{job} {self.SLOW}", how)
        outcome = self.passes(f"{job} resume")
        self.assertEqual(outcome.jobs[0]["write"]["total_ios"], 4000 - done)
        self.assertEqual(self.passes(f"{job} verify_only").verified, outcome.verified)
        self.refuse(flags(f"{job} resume"), "has finished")

    def test_a_block_from_before_is_checked(self):
        job = f"{JOB} size=16m"
        self.interrupt(f"{job} {self.SLOW}", signal.SIGINT)
        self.flip(100)
        self.assertEqual(self.fails(f"{job} resume").verdicts, [("corrupt", 0)])

    def test_only_the_rest_of_the_runtime_is_run(self):
        job = f"{JOB} time_based {self.SLOW}"
        self.interrupt(f"{job} runtime=50", signal.SIGINT)
        spent_ms = self.state()["elapsed_ns"] // 10**6
        self.assertGreater(spent_ms, 15)
        outcome = self.passes(f"{job} runtime={spent_ms}ms resume")
        self.assertLessEqual(outcome.jobs[0]["write"]["total_ios"], 1)

    def test_stages_that_had_finished_are_left_out(self):
        stages = (f"{JOB} filename=x name=b stonewall filename=x {JOB} size=16m {{}} "
                  "name=c stonewall filename=x rw=read verify=crc32c")
        done = self.interrupt(stages.format(self.SLOW), signal.SIGINT, "local-b-1-verify.state")
        outcome = self.passes(stages.format("resume"))
        self.assertEqual([job["write"]["total_ios"] for job in outcome.jobs], [0, 4096 - done, 0])
        self.assertEqual(outcome.verifies[2]["verified_bytes"], 16 * MIB)

    @cases({"": "No such file", "loops=2": "loops", "bs=8k": "other sizes"})
    def test_refused(self, options, cause):
        if options:
            self.interrupt(f"{JOB} size=16m {self.SLOW}", signal.SIGINT)
        self.refuse(flags(f"{JOB} size=16m {options} resume"), "nothing to continue", cause)
