"""io_timeout: a job that is stuck fails, names what it waits for, and lets brio exit."""

import errno
import os
import time
from signal import SIGCONT, SIGSTOP

from .harness import DATA, KIB, Case, brio_only, cases, flags

ENGINES = ["psync", "psync thread", "mmap", "libaio direct=1", "io_uring direct=1"]


@brio_only
class Timeouts(Case):
    def stalled(self, rule, options, line=""):
        """The run ends, and closes its output, while the I/O is still stalled."""
        storage = self.faultfs(f"{rule},stall", cached="mmap" in options)
        self.addCleanup(storage.release_stalls)
        run = self.attempt(f"--output-format=json {line} "
                           + flags(f"directory=mnt io_timeout=1500ms {options}"))
        self.assertEqual((run.status, run.json["jobs"][0]["error"]), (1, errno.ETIMEDOUT))
        self.assertGreater(run.seconds, 1.5)
        return run

    @cases([f"rw={rw} ioengine={engine}" for engine in ENGINES for rw in ("read", "write")
            if (rw, engine) != ("write", "mmap")])
    def test_names_the_io_and_keeps_the_figures(self, options):
        self.make_data(64 * KIB)
        direction = options.split()[0].removeprefix("rw=")
        run = self.stalled(f"{direction},at=20480", f"{options} fadvise_hint=random write_bw_log=x")
        self.assertIn(f"{DATA}: {direction} of 4096 bytes at offset 20480 has not completed",
                      run.stderr)
        self.assertEqual(run.json["jobs"][0][direction]["total_ios"], 5)
        self.assertEqual(len(self.read("x_bw.1.log").splitlines()), 5)

    @cases(["libaio", "io_uring"])
    def test_the_oldest_of_a_queue(self, engine):
        self.make_data(64 * KIB)
        run = self.stalled("read", f"ioengine={engine} direct=1 iodepth=4 offset=8k")
        self.assertRegex(run.stderr, r"offset 8192 .* oldest of 4")

    @cases(["libaio", "io_uring"])
    def test_one_io_is_stuck_while_the_others_go_on(self, engine):
        self.make_data(64 * KIB)
        run = self.stalled("read,nth=3", f"ioengine={engine} direct=1 iodepth=4 time_based"
                                         " runtime=1h rate_iops=100")
        self.assertGreater(run.json["jobs"][0]["read"]["total_ios"], 10)

    @cases({"fsync=2": "fsync", "end_fsync=1": "fsync", "": "close"})
    def test_flush_or_close(self, option, call):
        self.make_data(64 * KIB)
        self.assertIn(f"{DATA}: {call} has not", self.stalled(call, f"rw=write {option}").stderr)

    def test_layout(self):
        self.assertIn("write of 65536 bytes", self.stalled("write", "size=64k unlink=1").stderr)

    def test_the_trace_holds_every_io_up_to_the_stalled_one(self):
        self.make_data(64 * KIB)
        self.stalled("read,at=20480", "write_iolog=t")
        self.assertEqual([line.split()[3] for line in self.read("t").decode().splitlines()
                          if " read " in line], [str(4096 * i) for i in range(6)])

    def with_stalled_output(self, call, line):
        """The run ends, and closes its output, while the kernel still holds the call."""
        storage = self.faultfs(f"{call},stall")
        self.addCleanup(storage.release_stalls)
        run = self.start(line)
        self.assertEqual(run.finish().status, 1)
        self.assertIn("Run status group", run.stdout)
        return run

    @cases({"write_iolog=mnt/x": "the trace of write_iolog", "write_lat_log=mnt/x": "a log"})
    def test_a_stalled_output_is_not_blamed_on_the_target(self, option, name):
        run = self.with_stalled_output("write", flags(
            f"ioengine=null size=1g time_based runtime=1h {option} io_timeout=1"))
        self.assertIn(f"writing {name} has stalled", run.stderr)

    @cases({"a write": ("write", "--write_iops_log=mnt/x", "mnt/x_iops.1.log"),
            "a close": ("close", "--write_iops_log=mnt/x", "mnt/x_iops.1.log"),
            "averages": ("write", "--write_bw_log=mnt/x --log_avg_msec=1", "mnt/x_bw.1.log"),
            "the run's": ("write", "--intervals=mnt/x", "mnt/x")})
    def test_the_last_rows_of_a_log_stall(self, _, call, words, path):
        run = self.with_stalled_output(call, flags(
            "ioengine=null size=40k rate_iops=500 io_timeout=200ms") + f" {words}")
        self.assertRegex(run.stderr, f"writing the log {path} has stalled for .* .io_timeout.")
        self.assertIn("total=10,0,0,0", run.stdout)

    def test_a_log_that_has_failed_stalls_in_its_close(self):
        storage = self.faultfs(f"write,errno={errno.ENOSPC}", "close,stall")
        self.addCleanup(storage.release_stalls)
        run = self.attempt(flags("ioengine=null size=40k io_timeout=200ms write_iops_log=mnt/x"))
        self.assertEqual(run.status, 1)
        self.assertIn("mnt/x_iops.1.log: No space", run.stderr)

    def test_the_stalled_log_of_a_job_that_never_ran_holds_up_no_other(self):
        run = self.with_stalled_output("close", flags(
            "ioengine=null size=4k exec_prerun=false io_timeout=200ms write_bw_log=mnt/x"
            " log_avg_msec=10 name=b stonewall ioengine=null size=40k write_bw_log=y"))
        self.assertNotIn("job b", run.stderr)
        self.assertEqual(len(self.read("y_bw.2.log").splitlines()), 10)

    def test_jobs_that_wait_for_the_lock_of_a_stalled_one_fail(self):
        self.make_data(32 * KIB)
        storage = self.faultfs("read,nth=1,stall")
        self.addCleanup(storage.release_stalls)
        run = self.attempt(flags(f"directory=mnt filename={DATA} lockfile=exclusive numjobs=2"
                                 " io_timeout=1500ms"))
        self.assertEqual(run.status, 2)
        self.assertIn("read of 4096 bytes at offset 0 has not completed", run.stderr)
        self.assertIn("lockfile: a job died", run.stderr)

    def test_other_jobs_finish(self):
        self.make_data(64 * KIB)
        run = self.stalled("read", "name=b stonewall ioengine=null size=16k")
        self.assertEqual(run.json["jobs"][1]["read"]["total_ios"], 4)

    @cases(["", "ioengine=libaio iodepth=8 iodepth_batch=8", "ioengine=io_uring iodepth=8"])
    def test_waiting_on_purpose_is_no_stall(self, options):
        self.make_data(8 * KIB)
        self.job(f"io_timeout=1 thinktime=1500ms startdelay=1100ms {options}")

    def test_a_run_that_was_suspended_is_no_stall(self):
        self.make_data(8 * KIB)
        storage = self.faultfs("read,nth=1,delay_ms=300")
        run = self.start(flags("directory=mnt io_timeout=1500ms ioengine=libaio direct=1"))
        self.wait_until(lambda: storage.requests("read"), "the read")
        os.killpg(run.pid, SIGSTOP)
        time.sleep(2)
        os.killpg(run.pid, SIGCONT)
        self.assertEqual(run.finish().status, 0)
