"""The CPUs and priorities that a running job's thread really has."""

import os
import re
import subprocess

from .harness import Case, brio_only, cases, flags, needs


def write_calls(task):
    try:
        return int(re.search(r"syscw: (\d+)", (task / "io").read_text())[1])
    except OSError:  # it has ended
        return 0


class Scheduling(Case):
    def working_threads(self, options, count=1):
        """Starts the job, and returns the ids of its threads that do I/O once they all have."""
        run = self.start(flags(f"rw=write size=4k time_based runtime=1h thinktime=1ms "
                               f"numjobs={count} {options}"))

        def busy():
            threads = [int(task.name) for task in run.tasks() if write_calls(task) > 20]
            return threads if len(threads) == count else None
        return self.wait_until(busy, "the jobs to start")

    @needs("two CPUs")
    @cases(["", "thread"])
    def test_cpus_allowed(self, option):
        cpu = max(os.sched_getaffinity(0))
        (thread,) = self.working_threads(f"cpus_allowed={cpu} {option}")
        self.assertEqual(os.sched_getaffinity(thread), {cpu})

    @needs("two CPUs")
    @cases(["shared", "split"])
    def test_cpus_allowed_policy(self, policy):
        one, two = sorted(os.sched_getaffinity(0))[:2]
        threads = self.working_threads(f"cpus_allowed={one},{two} cpus_allowed_policy={policy}", 2)
        self.assertCountEqual([os.sched_getaffinity(thread) for thread in threads],
                              [{one}, {two}] if policy == "split" else [{one, two}] * 2)

    @brio_only
    def test_all_cpus(self):
        (thread,) = self.working_threads("cpus_allowed=all")
        self.assertLessEqual(os.sched_getaffinity(0), os.sched_getaffinity(thread))

    def test_cpu_list_may_end_in_a_comma(self):
        cpu = max(os.sched_getaffinity(0))
        (thread,) = self.working_threads(f"cpus_allowed={cpu},")
        self.assertEqual(os.sched_getaffinity(thread), {cpu})

    def test_cpu_that_does_not_exist(self):
        self.refuse(flags("rw=write size=4k cpus_allowed=9999"), "9999")

    @cases(["", "thread"])
    def test_nice(self, option):
        (thread,) = self.working_threads(f"nice=3 {option}")
        self.assertEqual(os.getpriority(os.PRIO_PROCESS, thread), min(os.nice(0) + 3, 19))

    @cases({"prioclass=2 prio=6": "best-effort: prio 6", "prioclass=3": "idle",
            "prioclass=2 prio=1 thread": "best-effort: prio 1"})
    def test_io_priority(self, options, expected):
        (thread,) = self.working_threads(options)
        shown = subprocess.check_output(["ionice", "-p", str(thread)], text=True)
        self.assertEqual(shown.strip(), expected)
