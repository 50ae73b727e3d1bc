"""The figures of a report agree with each other and with the run."""

import statistics
import time

from .harness import KIB, MIB, Case, brio_only, flags

PACED = "ioengine=null size=1g time_based runtime=1200ms rate_iops=200"


class Figures(Case):
    def test_rates_are_amounts_over_time(self):
        read = self.job("ioengine=null size=200k thinktime=4ms")["read"]
        seconds = read["runtime"] / 1000
        self.assertEqual((read["total_ios"], read["io_kbytes"]), (50, 200))
        self.assertAlmostEqual(read["iops"] * seconds, 50, delta=0.5)
        self.assertAlmostEqual(read["bw"] * seconds, 200, delta=2)
        self.assertAlmostEqual(read["bw_bytes"] * seconds, 200 * KIB, delta=2 * KIB)

    @brio_only
    def test_rate_of_a_very_short_job_is_not_rounded_to_milliseconds(self):
        read = self.job("ioengine=null size=4k")["read"]
        self.assertGreater(read["iops"], 0)
        self.assertNotAlmostEqual(read["iops"] * read["runtime"], 1000, places=3)

    def test_histogram_agrees_with_the_summary(self):
        self.make_data(MIB)
        run = self.succeed("--output-format=json+ " + flags("rw=randread"))
        clat = run.json["jobs"][0]["read"]["clat_ns"]
        samples = sorted(int(ns) for ns, count in clat["bins"].items() for _ in range(count))
        self.assertEqual(len(samples), 256)
        # A bucket is 1/64 of its value wide.
        for summary, sample in [(clat["min"], samples[0]), (clat["max"], samples[-1]),
                                (clat["mean"], sum(samples) / 256),
                                (clat["percentile"]["50.000000"], samples[127]),
                                (clat["percentile"]["99.000000"], samples[253])]:
            self.assertAlmostEqual(summary, sample, delta=sample / 50)
        self.assertAlmostEqual(clat["stddev"], statistics.stdev(samples), delta=samples[-1] / 50)

    def test_bands_add_up(self):
        self.make_data(MIB)
        job = self.job("rw=randrw ioengine=libaio iodepth=8")
        for names in (["iodepth_level"], ["iodepth_submit"], ["iodepth_complete"],
                      ["latency_ns", "latency_us", "latency_ms"]):
            total = sum(sum(job[name].values()) for name in names)
            self.assertAlmostEqual(total, 100, delta=1, msg=names)

    def test_sampled_rates(self):
        self.assert_sampled(self.job(PACED)["read"])

    @brio_only
    def test_sampled_rates_under_gtod_reduce(self):
        self.assert_sampled(self.job(f"{PACED} gtod_reduce=1")["read"])

    def assert_sampled(self, read):
        for name, per_io in ("iops", 1), ("bw", 4):
            self.assertGreater(read[f"{name}_samples"], 0)
            self.assertBetween(read[f"{name}_mean"], 50 * per_io, 400 * per_io)
            self.assertBetween(read[f"{name}_mean"], read[f"{name}_min"], read[f"{name}_max"] + 1)

    def test_cpu_use_tells_work_from_sleep(self):
        options = "ioengine=null size=1g time_based runtime=300ms"
        busy, idle = self.job(options), self.job(f"{options} thinktime=20ms")
        self.assertBetween(busy["usr_cpu"] + busy["sys_cpu"], 2, 105)
        self.assertLess(idle["usr_cpu"], busy["usr_cpu"])
        self.assertGreaterEqual(idle["ctx"], idle["read"]["total_ios"] - 1)

    def test_times_of_day(self):
        before_ms = time.time() * 1000
        report = self.report(flags("ioengine=null size=4k"))
        self.assertBetween(report["timestamp_ms"], before_ms - 1, time.time() * 1000)
        self.assertBetween(report["jobs"][0]["job_start"], before_ms - 1, report["timestamp_ms"])
