"""Ctrl-Z and fg: the pause is no I/O's latency, and breaks no limit."""

import os
import time
from signal import SIGCONT, SIGSTOP, SIGTERM

from .harness import KIB, Case, brio_only, cases, flags

PAUSE_SEC = 2
LIMIT_NS = 1.9e9


def has_stopped(task):
    """One that waits for the stalled request stops when that returns."""
    return (task / "stat").read_text().rpartition(")")[2].split()[0] in "TD"


@brio_only
class Suspension(Case):
    def run_with(self, options, suspends, is_ended=False):
        """The pause comes while the second read or flush is stalled."""
        self.make_data(64 * KIB)
        kind = "fsync" if "fsync" in options else "read"
        rig = self.faultfs(f"{kind},nth=2,stall")
        run = self.start("--output-format=json " + flags(f"directory=mnt {options}"))
        self.wait_until(lambda: len(rig.requests(kind)) >= 2, "the stall")
        if suspends:
            os.killpg(run.pid, SIGSTOP)
            self.wait_until(lambda: all(map(has_stopped, run.tasks())), "the threads to stop")
            rig.release_stalls()
        time.sleep(PAUSE_SEC)
        if is_ended:
            os.killpg(run.pid, SIGTERM)
        if is_ended or suspends:
            os.killpg(run.pid, SIGCONT)
        rig.release_stalls()
        self.assertEqual(run.finish().status, 128 if is_ended else 0)
        self.assertTrue(is_ended or not run.stderr, run.stderr)
        return run.json, [found["evidence"] for found in run.json["brio"]["findings"]
                          if found["id"] == "suspended"]

    @cases(["", "thread", "ioengine=posixaio iodepth=4", "max_latency=1900ms",
            "thread io_submit_mode=offload iodepth=4 disable_lat=1"])
    def test_the_pause_is_not_latency(self, options):
        report, (evidence,) = self.run_with(options, suspends=True)
        read = report["jobs"][0]["read"]
        self.assertEqual(read["total_ios"], 16)
        self.assertEqual(read["clat_ns"]["N"], 16 - evidence["untimed_ios"])
        self.assertLess(max(read[kind]["max"] for kind in ("slat_ns", "clat_ns", "lat_ns")),
                        LIMIT_NS)

    def test_nor_that_of_a_flush(self):
        report, (evidence,) = self.run_with("rw=write fsync=1", suspends=True)
        self.assertEqual(evidence["untimed_ios"], 1)
        self.assertLess(report["jobs"][0]["sync"]["lat_ns"]["max"], LIMIT_NS)

    def test_the_schedule_moves_on(self):
        report, (evidence,) = self.run_with("rate_iops=50", suspends=True)
        self.assertLess(report["brio"]["scheduled"][0]["sched_ns"]["max"], LIMIT_NS)
        self.assertGreater(evidence["suspended_ns"], 1.8e9)

    def test_a_real_stall_is_latency(self):
        report, found = self.run_with("", suspends=False)
        self.assertGreater(report["jobs"][0]["read"]["clat_ns"]["max"], LIMIT_NS)
        self.assertEqual(found, [])

    @cases(["", "thread"])
    def test_the_sigcont_of_timeout_hides_no_stall(self, options):
        report, found = self.run_with(options, suspends=False, is_ended=True)
        self.assertGreater(report["jobs"][0]["read"]["clat_ns"]["max"], LIMIT_NS)
        self.assertEqual(found, [])

    def test_a_run_that_is_ended_in_a_pause_was_still_suspended(self):
        report, (evidence,) = self.run_with("", suspends=True, is_ended=True)
        self.assertEqual(evidence["untimed_ios"], 1)
        self.assertLess(report["jobs"][0]["read"]["clat_ns"]["max"], LIMIT_NS)

    def test_an_earlier_pause_does_not_make_the_stall_another(self):
        self.make_data(64 * KIB)
        rig = self.faultfs("read,nth=3,stall")
        run = self.start("--output-format=json " + flags("directory=mnt thinktime=500ms"))
        self.wait_until(lambda: rig.requests("read"), "the first read")
        began = time.monotonic()
        os.killpg(run.pid, SIGSTOP)
        time.sleep(PAUSE_SEC)
        os.killpg(run.pid, SIGCONT)
        paused_sec = time.monotonic() - began
        self.wait_until(lambda: len(rig.requests("read")) >= 3, "the stall")
        time.sleep(PAUSE_SEC)
        os.killpg(run.pid, SIGTERM)
        os.killpg(run.pid, SIGCONT)
        rig.release_stalls()
        (evidence,) = (found["evidence"] for found in run.finish().json["brio"]["findings"]
                       if found["id"] == "suspended")
        self.assertLess(evidence["suspended_ns"] / 1e9, paused_sec + PAUSE_SEC / 2)
