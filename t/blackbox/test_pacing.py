"""Think time, least rates, flows, latency limits, offload, and latency from the schedule."""

import statistics

from .harness import KIB, MIB, Case, brio_only, cases, flags

NULL = "ioengine=null size=1g"
ETIMEDOUT = 110


class Thinking(Case):
    def test_spin_uses_the_cpu(self):
        spent = [job["usr_cpu"] * job["job_runtime"] / 100 for job in (
            self.job(f"{NULL} number_ios=5 thinktime=100ms thinktime_spin={spin}")
            for spin in ("100ms", "0"))]
        self.assertGreater(spent[0], 2 * spent[1] + 5)

    @brio_only
    @cases(["thinktime=500ms thinktime_spin=500ms thinktime_blocks_type=issue", "thinkcycles=500m"])
    def test_a_spin_is_not_latency(self, spin):
        self.make_data(8 * KIB)
        read = self.job(f"ioengine=libaio iodepth=4 {spin}")["read"]
        self.assertLess(read["lat_ns"]["max"] / 1e6, read["runtime"] / 4)

    def test_no_blocks_means_one(self):
        job = self.job(f"{NULL} number_ios=5 thinktime=20ms thinktime_blocks=0")
        self.assertGreater(job["read"]["runtime"], 79)

    def test_cycles_take_time(self):
        self.assertGreater(self.job(f"{NULL} number_ios=4 thinkcycles=50m")["read"]["runtime"], 30)

    def test_iotime_works_between_pauses(self):
        self.make_data(4 * KIB)
        ios = self.trace("time_based runtime=1300ms rate_iops=200 thinktime=400ms "
                         "thinktime_iotime=200ms rate_ignore_thinktime=1").ios
        self.assertGreater(max(b.time - a.time for a, b in zip(ios, ios[1:])), 0.39)
        self.assertBetween(len(ios), 10, 130)

    @brio_only
    def test_a_rate_catches_up_after_a_pause(self):
        job = f"{NULL} number_ios=4 rate_iops=20 thinktime=300ms thinktime_blocks=2"
        scheduled = self.report(flags(job))["brio"]["scheduled"][0]
        self.assertGreater(scheduled["sched_ns"]["max"], 249e6)
        self.assertGreater(self.job(f"{job} rate_ignore_thinktime=1")["read"]["runtime"], 799)

    @cases({"complete": 0, "issue": 1})
    @brio_only
    def test_blocks_type(self, kind, overlaps):
        self.make_data(64 * KIB)
        self.faultfs("read,delay_ms=150")
        job = self.job("directory=mnt ioengine=io_uring direct=1 iodepth=4 number_ios=4 "
                       f"thinktime=1ms thinktime_blocks_type={kind}")
        self.assertEqual(job["iodepth_level"]["1"] < 100, overlaps)


