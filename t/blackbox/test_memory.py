"""Memory grows neither with the size of the target nor, in each job, with the count of jobs."""

import re
import signal
from pathlib import Path

from .harness import KIB, Case, brio_only, cases, flags, needs


@brio_only
@needs("no sanitizer")
class Ceilings(Case):
    @cases(["rw=randread", "rw=randwrite bsrange=4k-64k"])
    def test_random_io_over_16_tib(self, options):
        run = self.start("--status-interval=300ms "
                         + flags(f"ioengine=null size=16t thread {options}"))
        run.read_until("IOPS=[1-9]")
        # The peak that wait() reports would include this interpreter's, from before the exec.
        peaks_kib = [int(re.search(r"VmHWM:\s*(\d+)", (task / "status").read_text())[1])
                     for task in run.tasks()]
        self.assertLess(max(peaks_kib), 12 * 1024)


@brio_only
@needs("no sanitizer")
class Peers(Case):
    """A process that looked at the slot of each other job would have 400 KiB more page tables."""

    def most_page_tables_kib(self, options, count):
        run = self.start("--status-interval=1 " + flags(
            f"{options} numjobs={count} group_reporting time_based runtime=1h"))
        run.read_until(r"(?s)IOPS=.*\n.*IOPS=")
        most = max(int(re.search(r"VmPTE:\s*(\d+)", Path(f"/proc/{pid}/status").read_text())[1])
                   for pid in run.workers())
        run.send(signal.SIGTERM)
        return most

    def test_jobs_of_a_flow(self):
        few, many = (self.most_page_tables_kib("ioengine=null size=1m flow=1 flow_sleep=10ms",
                                               count) for count in (2, 300))
        self.assertLess(many, few + 100)

    def test_jobs_that_wait_for_a_lock(self):
        self.make_data(64 * KIB)
        self.faultfs("read,delay_ms=300")
        few, many = (self.most_page_tables_kib("directory=mnt filename=a.0.0 lockfile=exclusive",
                                               count) for count in (2, 300))
        self.assertLess(many, few + 100)


@brio_only
@needs("no sanitizer")
class ManyRuns(Case):
    @cases(["flow=1", "io_timeout=1h", "write_bw_log=x", "write_iolog=x"])
    def test_a_run_leaves_no_mapping_for_later_forks_to_copy(self, option):
        self.succeed("--repeat=100 '--exec_prerun=grep -c . /proc/$PPID/maps >>counts' "
                     + flags(f"ioengine=null size=4k {option}"))
        counts = [int(count) for count in self.read("counts").split()]
        self.assertEqual(len(counts), 100)
        self.assertLess(counts[-1], counts[0] + 40)
