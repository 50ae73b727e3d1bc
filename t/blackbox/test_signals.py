"""Signals that ask a run to stop."""

import json
import os
import time
from signal import SIGCONT, SIGINT, SIGSTOP, SIGTERM, Signals

from .harness import DATA, KIB, Case, brio_only, cases, flags


class Running(Case):
    def start_writing(self, line="", options=""):
        """Returns a run that has written at least two blocks, and will not end by itself."""
        run = self.start(f"{line} " + flags("rw=write size=1g fallocate=none rate_iops=100 "
                                            f"filename={DATA} {options}"))
        self.wait_until(lambda: self.sizes().get(DATA, 0) >= 8 * KIB, "the job to write")
        return run

    def assert_all_end(self, run):
        self.wait_until(lambda: not run.family(), "the workers to end")


class Interrupts(Running):
    @cases(["SIGINT", "SIGTERM", "SIGINT thread", "SIGINT ioengine=io_uring iodepth=4"])
    def test_results_are_printed(self, words):
        name, _, options = words.partition(" ")
        run = self.start_writing(options=options)
        run.send(Signals[name])
        self.assertEqual(run.finish().status, 128)
        self.assertRegex(run.stdout, r"write: IOPS=[\s\S]*WRITE: bw=")
        self.assertEqual(run.family(), [])

    @brio_only
    @cases(["", "--output=report"])
    def test_json_holds_what_was_written_and_nothing_else(self, flag):
        run = self.start_writing(f"--output-format=json {flag}")
        run.send(SIGINT)
        run.finish()
        report = json.loads(self.read("report")) if flag else run.json
        self.assertEqual(report["jobs"][0]["write"]["io_bytes"], len(self.read()))

    @brio_only
    def test_whole_process_group_is_interrupted(self):
        """As by Ctrl-C."""
        run = self.start_writing("--output-format=json", "numjobs=2")
        os.killpg(run.pid, SIGINT)
        self.assertEqual(run.finish().status, 128)
        self.assertEqual([job["error"] for job in run.json["jobs"]], [0, 0])

    def test_later_jobs_do_not_start(self):
        self.make_data(4 * KIB, "x")
        before = self.read("x")
        run = self.start_writing(options="name=b stonewall rw=write filename=x")
        run.send(SIGINT)
        run.finish()
        self.assertEqual(self.read("x"), before)

    @brio_only
    @cases(["startdelay=1h", "thinktime=1h"])
    def test_a_wait_is_cut_short(self, option):
        run = self.start_writing(options=f"name=b ioengine=null size=1m {option}")
        run.send(SIGINT)
        self.assertEqual(run.finish().status, 128)

    @brio_only
    def test_two_signals_together_count_as_one(self):
        run = self.start_writing("--output-format=json")
        run.send(SIGSTOP, SIGINT, SIGTERM, SIGCONT)
        self.assertEqual(run.finish().status, 128)
        self.assertGreater(run.json["jobs"][0]["write"]["io_bytes"], 0)

    @brio_only
    def test_second_signal_does_not_wait_for_a_stalled_io(self):
        self.make_data(16 * KIB)
        storage = self.faultfs("read,stall")
        run = self.start(flags("directory=mnt"))
        self.wait_until(lambda: storage.requests("read"), "the read")
        for _ in range(4):  # on a loaded machine two may arrive together
            run.send(SIGINT)
            time.sleep(0.2)
        self.assertEqual(run.wait(), 128)
        storage.release_stalls()
        self.assert_all_end(run)

    @brio_only
    def test_second_signal_does_not_wait_for_a_stalled_log(self):
        storage = self.faultfs("write,stall")
        self.addCleanup(storage.release_stalls)
        run = self.start(flags("ioengine=null size=40k write_iops_log=mnt/x"))
        self.wait_until(lambda: storage.requests("write"), "the write")
        for _ in range(4):
            run.send(SIGINT)
            time.sleep(0.2)
        self.assertEqual(run.finish().status, 128)
        self.assertIn("a: (groupid=0", run.stdout)
        self.assertIn("job a: the run was ended before its logs were all written", run.stderr)

    @brio_only
    def test_a_signal_does_not_wait_for_the_reader_of_a_log(self):
        os.mkfifo(self.folder / "x_iops.1.log")
        run = self.start(flags("ioengine=null size=40k write_iops_log=x"))
        self.wait_until(run.log_process, "the log to be opened")
        run.send(SIGINT)
        self.assertEqual(run.finish().status, 128)
        self.assertIn("a: (groupid=0", run.stdout)
        self.assertIn("job a: the run was ended while it waited to open the log x_iops.1.log",
                      run.stderr)
