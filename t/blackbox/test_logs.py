"""Bandwidth, IOPS, latency and histogram logs, their compression, and --intervals."""

import json
import os
import signal
import time
from pathlib import Path

from .harness import Case, brio_only, cases, flags, needs

SAMPLES = Path(__file__).parent.parent / "samples" / "logs-1"
NULL = "ioengine=null size=64k"
PACED = "ioengine=null size=1g rate_iops=200"
ALL = "write_bw_log=l write_iops_log=l write_lat_log=l"


def parse(text):
    return [[int(field, 0) for field in line.split(", ")] for line in text.splitlines()]


class LogCase(Case):
    def rows(self, name):
        return parse(self.read(name).decode())

    def column(self, name, index):
        return [row[index] for row in self.rows(name)]

    def lines_so_far(self, name):
        return self.read(name).count(b"\n") if (self.folder / name).exists() else 0


class LogsOfEachIO(LogCase):
    @cases({
        "write_bw_log=l write_iops_log=m": ["l_bw.1.log", "m_iops.1.log"],
        "write_lat_log=l": ["l_clat.1.log", "l_lat.1.log", "l_slat.1.log"],
        "write_lat_log=l disable_clat=1": ["l_lat.1.log", "l_slat.1.log"],
        "write_hist_log=l log_hist_msec=100": ["l_clat_hist.1.log"],
        "write_bw_log=l numjobs=2": ["l_bw.1.log", "l_bw.2.log"],
        "write_bw_log=l numjobs=2 per_job_logs=0": ["l_bw.log"],
        "write_bw_log": ["a_bw.1.log"],
    })
    def test_names(self, options, expected):
        self.write("jobs.fio", "\n".join(["[a]", *NULL.split(), *options.split(), ""]))
        self.succeed("jobs.fio")
        self.assertEqual(sorted(set(self.sizes()) - {"jobs.fio"}), expected)

    @cases(["ioengine=psync", "ioengine=libaio iodepth=4", "ioengine=psync thread"])
    def test_rows_match_the_report(self, engine):
        job = self.job(f"{engine} rw=randrw size=256k log_offset=1 {ALL}")
        for latency in ["slat", "clat", "lat"]:
            for number, direction in enumerate(["read", "write"]):
                values = [row[1] for row in self.rows(f"l_{latency}.1.log") if row[2] == number]
                reported = job[direction][f"{latency}_ns"]
                self.assertEqual((len(values), max(values, default=0)),
                                 (reported["N"], reported["max"]))
        self.assertEqual(sorted(self.column("l_bw.1.log", 4)), list(range(0, 262144, 4096)))
        self.assertEqual({(row[1], row[3]) for row in self.rows("l_iops.1.log")}, {(1, 4096)})

    @brio_only
    def test_bandwidth_is_in_kib(self):
        self.job(f"{NULL} {ALL}")
        self.assertEqual(self.column("l_bw.1.log", 1),
                         [4 * 10**9 // max(ns, 1) for ns in self.column("l_clat.1.log", 1)])

    @brio_only
    @cases(["gtod_reduce=1", "log_entries=100000"])
    def test_no_row_is_lost(self, options):
        self.job(f"ioengine=null bs=1 size=150000 write_bw_log=l log_offset=1 {options}")
        offsets = [int(line.split(b", ")[4]) for line in self.read("l_bw.1.log").splitlines()]
        self.assertTrue(offsets == list(range(150000)))

    @brio_only
    @cases({"log_entries=1024": True, "log_entries=200000": False})
    def test_slow_log_holds_back_a_job_whose_ring_is_full(self, options, waits):
        self.faultfs("write,nth=1,delay_ms=400")
        report = self.report(
            flags(f"ioengine=null bs=1 size=150000 write_iops_log=mnt/l {options}"))
        self.assertEqual("log-backlog" in [f["id"] for f in report["brio"]["findings"]], waits)
        self.assertEqual(self.lines_so_far("l_iops.1.log"), 150000)

    @cases({"per_job_logs=0": ("l_iops.log", 64), "per_job_logs=1": ("l_iops.2.log", 16)})
    def test_second_run(self, options, name, count):
        for _ in range(2):
            self.jobs(f"{NULL} numjobs=2 write_iops_log=l {options}")
        self.assertEqual(len(self.rows(name)), count)

    @needs("root")
    @cases({"prioclass=1": "1", "prioclass=2": "0", "prioclass=2 prio=3 log_prio=1": "0x4003"})
    def test_priority(self, options, expected):
        self.job(f"{NULL} write_lat_log=l {options}")
        self.assertEqual({line.split()[-1] for line in self.read("l_lat.1.log").splitlines()},
                         {expected.encode()})

    def test_issue_time(self):
        self.job(f"{PACED} number_ios=10 write_lat_log=l log_offset=1 log_issue_time=1")
        for time_ms, clat_ns, *_, issue_ns in self.rows("l_clat.1.log"):
            self.assertAlmostEqual((issue_ns + clat_ns) / 1e6, time_ms + 0.5, delta=1)
        self.assertGreater(issue_ns, 40e6)
        self.assertEqual(set(self.column("l_lat.1.log", -1)), {0})

    @cases({"log_unix_epoch=1": time.CLOCK_REALTIME,
            "log_unix_epoch=1 log_avg_msec=10": time.CLOCK_REALTIME,
            "log_alternate_epoch=1 log_alternate_epoch_clock_id=1": time.CLOCK_MONOTONIC})
    def test_epoch(self, options, clock):
        before = time.clock_gettime(clock)
        self.job(f"{NULL} write_lat_log=l {options}")
        self.assertBetween(self.rows("l_lat.1.log")[0][0], before * 1000 - 2,
                           time.clock_gettime(clock) * 1000 + 2)

    @brio_only
    def test_ramp_is_not_logged(self):
        job = self.job(f"{PACED} ramp_time=100ms runtime=100ms write_lat_log=l")
        self.assertEqual(len(self.rows("l_lat.1.log")), job["read"]["total_ios"])


@brio_only
class LogsOfWindows(LogCase):
    def test_idle_windows_are_zero(self):
        self.job("ioengine=null size=1g thinktime=10s thinktime_blocks=50 runtime=800ms "
                 f"log_avg_msec=100 {ALL}")
        for kind in ["bw", "iops", "clat", "lat"]:
            rows = self.rows(f"l_{kind}.1.log")
            self.assertEqual([row[0] for row in rows[:8]], list(range(100, 900, 100)))
            self.assertGreater(sum(row[1] for row in rows), 0)
            self.assertEqual(rows[7][1:], [0, 0, 0, 0])

    def test_only_window_is_the_whole_job(self):
        job = self.job(f"{NULL} rw=write iodepth=2 log_avg_msec=60000 {ALL}")["write"]
        for kind, expected in {"bw": job["bw_bytes"] / 1024, "iops": job["iops"],
                               "slat": job["slat_ns"]["mean"], "clat": job["clat_ns"]["mean"],
                               "lat": job["lat_ns"]["mean"]}.items():
            ((_, value, direction, *_),) = self.rows(f"l_{kind}.1.log")
            self.assertAlmostEqual(value, expected, delta=1)
            self.assertEqual(direction, 1)

    def test_logs_go_on_during_a_stall(self):
        self.make_data(65536)
        rig = self.faultfs("read,nth=2,stall")
        run = self.start(flags("directory=mnt size=64k log_avg_msec=20 write_iops_log=l"))
        self.wait_until(lambda: self.lines_so_far("l_iops.1.log") >= 10
                        and len(rig.requests("read")) == 2, "rows during the stall")
        rig.release_stalls()
        self.assertEqual(run.finish().status, 0)
        self.assertIn(0, self.column("l_iops.1.log", 1))

    @cases({"log_window_value=max": 1, "log_max_value=1": 1, "log_window_value=both": 2})
    def test_maximum_is_of_its_own_window(self, options, index):
        self.make_data(1 << 20)
        self.faultfs("read,nth=2,delay_ms=150")
        job = self.job("directory=mnt size=1m thinktime=5ms number_ios=60 log_avg_msec=100 "
                       f"write_lat_log=l {options}")
        maxima = self.column("l_clat.1.log", index)
        self.assertEqual(max(maxima), job["read"]["clat_ns"]["max"])
        self.assertLess(maxima[-1], max(maxima))
        self.assertEqual(len(self.rows("l_clat.1.log")[0]), 4 + index)

    @cases({0: 1856, 3: 232, 6: 29})
    def test_histograms_add_up(self, coarseness, buckets):
        job = self.job(f"{PACED} rw=rw ramp_time=50ms runtime=350ms write_hist_log=l "
                       f"log_hist_msec=100 log_hist_coarseness={coarseness}")
        rows = self.rows("l_clat_hist.1.log")
        self.assertEqual({len(row) for row in rows}, {3 + buckets})
        self.assertGreater(len({row[0] for row in rows}), 1)
        for number, direction in enumerate(["read", "write"]):
            self.assertEqual(sum(sum(row[3:]) for row in rows if row[1] == number),
                             job[direction]["total_ios"])

    @cases({"bwavgtime=50": ("bw", "iops"), "iopsavgtime=50": ("iops", "bw"),
            "write_bw_log=l log_avg_msec=50": ("bw", "iops")})
    def test_sampling_windows(self, options, changed, other):
        read = self.job(f"{PACED} runtime=600ms {options}")["read"]
        self.assertBetween(read[f"{changed}_samples"], 4, 20)
        self.assertBetween(read[f"{other}_samples"], 1, 2)

    def test_bandwidth_log_sums_the_jobs(self):
        self.succeed("--bandwidth-log " + flags(f"{PACED} numjobs=4 runtime=1 bwavgtime=250"))
        rows = self.rows("agg-read_bw.log")[:4]
        self.assertEqual([row[0] for row in rows], [250, 500, 750, 1000])
        self.assertBetween(sum(row[1] for row in rows) / 4, 1600, 4800)
        self.assertEqual({tuple(row[1:]) for row in self.rows("agg-trim_bw.log")}, {(0, 2, 0, 0)})


@brio_only
class Intervals(LogCase):
    def lines(self):
        return [json.loads(line) for line in self.read("i").splitlines()]

    def test_lines_add_up(self):
        jobs = self.report("--intervals=i " + flags(f"{PACED} rw=rw runtime=1300ms numjobs=2"))
        for number, job in enumerate(jobs["jobs"], 1):
            lines = [line for line in self.lines() if line["job"] == number]
            self.assertEqual(lines[0]["time_ms"], 1000)
            self.assertEqual(lines[0]["timestamp_ms"], job["job_start"] + 1000)
            for direction in ["read", "write", "trim"]:
                self.assertEqual(sum(line[direction]["bytes"] for line in lines),
                                 job[direction]["io_bytes"])
            self.assertAlmostEqual(lines[0]["read"]["iops"] * lines[0]["duration_ns"] / 1e9,
                                   lines[0]["read"]["ios"], places=2)

    def test_percentiles_are_of_the_interval(self):
        self.make_data(1 << 20)
        self.faultfs("read,nth=1,delay_ms=500")
        self.succeed("--intervals=i " + flags("directory=mnt size=1m thinktime=10ms "
                                              "runtime=1400ms percentile_list=50:99.9"))
        first, second = [line["read"]["clat_ns"] for line in self.lines()[:2]]
        self.assertGreater(first["percentile"]["99.9"], 495e6)
        self.assertLess(second["max"], first["percentile"]["99.9"])

    def test_lines_come_live_and_a_signal_ends_them(self):
        run = self.start("--intervals=i " + flags(f"{PACED} runtime=50"))
        self.wait_until(lambda: self.lines_so_far("i"), "a line")
        run.send(signal.SIGINT)
        self.assertEqual(run.finish().status, 128)
        self.assertGreater(self.lines()[0]["read"]["ios"], 0)

    def test_keys_of_version_1_remain(self):
        def keys(value):
            return {(key, *rest) for key, inner in value.items()
                    for rest in (keys(inner) if isinstance(inner, dict) else [()])}

        self.succeed("--intervals=i --name='say \"x\"' --ioengine=null --size=64k --rw=rw")
        (line,) = self.lines()
        sample = json.loads((SAMPLES / "intervals.jsonl").read_text().splitlines()[0])
        self.assertLessEqual(keys(sample), keys(line))
        self.assertEqual((line["version"], line["jobname"]), (1, 'say "x"'))


class CompressedLogs(LogCase):
    def inflate(self, name):
        return self.succeed(f"--inflate-log={name}").stdout

    @cases(["brio_clat.1.log", "fio_clat.1.log"])
    def test_sample(self, name):
        self.assertEqual(self.inflate(SAMPLES / f"{name}.fz"), (SAMPLES / name).read_text())

    def test_many_pieces(self):
        self.job("ioengine=null bs=1 size=30000 write_iops_log=l log_offset=1 "
                 "log_compression=64k log_store_compressed=1")
        self.assertLess(self.sizes()["l_iops.1.log.fz"], 30000 * 10)
        self.assertTrue([row[4] for row in parse(self.inflate("l_iops.1.log.fz"))] ==
                        list(range(30000)))

    @brio_only
    def test_histograms(self):
        self.job(f"{NULL} write_hist_log=l log_hist_msec=60000 log_store_compressed=1")
        (row,) = parse(self.inflate("l_clat_hist.1.log.fz"))
        self.assertEqual((len(row), row[2], sum(row[3:])), (1859, 4096, 16))

    @brio_only
    @needs("two CPUs")
    def test_cpus_of_the_writer(self):
        cpu = max(os.sched_getaffinity(0))
        run = self.start(flags(f"{PACED} runtime=50 write_lat_log=l log_compression_cpus={cpu}"))
        self.wait_until(lambda: self.lines_so_far("l_lat.1.log"), "a row")
        self.assertIn({cpu}, [os.sched_getaffinity(int(task))
                              for task in os.listdir(f"/proc/{run.log_process()}/task")])

    @brio_only
    @cases({"cut short": slice(0, -5), "not a compressed log": slice(1, None)})
    def test_damage(self, cause, part):
        (self.folder / "bad.fz").write_bytes((SAMPLES / "brio_clat.1.log.fz").read_bytes()[part])
        self.refuse("--inflate-log=bad.fz", "bad.fz", cause)


@brio_only
class ManyJobs(LogCase):
    def test_jobs_that_never_run_start_no_writer(self):
        trace = self.trace("ioengine=null size=4k exitall exit_what=all name=b stonewall"
                           " ioengine=null size=4k numjobs=100 write_bw_log=x", "clone clone3")
        self.assertBetween(len(trace.calls("clone", "clone3")), 2, 10)
        self.assertEqual(list(self.sizes().values()), [0] * 100)

    def test_rows_are_passed_on_as_they_are_made(self):
        """Sent only between two sleeps, they would pile up without end."""
        trace = self.trace("ioengine=null size=1g rate_iops=50 time_based runtime=1 numjobs=100"
                           " thread write_hist_log=x log_hist_msec=100", "sendto ppoll")
        self.assertIn("sendto sendto",
                      " ".join(call.name for call in trace.calls("sendto", "ppoll")))


@brio_only
class LogErrors(LogCase):
    @cases({
        "--write_bw_log=l --write_lat_log=missing/l": "missing/l_slat.1.log",
        "--write_bw_log=l --filename=./l_bw.1.log": "l_bw.1.log",
        "--write_bw_log=l --output=l_bw.1.log": "l_bw.1.log",
        "--bandwidth-log --filename=agg-read_bw.log": "agg-read_bw.log",
        "--intervals=./a.0.0": "a.0.0",
        "--intervals=missing/i": "missing/i",
        "--intervals=.": "directory",
        "--write_lat_log=l --log_issue_time=1": "log_offset",
        "--log_unix_epoch=1 --log_alternate_epoch_clock_id=99": "log_alternate_epoch_clock_id",
        "--log_hist_coarseness=7": "log_hist_coarseness",
    })
    def test_refused_before_any_io(self, options, mention):
        self.refuse(f"{flags('rw=write size=8k')} {options}", mention)