class Rates(Case):
    @cases({"linear": (0, 0.39), "poisson": (0.4, 1.1)})
    @brio_only
    def test_process(self, process, low, high):
        """Half of a Poisson process's gaps are more than 0.6 of the mean away from it."""
        self.make_data(MIB)
        ios = self.trace(f"number_ios=80 rate_iops=50 rate_process={process}").ios
        spread = statistics.median(abs((b.time - a.time) * 50 - 1) for a, b in zip(ios, ios[1:]))
        self.assertBetween(spread, low, high)

    @cases(["rate_min=100m", "rate_iops_min=100000"])
    def test_a_least_rate_fails_the_job(self, option):
        run = self.attempt(flags(f"{NULL} thinktime=10ms runtime=30 rate_cycle=100 {option}"))
        self.assertEqual(run.status, 1)
        self.assertIn(option.partition("=")[0], run.stderr + run.stdout)

    def test_a_least_rate_that_is_met(self):
        job = self.job(f"{NULL} thinktime=1ms runtime=3300ms rate_iops_min=1")
        self.assertGreater(job["read"]["runtime"], 3290)

    @cases(["rate=1m rate_min=512k bs=1m rate_cycle=500", "rate_iops=2 rate_iops_min=2",
            "rate_iops=1000 rate_iops_min=10 thinktime=3s thinktime_blocks=2000"])
    def test_its_own_waits_do_not_fail_a_job(self, options):
        self.assertEqual(self.job(f"{NULL} time_based runtime=3600ms {options}")["error"], 0)

    @brio_only
    def test_reading_back_is_not_paced(self):
        report = self.report(flags("rw=write size=64k verify=crc32c 'rate_iops=1, 200'"))
        self.assertLess(report["jobs"][0]["read"]["runtime"], 14000)
        self.assertEqual([each["direction"] for each in report["brio"]["scheduled"]], ["write"])

    @brio_only
    @cases({"bssplit=4k/90:1m/10": 100, "bsrange=4k-1m": 100, "bsrange=4k-1m rate=100g": 100,
            "rw=randrw bs=4k,1m": 200, "rw=randrw bsrange=4k-64k,512-1m": 200})
    def test_rate_iops_counts_ios_of_any_size(self, options, rate):
        """Counted in the smallest size, these I/Os would take at least 8 s."""
        job = self.job(f"{NULL} rw=randread rate_iops=100 number_ios={rate} {options}")
        self.assertEqual(job["read"]["total_ios"] + job["write"]["total_ios"], rate)
        self.assertBetween(job["job_runtime"], 999, 4000)

    @brio_only
    def test_rate_and_rate_iops_both_hold(self):
        job = self.job(f"{NULL} bsrange=4k-1m rate_iops=1000 rate=20m number_ios=30")
        self.assertBetween(job["read"]["bw_bytes"], 5 * MIB, 20.1 * MIB)

    def test_poisson_counts_ios_of_any_size(self):
        job = self.job(f"{NULL} bsrange=4k-1m rate_iops=1000 rate_process=poisson runtime=1")
        self.assertBetween(job["read"]["total_ios"], 100, 1200)

    def test_flow(self):
        """The pauses keep a job that outlives its flow by a moment from running far ahead."""
        jobs = self.report("--ioengine=null --size=1g --time_based --runtime=2 --thinktime=2ms "
                           "--flow_sleep=100 --name=a --flow=3 --name=b --flow=1 "
                           "--name=c --flow=1 --flow_id=1")["jobs"]
        a, b, alone = (job["read"]["total_ios"] for job in jobs)
        self.assertBetween(a / b, 2, 4)
        self.assertGreater(alone, 1.5 * b)


class Schedule(Case):
    JOB = "directory=mnt rate_iops=500 number_ios=500"

    @brio_only
    def test_a_stall_shows_in_the_latency_from_the_schedule(self):
        self.make_data(2 * MIB)
        self.faultfs("read,nth=20,delay_ms=600")
        report = self.report(flags(self.JOB))
        scheduled = report["brio"]["scheduled"][0]["sched_ns"]
        self.assertEqual(scheduled["N"], 500)
        self.assertGreater(scheduled["percentile"]["99.000000"], 560e6)
        self.assertLess(report["jobs"][0]["read"]["clat_ns"]["percentile"]["99.000000"], 300e6)
        self.assertIn("schedule-missed", [found["id"] for found in report["brio"]["findings"]])

    @brio_only
    def test_a_kept_schedule_is_no_finding(self):
        """A loaded machine may really be late, so one clean run in several is enough."""
        self.assertTrue(any(
            not self.report(flags(f"{NULL} rate_iops=100 number_ios=3"))["brio"]["findings"]
            for _ in range(20)))

    @brio_only
    def test_an_unpaced_job_has_none(self):
        self.assertNotIn("scheduled", self.report(flags(f"{NULL} number_ios=3"))["brio"])


