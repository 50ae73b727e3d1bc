"""Memory does not grow with the size of the target."""

import re

from .harness import Case, brio_only, cases, flags, needs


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
