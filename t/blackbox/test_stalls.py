"""The slowest operations, and the findings stall, rate-dropped and steady-state-missed."""

import os
import time
from pathlib import Path
from signal import SIGCONT, SIGSTOP

from .findings import FindingsCase
from .harness import DATA, KIB, MIB, Case, brio_only, cases, flags, needs
from .harness.hosts import JSON, NODES, SshCase

MS = 1000 * 1000
FOREVER = "time_based runtime=50"


def found(report, wanted):
    return [finding for finding in report["brio"]["findings"] if finding["id"] == wanted]


def now_ms():
    return time.time() * 1000


@brio_only
class Slowest(Case):
    @cases(["", "ioengine=posixaio iodepth=4", "rw=randrw",
            "rw=write nrfiles=2 filename_format=f$filenum"])
    def test_they_are_the_logs_slowest(self, options):
        before = now_ms()
        report = self.report(flags(f"size=1m write_lat_log=x log_offset=1 {options}"))
        rows = [list(map(int, line.split(",")))
                for line in (self.folder / "x_lat.1.log").read_text().splitlines()]
        logged = {(row[1], ["read", "write"][row[2]], row[3], row[4]) for row in rows}
        slowest = report["brio"]["slowest"]
        self.assertEqual([op["latency_ns"] for op in slowest],
                         sorted((row[1] for row in rows), reverse=True)[:10])
        for op in slowest:
            self.assertIn((op["latency_ns"], op["op"], op["bytes"], op["offset"]), logged)
            self.assertEqual((op["job"], (self.folder / op["file"]).is_file()), ("a", True))
            self.assertBetween(op["timestamp_ms"], before - 2, now_ms())

    def test_syncs_are_among_them(self):
        self.faultfs("fsync,nth=2,delay_ms=50")
        report = self.report(flags("directory=mnt rw=write size=12k fsync=1"))
        ops = report["brio"]["slowest"]
        self.assertEqual(sorted(op["op"] for op in ops).count("write"), 3)
        self.assertEqual(max(op["latency_ns"] for op in ops if op["op"] == "sync"),
                         report["jobs"][0]["sync"]["lat_ns"]["max"])

    @cases({"numjobs=3": 30, "numjobs=3 group_reporting": 10, "gtod_reduce=1": 0, "stats=0": 0})
    def test_copies_that_are_reported_as_one_share_a_list(self, options, count):
        report = self.report(flags(f"ioengine=null size=1m {options}"))
        self.assertEqual(len(report["brio"]["slowest"]), count)
        if count:
            self.assertEqual(max(op["latency_ns"] for op in report["brio"]["slowest"]),
                             max(job["read"]["lat_ns"]["max"] for job in report["jobs"]))

    def test_the_ramp_is_left_out(self):
        self.make_data(64 * KIB)
        self.faultfs("read,nth=1,delay_ms=1500")
        report = self.report(flags("directory=mnt ramp_time=1600ms time_based runtime=200ms"))
        self.assertLess(report["brio"]["slowest"][0]["latency_ns"], 1500 * MS)

    def test_a_sweep_names_the_point(self):
        report = self.report("--sweep=bs=4k,8k " + flags("ioengine=null size=1m"))
        self.assertEqual({(op["job"], op["bytes"]) for op in report["brio"]["slowest"]},
                         {("a (bs=4k)", 4096), ("a (bs=8k)", 8192)})


