"""When a job starts and ends, and how it is paced.

A loaded machine makes everything later and never earlier, so only the lower bounds are tight.
"""

import time

from .harness import KIB, Case, brio_only, cases

IDLE = "ioengine=null size=1g thinktime=2ms"
SLACK_MS = 10000


class Duration(Case):
    def test_runtime_cuts_a_job_short(self):
        read = self.job(f"{IDLE} runtime=200ms")["read"]
        self.assertBetween(read["runtime"], 199, SLACK_MS)
        self.assertBetween(read["total_ios"], 1, 102)

    def test_runtime_does_not_prolong_a_job(self):
        self.assertEqual(self.job("ioengine=null size=16k runtime=1h")["read"]["total_ios"], 4)

    @cases(["read", "randread", "write"])
    def test_time_based_goes_round_again(self, rw):
        self.make_data(8 * KIB)
        trace = self.trace(f"rw={rw} time_based runtime=500ms thinktime=2ms")
        counted = trace.job[rw.removeprefix("rand")]
        self.assertBetween(counted["runtime"], 499, SLACK_MS)
        self.assertEqual(counted["total_ios"], len(trace.ios))
        self.assertGreater(len(trace.ios), 2)
        self.assertEqual(set(trace.offsets), {0, 4 * KIB})

    def test_ramp_time_is_run_and_not_counted(self):
        self.make_data(64 * KIB)
        began_ms = time.time() * 1000
        trace = self.trace("time_based ramp_time=500ms runtime=300ms thinktime=2ms")
        read = trace.job["read"]
        self.assertBetween(read["total_ios"], 1, len(trace.ios) - 1)
        self.assertBetween(read["runtime"], 299, time.time() * 1000 - began_ms - 499)

    @brio_only
    def test_ramp_time_spends_no_size(self):
        self.make_data(32 * KIB)
        trace = self.trace("ramp_time=200ms thinktime=2ms")
        self.assertEqual(trace.job["read"]["io_bytes"], 32 * KIB)
        self.assertGreater(len(trace.ios), 8)

    @cases(["startdelay=400ms", "startdelay=400ms-600ms"])
    def test_startdelay(self, option):
        self.make_data(4 * KIB)
        began = time.time()
        trace = self.trace(option)
        self.assertGreaterEqual(trace.ios[0].time - began, 0.4)
        self.assertLessEqual(trace.job["read"]["runtime"], (time.time() - began - 0.4) * 1000)

    @brio_only
    def test_startdelay_counts_from_the_stonewall(self):
        self.make_data(8 * KIB)
        ios = self.trace("thinktime=300ms name=b filename=a.0.0 stonewall startdelay=300ms").ios
        self.assertGreaterEqual(ios[2].time - ios[1].time, 0.3)

    @brio_only
    @cases(["thinktime=1h", "rate=1"])
    def test_a_wait_ends_at_the_deadline(self, option):
        read = self.job(f"ioengine=null size=1m runtime=200ms {option}")["read"]
        self.assertBetween(read["runtime"], 199, SLACK_MS)
        self.assertEqual(read["total_ios"], 1)


class Pacing(Case):
    @cases(["rate_iops=100", "rate=400k", "rate=400k,1g", "rate_iops=1000000,100 rw=write",
            "rate=,400k rw=write", "thinktime=10ms", "thinktime=10000"])
    def test_one_io_each_10_ms(self, options):
        self.make_data(31 * 4 * KIB)
        began = time.time()
        ios = self.trace(options).ios
        self.assertEqual(len(ios), 31)
        for number, io in enumerate(ios):
            self.assertGreaterEqual(io.time - began, number * 0.01)
        self.assertLess(ios[-1].time - ios[0].time, SLACK_MS / 1000)

    @cases(["psync", "libaio iodepth=8 direct=1", "io_uring iodepth=8"])
    def test_rate_holds_on(self, engine):
        self.make_data(31 * 4 * KIB)
        read = self.job(f"ioengine={engine} rate_iops=100")["read"]
        self.assertBetween(read["runtime"], 290, SLACK_MS)

    def test_rate_of_one_direction_leaves_the_other_free(self):
        job = self.job("ioengine=null size=4m rate_iops=,1")
        self.assertEqual(job["read"]["total_ios"], 1024)

    def test_each_clone_has_its_own_rate(self):
        for job in self.jobs("ioengine=null size=124k numjobs=2 rate_iops=100"):
            self.assertBetween(job["read"]["runtime"], 290, SLACK_MS)

    @cases(["thinktime=100ms", "rate_iops=10"])
    def test_waiting_is_not_latency(self, option):
        read = self.job(f"ioengine=null size=20k {option}")["read"]
        self.assertLess(read["clat_ns"]["percentile"]["50.000000"], 50e6)
