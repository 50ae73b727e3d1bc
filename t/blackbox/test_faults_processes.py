"""The supervisor is signalled or killed, or a worker dies."""

import ctypes
import os
import re
import time
from pathlib import Path
from signal import SIGABRT, SIGCONT, SIGKILL, SIGSEGV, SIGSTOP, Signals

from .faults import MAIN_ENGINES, FaultCase, shell
from .harness import DATA, cases, flags, needs

VARIANTS = [*MAIN_ENGINES, "psync thread"]


def state_of(pid):
    return Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()[0]


class Deaths(FaultCase):
    def start_writing(self, options):
        """Returns a run that has logged some writes, and will not end by itself."""
        run = self.launch(f"rw=write size=1g fallocate=none rate_iops=200 filename={DATA} "
                          f"{options}",
                          wrapper=shell('ulimit -c 0; exec env --default-signal "$@"'))
        self.wait_until(lambda: self.sizes().get("each_iops.1.log"), "the job to write")
        return run

    @cases([f"{name} {engine}" for name in ("SIGINT", "SIGTERM", "SIGHUP") for engine in VARIANTS])
    def test_supervisor_is_told_to_stop(self, words):
        name, engine = words.split(" ", 1)
        run = self.start_writing(f"ioengine={engine}")
        run.send(Signals[name])
        self.assertEqual(self.assert_accounted(run, 128)["write"]["io_bytes"], len(self.read()))

    @cases([*VARIANTS, "psync numjobs=3", "psync name=b ioengine=null size=1m startdelay=1h"])
    def test_supervisor_is_killed(self, options):
        run = self.start_writing(f"ioengine={options}")
        run.send(SIGKILL)
        self.assertEqual(run.wait(), -SIGKILL)
        self.assert_all_end(run)
        self.assertNotEqual(self.rows("each_iops.1.log", 6), [])

    # A sanitizer turns SIGSEGV into an exit of its own.
    @cases({f"{number.name} {engine}": (number, engine)
            for number in (SIGKILL, SIGSEGV) for engine in MAIN_ENGINES})
    def test_worker_process_dies(self, _, number, engine):
        run = self.start_writing(f"ioengine={engine}")
        (worker,) = run.workers()
        os.kill(worker, number)
        job = self.assert_accounted(run, 1, f"job a: its process .*(signal {number:d}|status 1)",
                                    unlogged=1)
        self.assertGreater(job["write"]["io_bytes"], 0)

    @cases(["psync", "psync thread", "psync log_avg_msec=10"])
    def test_the_writer_of_the_logs_dies(self, options):
        run = self.start_writing(f"ioengine={options}")
        os.kill(run.log_process(), SIGKILL)
        self.assertEqual(run.finish().status, 1)
        self.assertRegex(run.stderr, "job a: the writer of the logs: .*signal 9")
        self.assertEqual(run.json["jobs"][0]["write"]["io_bytes"], len(self.read()))
        self.assertEqual(run.family(), [])

    def test_a_job_that_waits_for_a_dead_writer_is_let_go(self):
        run = self.launch("ioengine=null size=1g time_based runtime=1h")
        self.wait_until(lambda: self.sizes().get("each_iops.1.log"), "a row")
        os.kill(run.log_process(), SIGSTOP)
        (worker,) = run.workers()
        self.wait_until(lambda: state_of(worker) == "S", "the ring to fill")
        os.kill(run.log_process(), SIGKILL)
        self.assertEqual(run.finish().status, 1)

    @needs("no sanitizer")  # which may have a thread of its own
    def test_the_writer_sleeps_until_its_job_starts(self):
        def sleeps():
            return sum(int(re.search(r"\nvoluntary_ctxt_switches:\s+(\d+)", path.read_text())[1])
                       for path in Path(f"/proc/{log_process}/task").glob("*/status"))

        run = self.start(flags("ioengine=null size=1m startdelay=1h write_iops_log=each"))
        self.wait_until(run.log_process, "the writer's process")
        log_process = run.log_process()
        self.wait_until(lambda: len(os.listdir(f"/proc/{log_process}/task")) == 2, "its thread")
        before = sleeps()
        time.sleep(2)
        self.assertLessEqual(sleeps() - before, 3)  # its threads may not have been asleep yet

    def test_the_first_row_of_a_late_job_is_written_while_it_waits(self):
        self.launch("ioengine=null size=1m startdelay=300ms thinktime=1h")
        self.wait_until(lambda: self.sizes().get("each_iops.1.log"), "a row")
        self.assertEqual(len(self.rows("each_iops.1.log", 6)), 1)

    def test_rows_wait_for_a_writer_that_is_suspended(self):
        """Each row has over 5 KiB, so these are more than a socket holds."""
        run = self.start(flags("ioengine=null size=1g rate_iops=1000 time_based runtime=1h"
                               " write_hist_log=h log_hist_msec=2") + " --status-interval=100ms")
        self.wait_until(lambda: self.sizes().get("h_clat_hist.1.log"), "a row")
        log_process = run.log_process()
        os.kill(log_process, SIGSTOP)
        run.read_until(r"(?s)(Run status group.*?){10}")
        os.kill(log_process, SIGCONT)
        run.send(Signals.SIGTERM)
        self.assertEqual(run.finish().status, 128)
        ios = int(re.findall(r"issued rwts: total=(\d+)", run.stdout)[-1])
        self.assertEqual(sum(sum(row[3:]) for row in self.rows("h_clat_hist.1.log", 1859)), ios)

    @needs("no sanitizer")  # which may have a thread of its own
    @cases({f"{number.name} {engine}": (number, engine) for number, engine in
            [(SIGABRT, "psync"), *((SIGSEGV, engine) for engine in MAIN_ENGINES)]})
    def test_worker_thread_crashes(self, _, number, engine):
        run = self.start_writing(f"ioengine={engine} thread "
                                 "name=b thread ioengine=null size=1m startdelay=1h")
        # /proc lists threads from the oldest, and the first job's follows the supervisor's.
        thread = int(os.listdir(f"/proc/{run.pid}/task")[1])
        self.assertEqual(ctypes.CDLL(None).tgkill(run.pid, thread, number), 0)
        job = self.assert_accounted(run, 1, f"job a: its thread .*signal {number:d}", unlogged=1)
        self.assertGreater(job["write"]["io_bytes"], 0)
