"""What must hold after any fault, for the tests of faults."""

import json

from .findings import FindingsCase
from .harness import flags

MAIN_ENGINES = ["psync", "libaio iodepth=4", "io_uring iodepth=4"]
ENDLESS = "time_based runtime=1h"


def on_each_engine(table):
    """Repeats the rows of a table, whose keys are job options."""
    return {f"{options} ioengine={engine}": row
            for options, row in table.items() for engine in MAIN_ENGINES}


def shell(script):
    """A wrapper in which "$@" is the command."""
    return ["bash", "-o", "pipefail", "-c", script, "bash"]


class FaultCase(FindingsCase):
    def small_disk(self, kib, name="fs"):
        return self.mounted(name, "-t", "tmpfs", "-o", f"size={kib}k", "none")

    def launch(self, options, line="", **how):
        """Starts a job that logs each I/O, for assert_accounted()."""
        job = flags(f"write_iops_log=each log_offset=1 {options}")
        return self.start(f"--output-format=json {line} {job}", **how)

    def rows(self, name, columns):
        """Fails unless the log is all whole rows."""
        text = self.read(name).decode()
        self.assertRegex(text, rf"\A(\d+(, \d+){{{columns - 1}}}\n)*\Z")
        return [[int(field) for field in row.split(", ")] for row in text.splitlines()]

    def assert_all_end(self, run):
        self.wait_until(lambda: not run.family(), "the workers to end")

    def assert_accounted(self, run, status, *causes, unlogged=0):
        """The status and the message are true, the one report and the logs agree, and nothing
        still runs. A cause is a regular expression. Returns the first job's report."""
        self.assertEqual(run.finish().status, status)
        for cause in causes:
            self.assertRegex(run.stderr, cause)
        self.assertEqual(run.family(), [])
        jobs = json.loads(run.stdout)["jobs"]
        failed = sum(job["error"] != 0 for job in jobs)
        self.assertEqual(failed, 0 if status == 128 else status)
        ios = sum(jobs[0][direction]["total_ios"] for direction in ("read", "write"))
        self.assertBetween(ios - len(self.rows("each_iops.1.log", 6)), -unlogged, unlogged)
        return jobs[0]
