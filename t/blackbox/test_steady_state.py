"""Steady state: when it stops a job, and that its figures follow from its samples."""

from statistics import linear_regression, mean

from .harness import KIB, Case, brio_only, cases, flags

PACED = "ioengine=null size=1m time_based rate_iops=200"
QUICK = "ss_interval=100ms ss_dur=400ms"


class SteadyState(Case):
    def assert_figures(self, steady, criterion, limit):
        rate, _, is_slope = criterion.partition("_")
        samples = steady["data"][rate]
        slope = linear_regression(range(len(samples)), samples).slope
        deviation = max(abs(sample - mean(samples)) for sample in samples)
        figure = slope if is_slope else deviation
        self.assertAlmostEqual(steady["slope"], figure if is_slope else 0, 4)
        self.assertAlmostEqual(steady["max_deviation"], 0 if is_slope else figure, 4)
        if limit.endswith("%"):
            figure *= 100 / mean(samples)
        self.assertEqual(steady["criterion"].endswith("%"), limit.endswith("%"))
        self.assertAlmostEqual(float(steady["criterion"].rstrip("%")), figure, 4)
        self.assertEqual(steady["data"][f"{rate}_mean"], int(mean(samples)))

    def test_each_criterion_stops_its_job(self):
        goals = {"iops:50%": "50.000000%", "iops_slope:90.5": "90.500000",
                 "bw:400k": "409600.000000", "bw_slope:50%": "50.000000%"}
        jobs = self.report(" ".join(
            flags(f"{PACED} runtime=1h new_group ss={goal} ss_dur=2") for goal in goals))["jobs"]
        self.assertEqual(len(jobs), len(goals))
        for job, (goal, limit) in zip(jobs, goals.items()):
            steady, criterion = job["steadystate"], goal.partition(":")[0]
            self.assertEqual(list(steady), ["ss", "duration", "attained", "criterion",
                                            "max_deviation", "slope", "data"])
            self.assertEqual((steady["ss"], steady["duration"], steady["attained"]),
                             (f"{criterion}:{limit}", 2, 1))
            self.assertEqual(len(steady["data"]["iops"]), 2)
            self.assertGreater(job["job_runtime"], 1500)
            self.assert_figures(steady, criterion, limit)

    @brio_only
    @cases(["iops", "iops_slope", "bw", "bw_slope"])
    def test_limit_that_is_never_met(self, criterion):
        job = self.job(f"{PACED} runtime=900ms ss={criterion}:0% {QUICK}")
        self.assertEqual(job["steadystate"]["attained"], 0)
        self.assertGreaterEqual(job["job_runtime"], 900)
        self.assert_figures(job["steadystate"], criterion, "0%")

    @brio_only
    @cases({"lat:1s": "1000000000.000000", "lat:900000": "900000000.000000",
            "lat_slope:500ms": "500000000.000000", "lat:400%": "400.000000%"})
    def test_latency(self, goal, limit):
        self.make_data(64 * KIB)
        self.faultfs("read,delay_ms=5")
        job = self.job(f"directory=mnt time_based runtime=1h ss={goal} {QUICK}")
        steady, criterion = job["steadystate"], goal.partition(":")[0]
        self.assertEqual((steady["ss"], steady["attained"]), (f"{criterion}:{limit}", 1))
        steady["data"]["lat"] = samples = steady["data"]["lat_ns"]
        self.assertEqual(len(samples), 4)
        self.assertBetween(mean(samples), 4e6, 2 * job["read"]["clat_ns"]["max"])
        self.assert_figures(steady, criterion, limit)

    @brio_only
    def test_interval_without_io_has_no_steady_latency(self):
        job = self.job(f"{PACED} rate_iops=2 runtime=1200ms ss=lat:1s {QUICK}")
        self.assertEqual(job["steadystate"]["attained"], 0)
        self.assertIn(0, job["steadystate"]["data"]["lat_ns"])

    @brio_only
    def test_latency_must_be_measured(self):
        self.refuse(flags(f"{PACED} runtime=1 gtod_reduce=1 ss=lat:1ms {QUICK}"), "gtod_reduce")

    @brio_only
    def test_window_rolls_past_a_change_of_rate(self):
        job = self.job(f"group_reporting {PACED} runtime=1h ss=iops:40% {QUICK} name=burst "
                       f"group_reporting {PACED} rate_iops=5000 runtime=250ms ss=iops:40% {QUICK}")
        self.assertEqual(job["steadystate"]["attained"], 1)
        self.assertGreaterEqual(job["read"]["runtime"], 600)
        self.assertLess(max(job["steadystate"]["data"]["iops"]), 500)

    @brio_only
    @cases({"ss_ramp=300ms": 700, "ramp_time=300ms": 400, "ramp_time=200ms ss_ramp=200ms": 600})
    def test_ramps(self, options, least_ms):
        job = self.job(f"{PACED} runtime=1h ss=iops:90% {QUICK} {options}")
        self.assertGreaterEqual(job["job_runtime"], least_ms)

    @brio_only
    @cases({"group_reporting": [600], "": [200] * 3, "group_reporting thread rw=rw": [1200]})
    def test_group_is_summed_and_stopped_together(self, options, rates):
        jobs = self.jobs(f"{PACED} runtime=1h numjobs=3 ss=iops:20% {QUICK} {options}")
        self.assertEqual(len(jobs), len(rates))
        for job, rate in zip(jobs, rates):
            self.assertBetween(job["steadystate"]["data"]["iops_mean"], rate * 0.7, rate * 1.3)

    @brio_only
    def test_other_jobs_go_on(self):
        _, other = self.jobs(f"{PACED} runtime=1h ss=iops:90% {QUICK} name=b {PACED} runtime=1")
        self.assertNotIn("steadystate", other)
        self.assertGreaterEqual(other["job_runtime"], 1000)

    @brio_only
    def test_a_pause_is_not_steady(self):
        job = self.job(f"ioengine=null size=1m time_based runtime=800ms thinktime=1h "
                       f"ss=iops:1000 ss_ramp=200ms {QUICK}")
        self.assertEqual(job["steadystate"]["attained"], 0)

    @brio_only
    def test_window_that_never_fills(self):
        steady = self.job(f"{PACED} runtime=500ms ss_interval=100ms ss_dur=1m")["steadystate"]
        self.assertEqual((steady["ss"], steady["attained"]), ("iops_slope:0.010000%", 0))
        self.assertBetween(len(steady["data"]["iops"]), 1, 6)
        self.assertEqual(steady["data"]["iops_mean"], int(mean(steady["data"]["iops"])))

    @brio_only
    @cases({"iops:90%": r"iops mean dev=[\d.]+%", "bw_slope:1m": r"bw slope=-?[\d.]+"})
    def test_normal_output(self, goal, figure):
        run = self.succeed(flags(f"{PACED} runtime=1h ss={goal} {QUICK}"))
        self.assertRegex(run.stdout, r"\n  steadystate  : attained=yes, bw=\d+KiB/s \(\d+kB/s\), "
                                     rf"iops=\d+, {figure}\n")

    @brio_only
    @cases({"ss=iops ss_dur=2": "a criterion and a limit", "ss=cpu:1 ss_dur=2": "iops_slope",
            "ss=iops:-1 ss_dur=2": "negative", "ss=bw:1k% ss_dur=2": "bw:1k%",
            "ss_dur=1": "twice", "ss_dur=5 ss_interval=2": "multiple",
            "ss_dur=2 ss_interval=0": "10ms", "ss_dur=30d": "samples",
            "ss_dur=2 name=b size=4k group_reporting": "must be the same"})
    def test_refusals(self, options, cause):
        self.refuse(flags(f"size=4k {options}"), cause)

    @brio_only
    def test_goal_without_a_window_is_pointed_out(self):
        report = self.report(flags("ioengine=null size=4k ss=iops:1"))
        self.assertNotIn("steadystate", report["jobs"][0])
        self.assertIn("ss_dur", report["brio"]["warnings"][0])
