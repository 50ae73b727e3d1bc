"""The supervisor is signalled or killed, or a worker dies."""

import ctypes
import os
from signal import SIGABRT, SIGKILL, SIGSEGV, Signals

from .faults import MAIN_ENGINES, FaultCase, shell
from .harness import DATA, cases, needs

VARIANTS = [*MAIN_ENGINES, "psync thread"]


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