class Stalls(FindingsCase):
    def stalled(self, options, begin, end, seconds=1.5):
        """Holds a running job up between two calls. Returns the finding and the report."""
        run = self.start(f"{JSON} --intervals=lines " + flags(f"{FOREVER} {options}"))
        lines = self.folder / "lines"
        self.wait_until(lambda: lines.exists() and lines.read_text(), "the first second")
        began = now_ms()
        begin(run)
        try:
            time.sleep(seconds)
        finally:
            end(run)
        ended, count = now_ms(), lines.read_text().count("\n")
        self.wait_until(lambda: lines.read_text().count("\n") > count + 1, "more I/O")
        os.kill(run.pid, 2)
        finding, = found(run.finish().json, "stall")
        seen = finding["evidence"]
        self.assertGreater(seen["duration_ns"], seconds * 500 * MS)
        self.assertBetween(seen["timestamp_ms"] + seen["duration_ns"] / MS / 2, began, ended + 500)
        self.assertEqual(seen["timestamp_ms"] - seen["time_ms"],
                         run.json["brio"]["heat_maps"][0]["start_ms"])
        return finding, run.json

    def test_a_frozen_file_system(self):
        self.own_ext4()
        finding, report = self.stalled(
            f"filename=fs/{DATA} rw=randwrite direct=1 size=1m rate_iops=500",
            lambda _: self.tool("fsfreeze", "-f", self.folder / "fs"),
            lambda _: self.tool("fsfreeze", "-u", self.folder / "fs"))
        seen, slowest = finding["evidence"], report["brio"]["slowest"][0]
        self.assertEqual((seen["op"], seen["duration_ns"], seen["timestamp_ms"]),
                         ("write", slowest["latency_ns"], slowest["timestamp_ms"]))
        self.assertLess(seen["disk_busy_percent"], 50)
        self.assertLess(seen["not_running_percent"], 90)
        self.assertLessEqual({"dirty_bytes", "writeback_bytes", "cpu_steal_percent"}, set(seen))
        self.assertNotIn("cgroup_throttle", seen)
        self.assertIn({"time_ms": seen["time_ms"], "duration_ms": seen["duration_ns"] // MS},
                      report["brio"]["heat_maps"][0]["stalls"])

    @cases({"read": ("read", ""), "at depth": ("read", "ioengine=posixaio iodepth=8"),
            "sync": ("fsync", "rw=write fsync=1")})
    def test_a_delay_under_fuse(self, _, call, options):
        self.make_data(256 * KIB)
        self.faultfs(f"{call},nth=30,delay_ms=1500")
        finding, = found(self.report(flags(f"directory=mnt {options}")), "stall")
        self.assertEqual(finding["evidence"]["op"], call.lstrip("f"))
        self.assertGreaterEqual(finding["evidence"]["duration_ns"], 1500 * MS)
        self.assertNotIn("the disk", finding["message"])

    def test_storage_that_is_always_slow_has_none(self):
        self.make_data(20 * KIB)
        self.faultfs("read,delay_ms=300")
        self.assertEqual(found(self.report(flags("directory=mnt")), "stall"), [])

    def test_a_wait_that_the_job_asks_for_is_none(self):
        """A busy machine may really stall, so one clean run in several is enough."""
        line = flags("ioengine=null size=1m number_ios=12 thinktime=500ms thinktime_blocks=5")
        self.assertTrue(any(not found(self.report(line), "stall") for _ in range(10)))

    def cgroup(self, controller):
        parent = Path("/sys/fs/cgroup", controller)
        if not parent.is_dir():
            self.skipTest(f"needs cgroup v1's {controller}")
        group = parent / self.folder.parent.name
        group.mkdir()
        self.addCleanup(self.wait_until, lambda: not os.system(f"rmdir {group} 2>/dev/null"), "it")
        return group

    @needs("cgroup v1")
    def test_a_throttled_cgroup(self):
        disk, group = self.blank_disk(8 * MIB), self.cgroup("blkio")
        number = f"{os.major(os.stat(disk).st_rdev)}:{os.minor(os.stat(disk).st_rdev)}"
        limit = group / "blkio.throttle.read_bps_device"
        finding, _ = self.stalled(
            f"filename={disk} direct=1 bs=64k rate_iops=200 cgroup={group.name}",
            lambda _: limit.write_text(f"{number} 4096"), lambda _: limit.write_text(f"{number} 0"))
        self.assertEqual(finding["evidence"]["cgroup_throttle"],
                         f"/blkio/{group.name}/{limit.name} is {number} 4096")

    @cases({"all": os.killpg, "the worker": None})
    def test_brio_is_stopped(self, _, send):
        def signal(run, number):
            (send or os.kill)(run.pid if send else run.workers()[0], number)
        finding, _ = self.stalled("ioengine=null size=1m rate_iops=1000",
                                  lambda run: signal(run, SIGSTOP),
                                  lambda run: signal(run, SIGCONT))
        self.assertEqual(finding["evidence"]["not_running_percent"], 100)
        self.assertIn("brio itself was not running", finding["message"])


@brio_only
class Levels(Case):
    def test_the_heat_map_counts_every_operation(self):
        report = self.report(flags("ioengine=null size=1m rw=rw fsync=8 time_based runtime=600ms "
                                   "rate_iops=2000 numjobs=2 group_reporting"))
        job, (heat,) = report["jobs"][0], report["brio"]["heat_maps"]
        self.assertEqual(sum(heat["counts"]),
                         sum(job[kind]["total_ios"] for kind in ("read", "write", "sync")))
        self.assertEqual(len(heat["counts"]), heat["rows"] * len(heat["end_ms"]))
        slowest = report["brio"]["slowest"][0]["latency_ns"]
        self.assertBetween(slowest, heat["lowest_ns"] << heat["rows"] - 1,
                           heat["lowest_ns"] << heat["rows"])
        self.assertEqual({len(column) for column in heat["system"].values()}, {len(heat["end_ms"])})

    @cases({"steadystate=iops:90% steadystate_duration=10": "whole window",
            "steadystate=iops:0.01 steadystate_duration=2 rate_iops=3000 rate_process=poisson "
            "runtime=3500ms": "deviation"})
    def test_missed_steady_state(self, options, words):
        line = flags(f"ioengine=null size=1m time_based runtime=200ms {options}")
        finding, = found(self.report(line), "steady-state-missed")
        self.assertIn(words, finding["message"])

    def test_attained_steady_state(self):
        report = self.report(flags(f"ioengine=null size=1m rate_iops=100 {FOREVER} "
                                   "steadystate=iops:95% steadystate_duration=2"))
        self.assertEqual(found(report, "steady-state-missed"), [])

    def test_a_rate_that_drops(self):
        """A busy machine can blur either level, so one run in several is enough."""
        self.make_data(64 * KIB)

        def drop():
            rig = self.faultfs("read,from=200,delay_ms=25")
            report = self.report(flags("directory=mnt time_based runtime=3 thinktime=4ms"))
            rig.close()
            return found(report, "rate-dropped")
        finding, = next(filter(None, (drop() for _ in range(10))))
        seen = finding["evidence"]
        self.assertBetween(seen["time_ms"], 700, 2100)
        self.assertLess(seen["bytes_per_sec_after"], 4 * KIB * 41)


class OnHosts(SshCase):
    def test_each_host_has_its_own(self):
        added = self.on_two("ioengine=null size=1m time_based runtime=500ms rate_iops=1000")["brio"]
        self.assertEqual([(op["job"], op["host"]) for op in added["slowest"]],
                         [("a", node) for node in NODES for _ in range(10)])
        self.assertEqual([heat["host"] for heat in added["heat_maps"]], NODES)
