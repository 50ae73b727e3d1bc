"""Where buffers come from: mem, iomem_align, hugepage-size and lockmem."""

import re
from pathlib import Path

from .disks import DiskCase
from .harness import KIB, MIB, brio_only, cases, flags, needs
from .harness.trace import strace_command


class MemoryCase(DiskCase):
    def traced(self, options, call, *switches):
        """The run, however it ended, and strace's own text."""
        wrapper = [*strace_command(self.folder.parent / "calls", call, None), *switches]
        run = self.attempt(flags(options), wrapper=wrapper)
        return run, "".join(log.read_text() for log in self.folder.parent.glob("calls.*"))

    def running(self, options, name):
        """A file under /proc of each process of a job that has begun its I/O."""
        run = self.start("--status-interval=50ms "
                         + flags(f"ioengine=null size=1t rate_iops=100 {options}"))
        run.read_until("IOPS=[1-9]")
        return "".join(Path(f"/proc/{pid}/{name}").read_text() for pid in run.family())

    def mappings(self, options, name):
        """The permissions, offset and length of each mapping of a file."""
        lines = [line.split() for line in self.running(options, "maps").splitlines()]
        return [(mode, int(offset, 16), int(span.split("-")[1], 16) - int(span.split("-")[0], 16))
                for span, mode, offset, *rest in lines if name in " ".join(rest)]


@brio_only
class Kinds(MemoryCase):
    @cases(["malloc", "shm", "mmap", "mmapshared", "mmap:buffers", "mmapshared:buffers"])
    def test_carries_the_data(self, kind):
        self.job(f"mem={kind} rw=write bs=16k size=64k direct=1 buffer_pattern=0xa5")
        self.assertEqual(self.read(), b"\xa5" * 64 * KIB)
        self.assertFalse((self.folder / "buffers").exists())

    @cases({"shm": ("SYSV", "rw-s"), "mmap:buffers": ("buffers", "rw-p"),
            "mmapshared:buffers": ("buffers", "rw-s")})
    def test_mapping(self, kind, name, mode):
        ((found, _, length),) = self.mappings(f"mem={kind} bs=1m", name)
        self.assertEqual(found, mode)
        self.assertBetween(length, MIB, 2 * MIB)

    @cases({"mmaphuge": "mmap", "shmhuge": "shmget"})
    def test_huge_pages_or_a_clear_error(self, kind, call):
        run, calls = self.traced(f"ioengine=null size=4k mem={kind} hugepage-size=64m", call)
        self.assertRegex(calls, rf"{64 * MIB}, .*_HUGETLB\|26<<")
        self.assertEqual("vm.nr_hugepages" in run.stderr, run.status != 0)

    @cases({"mmaphuge": "mmap", "shmhuge": "shmget"})
    def test_size_that_the_machine_lacks_gets_its_default(self, kind, call):
        _, calls = self.traced(f"ioengine=null size=4k mem={kind} hugepage-size=4m", call)
        last = re.findall(rf"{4 * MIB}, .*_HUGETLB.*", calls)[-1]
        self.assertNotIn("EINVAL", last)

    @cases({"mem=shm:buffers": "take a file", "mem=mmap:": "take a file",
            "mem=mmaphuge:buffers": "hugetlbfs", "mem=mmap:absent/buffers": "absent/buffers",
            "hugepage-size=3m": "power of two", "lockmem=1p": "lockmem"})
    def test_refusals(self, options, mention):
        self.refuse(flags(f"ioengine=null size=4k {options}"), mention)


@brio_only
class BackingFile(MemoryCase):
    def test_one_that_exists_stays(self):
        self.make_data(MIB, "buffers")
        self.job("mem=mmapshared:buffers rw=write size=4k buffer_pattern=0xa5")
        self.assertEqual(self.sizes()["buffers"], MIB)
        self.assertIn(b"\xa5" * 4 * KIB, self.read("buffers"))

    def test_jobs_of_unlike_sizes_do_not_overlap(self):
        self.make_data(0, "buffers")
        job = "ioengine=null size=1t rate_iops=100 mem=mmapshared:buffers"
        parts = sorted(part[1:] for part in self.mappings(f"{job} bs=1m name=b {job}", "buffers"))
        (first, length), (second, _) = parts
        self.assertGreaterEqual(second, first + length)

    def test_is_no_way_round_the_guard(self):
        disk = self.blank_disk()
        self.mount(disk)
        self.refuse_untouched(disk, flags(f"ioengine=null rw=write size=4k mem=mmapshared:{disk}"),
                              disk, "block device")


@brio_only
class Placement(MemoryCase):
    @cases([0, 1, 512])
    def test_iomem_align(self, offset):
        self.make_data(8 * KIB)
        _, calls = self.traced(f"rw=write iomem_align={offset}", "pwrite64", "-e", "raw=all")
        addresses = re.findall(r"pwrite64\(\w+, (\w+),", calls)
        self.assertEqual([int(address, 16) % (4 * KIB) for address in addresses], [offset] * 2)

    @needs("no sanitizer")
    @cases({"": [], "lockmem=1m": ["1024"], "lockmem=1m numjobs=2": ["1024"] * 2})
    def test_lockmem(self, options, kib):
        self.assertEqual(re.findall(r"VmLck:\s*([1-9]\d*)", self.running(options, "status")), kib)

    @needs("no sanitizer")
    def test_lockmem_names_its_limit(self):
        self.refuse(flags("ioengine=null size=4k lockmem=1m"), "lockmem", "ulimit -l",
                    wrapper=self.injecting("mlock:error=ENOMEM"))
