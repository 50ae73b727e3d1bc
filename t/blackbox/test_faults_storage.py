"""Storage that fills up, fails, comes up short, shrinks or stalls under a job."""

import errno
import json
import os

from .faults import ENDLESS, MAIN_ENGINES, FaultCase, on_each_engine
from .harness import DATA, KIB, cases, flags

FULL, BROKEN = "No space left on device", "Input/output error"


class Errors(FaultCase):
    @cases(on_each_engine({
        "rw=write": ("write,at=20480", errno.ENOSPC, f"write .* offset 20480 .*{FULL}"),
        "rw=randwrite verify=crc32c": ("write,at=20480", errno.EIO, f"offset 20480 .*{BROKEN}"),
        "rw=read": ("read,at=20480", errno.EIO, f"read .* offset 20480 .*{BROKEN}"),
        "rw=write fsync=4": ("fsync", errno.EIO, f"fsync .*{BROKEN}"),
        "rw=write fdatasync=4": ("fsync", errno.EIO, f"fdatasync .*{BROKEN}"),
        "rw=write end_fsync=1": ("fsync", errno.EIO, f"fsync .*{BROKEN}"),
        "rw=write fsync_on_close=1": ("fsync", errno.EIO, f"fsync .*{BROKEN}"),
        "rw=randwrite": ("close", errno.EIO, f"close .*{BROKEN}"),
    }))
    def test_failed_call(self, options, rule, code, cause):
        self.make_data(64 * KIB)
        storage = self.faultfs(f"{rule},errno={code}")
        run = self.launch(f"directory=mnt {options}")
        job = self.assert_accounted(run, 1, f"{DATA}: .*{cause}")
        self.assertEqual(job["error"], code)
        done = [request for request in storage.requests("read", "write")
                if "at=" not in rule or request.offset != 20480]
        self.assertEqual(job["read"]["io_bytes"] + job["write"]["io_bytes"], 4096 * len(done))

    @cases([*MAIN_ENGINES, "psync thread"])
    def test_disk_fills_up(self, engine):
        self.small_disk(64)
        run = self.launch(f"directory=fs rw=write size=1m ioengine={engine}")
        job = self.assert_accounted(run, 1, rf"fs/{DATA}: write .* offset \d+ .*{FULL}")
        self.assertEqual((job["error"], job["write"]["io_bytes"]), (errno.ENOSPC, 64 * KIB))

    @cases({"rw=read": "write .* offset 65536", "rw=read thread": "write .* offset 65536",
            "rw=write fallocate=posix": "reserve"})
    def test_disk_fills_up_in_layout(self, options, step):
        disk = self.small_disk(64)
        run = self.launch(f"directory=fs size=1m unlink=1 {options}")
        job = self.assert_accounted(run, 1, f"laying out.*{step}.*{FULL}", f"fs/{DATA}")
        self.assertEqual((job["error"], job["read"]["io_bytes"]), (errno.ENOSPC, 0))
        self.assertEqual(list(disk.iterdir()), [])

    @cases({f"write,nth=2,errno={errno.ENOSPC}": rf"offset \d+ .*{FULL}",
            f"fsync,errno={errno.EIO}": f"fsync .*{BROKEN}"})
    def test_failed_call_in_layout(self, rule, cause):
        storage = self.faultfs(rule)
        self.assert_accounted(self.launch("directory=mnt size=2m"), 1,
                              f"laying out.*{DATA}: .*{cause}")
        self.assertEqual(storage.requests("read"), [])


class Shortfalls(FaultCase):
    # Uncached, the kernel turns a short asynchronous write into EIO. Cached, it takes a short
    # read for the end of the file.
    @cases(on_each_engine({"bs=8k": "read", "bs=16k": "write"}))
    def test_short_transfers_raise_no_alarm(self, options, direction):
        self.make_data(64 * KIB)
        self.faultfs(f"{direction},short=3072", cached=direction == "write")
        run = self.launch(f"directory=mnt rw=randwrite verify=crc32c {options}")
        job = self.assert_accounted(run, 0, r"\A\Z")
        self.assertEqual((job["write"]["io_bytes"], job["read"]["io_bytes"]), (64 * KIB, 64 * KIB))
        self.assertGreater(job[direction]["short_ios"], 0)

    @cases({**on_each_engine({"rw=read": r"the file ends at offset \d+"}),
            "rw=read ioengine=mmap": r"read .* offset \d+ .*truncated",
            "rw=write ioengine=mmap thread": r"write .* offset \d+ .*truncated"})
    def test_file_is_truncated(self, options, cause):
        self.make_data(1024 * KIB)
        run = self.launch(f"{ENDLESS} rate_iops=200 {options}")
        self.wait_until(lambda: self.sizes().get("each_iops.1.log"), "the first I/O")
        os.truncate(self.folder / DATA, 0)
        self.assertEqual(self.assert_accounted(run, 1, f"{DATA}: {cause}")["error"], errno.EIO)


class Stalls(FaultCase):
    @cases(["psync", "psync thread", "libaio direct=1", "io_uring direct=1"])
    def test_every_view_goes_on_and_shows_it(self, engine):
        self.make_data(16 * KIB)
        storage = self.faultfs("read,nth=2,stall")
        run = self.start("--output=report --output-format=terse --status-interval=200ms "
                         "--eta=always --eta-interval=250ms --intervals=seconds " + flags(
                             f"directory=mnt write_iops_log=w log_avg_msec=100 ioengine={engine}"))
        self.addCleanup(storage.release_stalls)
        self.wait_until(lambda: (self.folder / "seconds").exists() and
                        self.read("seconds").count(b"\n") >= 2, "two intervals")
        run.read_until(r"\[r=0 IOPS\]")
        self.assertEqual(len(storage.requests("read")), 2)
        second = json.loads(self.read("seconds").splitlines()[1])
        self.assertEqual(second.get("read", {}).get("ios", 0), 0)
        self.assertEqual([row[1] for row in self.rows("w_iops.1.log", 5)[-3:]], [0, 0, 0])
        kib_read = [line.split(b";")[5] for line in self.read("report").splitlines()]
        self.assertEqual(kib_read[-3:-1], [b"4", b"4"])
        storage.release_stalls()
        self.assertEqual(run.finish().status, 0)
        self.assertEqual(self.read("report").splitlines()[-1].split(b";")[5], b"16")