class Latency(Case):
    def failure(self, options):
        run = self.attempt("--output-format=json --output=report " + flags(options))
        self.assertEqual(run.status, 1)
        self.assertIn(f'"error" : {ETIMEDOUT},'.encode(), self.read("report"))

    def test_max_latency(self):
        self.make_data(64 * KIB)
        self.faultfs("read,at=8192,delay_ms=300")
        self.failure("directory=mnt max_latency=200ms")
        self.assertEqual(self.job("directory=mnt max_latency=50s,1us")["read"]["total_ios"], 16)

    @brio_only
    def test_a_target_that_nothing_meets(self):
        self.make_data(64 * KIB)
        self.faultfs("read,delay_ms=5")
        self.failure("directory=mnt latency_target=1ms latency_window=50ms time_based runtime=30")

    def missed(self, report):
        return [found["evidence"] for found in report["brio"]["findings"]
                if found["id"] == "latency-target-missed"]

    @brio_only
    def test_one_bad_first_window_is_tried_again(self):
        self.make_data(64 * KIB)
        self.faultfs("read,nth=1,delay_ms=1200")
        report = self.report(flags("directory=mnt latency_target=1s time_based runtime=30"))
        self.assertEqual((report["jobs"][0]["latency_depth"], self.missed(report)), (1, []))

    @brio_only
    @cases(["latency_window=30s", "latency_run=1"])
    def test_a_result_that_misses_the_target_says_so(self, options):
        self.make_data(64 * KIB)
        self.faultfs("read,nth=3,delay_ms=1200")
        job = f"directory=mnt latency_target=1s {options}"
        self.assertEqual(self.missed(self.report(flags(job))),
                         [{"missed_ios": 1, "ios": 16, "target_ns": 10**9, "depth": 1}])

    @brio_only
    def test_the_measured_window_can_miss_the_target(self):
        """The search is over after the first read, which outlasts its window."""
        self.make_data(64 * KIB)
        self.faultfs("read,nth=1,delay_ms=400", "read,nth=2,delay_ms=2200")
        report = self.report(flags("directory=mnt latency_target=2s latency_window=300ms "
                                   "time_based runtime=30"))
        self.assertEqual([(each["missed_ios"], each["ios"]) for each in self.missed(report)],
                         [(1, 1)])

    @brio_only
    def test_a_search_that_runs_out_of_time_reports_a_depth_that_it_tried(self):
        """There is time for the window at depth 1, and for half of that at depth 2."""
        job = self.job(f"{NULL} iodepth=64 time_based runtime=1500ms latency_target=20s "
                       "latency_window=600ms")
        self.assertEqual(job["latency_depth"], 1)

    @brio_only
    @cases(["", "latency_run=1 runtime=2"])
    def test_an_easy_target_reaches_the_full_depth(self, options):
        job = self.job(f"{NULL} iodepth=12 time_based runtime=50 latency_target=20s "
                       f"latency_window=20ms latency_percentile=99.5 {options}")
        self.assertEqual([job[f"latency_{key}"] for key in ("depth", "target", "window")],
                         [12, 20_000_000, 20_000])
        self.assertEqual(job["latency_percentile"], 99.5)
        self.assertEqual(job["read"]["runtime"] >= 1999, bool(options))

    @brio_only
    @cases(["", "verify=crc32c"])
    def test_the_search_ends_with_the_size(self, verify):
        job = self.job(f"rw=write size=64k latency_target=20s latency_window=30s {verify}")
        self.assertEqual((job["write"]["total_ios"], job["read"]["total_ios"]),
                         (16, 16 if verify else 0))

    @cases(["filedelete", "dircreate"])
    @brio_only
    def test_a_ramp_does_not_repeat_what_can_be_done_once(self, engine):
        job = self.job(f"ioengine={engine} nrfiles=20 filesize=4k ramp_time=30s")
        self.assertEqual(job["read"]["total_ios"], 20)

    @brio_only
    def test_the_search_finds_the_depth(self):
        """With each submit delayed, an I/O waits as many delays as the queue is deep."""
        self.make_data(MIB)
        job = self.job("ioengine=libaio iodepth=32 time_based runtime=50 "
                       "latency_target=280ms latency_window=450ms latency_percentile=70",
                       wrapper=self.injecting("io_submit:delay_enter=50ms"))
        self.assertBetween(job["latency_depth"], 1, 7)


class Offload(Case):
    @brio_only
    @cases(["psync", "sync", "pvsync2"])
    def test_blocking_calls_overlap(self, engine):
        self.make_data(64 * KIB)
        rig = self.faultfs("read,delay_ms=20")
        job = self.job(f"directory=mnt ioengine={engine} iodepth=4 io_submit_mode=offload")
        self.assertEqual(sorted(read.offset for read in rig.requests("read")),
                         [*range(0, 64 * KIB, 4 * KIB)])
        self.assertGreater(job["iodepth_level"]["4"], 50)
        self.assertGreater(job["read"]["lat_ns"]["min"], 20e6)
