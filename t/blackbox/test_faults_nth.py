"""Fails the Nth allocation, or the Nth system call. FAULT_STRIDE=1 tries every N."""

import contextlib
import json
import os
import random
import struct
from pathlib import Path

from .faults import FaultCase
from .harness import KIB, cases, flags, needs, settings
from .harness.prerequisites import cgroup_mount, require

STRIDE = int(os.environ.get("FAULT_STRIDE", 7))
TRACE = "fio version 2 iolog\nold add\nold open\nold read 0 8192\nold write 8192 8192\nold close\n"
WRITER = "rw=randwrite size=16k bs=8k filename=new unlink=1"

# Each job moves 16 KiB, and twice that if it verifies.
RUNS = {
    "verify": (flags(f"{WRITER} verify=crc32c verify_state_save=0 write_lat_log=x"), [32]),
    "layout": (flags("size=16k filename=new unlink=1 ioengine=libaio iodepth=2 write_iolog=x "
                     "io_timeout=1h") + " --intervals=seconds", [16]),
    "threads": (flags(f"thread {WRITER} ioengine=io_uring iodepth=2 fixedbufs registerfiles "
                      "verify=md5 verify_async=1 write_bw_log=x log_store_compressed=1 name=b "
                      "thread filename=old write_hist_log=x log_hist_msec=10"), [32, 16]),
    "trace": (flags("read_iolog=trace name=b filename=old wait_for=a io_submit_mode=offload"),
              [16, 16]),
    "sweep": (flags("size=16k filename=new unlink=1") + " --sweep=bs=4k,8k --html=x", [16, 16]),
    "cgroup": (flags(f"{WRITER} cgroup=GROUP name=b thread filename=old cgroup=GROUP"), [16, 16]),
}


# A sanitizer has an allocator of its own, and aborts if one of its own system calls fails.
@needs("rigs", "no sanitizer")
class Nth(FaultCase):
    group = None

    def prepare(self, line):
        self.write("trace", TRACE)
        self.make_data(16 * KIB, "old")
        if "GROUP" in line:
            require("cgroup v1" if cgroup_mount(1) else "cgroup v2")
            self.group = Path(cgroup_mount(1) or cgroup_mount(2), self.folder.parent.name)
            self.addCleanup(self.remove_group)
        return "--output-format=json " + line.replace("GROUP", self.folder.parent.name)

    def remove_group(self):
        with contextlib.suppress(FileNotFoundError):
            self.group.rmdir()

    def try_once(self, line, kib, wrapper, nth):
        """Returns whether the run succeeded, and how many things could have been failed."""
        tally = self.folder / "tally"
        tally.write_bytes(b"")
        # The guard looks at a log that is there, and at every loop device, which other tests make.
        for log in self.folder.glob("x*"):
            log.unlink()
        run = self.attempt(line, wrapper=["env", f"FAIL_NTH={nth}", "FAIL_TALLY=tally", *wrapper])
        said = run.stderr
        exhausted = "out of memory" in said
        self.assertBetween(run.status, 0, len(kib))
        self.assertNotRegex(said, r"signal \d|crashed")
        if run.status:
            self.assertRegex(run.stderr, "brio: .+")
        else:
            self.assertEqual(said, "")
        if not run.status or run.stdout and not exhausted and "standard output" not in said:
            jobs = json.loads(run.stdout)["jobs"]
        if not run.status:
            self.assertEqual([(job["error"], job["read"]["io_kbytes"] + job["write"]["io_kbytes"])
                              for job in jobs], [(0, each) for each in kib])
        # Nothing is closed on the way out of memory, nor under I/O that may still be in flight.
        is_tidy = not exhausted and "cannot collect completions" not in said
        if is_tidy:
            self.assertNotIn("left open", said)
        self.assert_all_end(run)
        self.assertFalse((self.folder / "new").exists())
        self.assertFalse(self.group and self.group.exists())
        self.forget(run)
        count, blocks, blocks_of_forks = struct.unpack("3Q", tally.read_bytes().ljust(24, b"\0"))
        self.assertEqual(blocks, 0, f"a leak at {nth}")
        if is_tidy:
            self.assertEqual(blocks_of_forks, 0, f"a leak in a forked process at {nth}")
        return not run.status, count

    def sweep(self, name, line, kib, wrapper):
        line = self.prepare(line)
        succeeded, count = self.try_once(line, kib, wrapper, 0)
        self.assertTrue(succeeded)
        places = range(1 + random.Random(name).randrange(STRIDE), count + 1, STRIDE)
        failures = sum(not self.try_once(line, kib, wrapper, nth)[0] for nth in places)
        if STRIDE == 1:
            print(f"{self.id()}: {count} places, {failures} failed the run")
        self.assertGreater(failures, 0)

    @cases(RUNS)
    def test_allocation(self, name, line, kib):
        self.sweep(name, line, kib, [f"LD_PRELOAD={settings.rigs / 'fail_allocation'}"])

    @cases(RUNS)
    def test_system_call(self, name, line, kib):
        self.sweep(name, line, kib, [settings.rigs / "fail_call"])
