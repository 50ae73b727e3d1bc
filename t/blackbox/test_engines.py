"""Each engine really issues the I/O that it counts, through the calls that it is named for."""

import os

from .harness import DATA, ENGINES, KIB, Case, brio_only, cases, flags

SYSTEM_CALLS = {
    "sync": ("read", "write"),
    "psync": ("pread64", "pwrite64"),
    "pvsync": ("preadv", "pwritev"),
    "pvsync2": ("preadv2", "pwritev2"),
    "vsync": ("readv", "writev"),
}
DATA_CALLS = [name for pair in SYSTEM_CALLS.values() for name in pair]
RING_OPTIONS = ["fixedbufs", "registerfiles", "sqthread_poll", "nonvectored=0", "nonvectored=1",
                "force_async=2", "fixedbufs registerfiles", "fixedbufs registerfiles sqthread_poll"]
VARIANTS = ENGINES + ["libaio iodepth=8 direct=1", "io_uring iodepth=8 direct=1",
                      *(f"io_uring iodepth=4 {options}" for options in RING_OPTIONS)]


class Issued(Case):
    def setUp(self):
        super().setUp()
        self.make_data(256 * KIB)

    @cases(SYSTEM_CALLS)
    def test_blocking_calls(self, engine, read_call, write_call):
        trace = self.trace(f"ioengine={engine} rw=randrw", " ".join(DATA_CALLS))
        self.assertEqual({call.name for call in trace.file_calls(*DATA_CALLS)},
                         {read_call, write_call})
        for direction, name in ("read", read_call), ("write", write_call):
            self.assertEqual(sum(call.result for call in trace.file_calls(name)),
                             trace.job[direction]["io_bytes"])

    @cases({"libaio": "io_submit", "io_uring": "io_uring_enter"})
    def test_queued_calls(self, engine, name):
        trace = self.trace(f"ioengine={engine} iodepth=4 rw=randread", name)
        self.assertEqual(trace.ios, [])
        self.assertEqual(sum(max(call.result, 0) for call in trace.calls(name)), 64)
        self.assertEqual(trace.job["read"]["total_ios"], 64)

    @cases(VARIANTS)
    def test_file_system_sees_what_was_counted(self, engine):
        storage = self.faultfs()
        job = self.job(f"directory=mnt rw=randrw ioengine={engine}")
        seen = storage.requests("read", "write")
        self.assertCountEqual([(request.offset, request.size) for request in seen],
                              [(block * 4 * KIB, 4 * KIB) for block in range(64)])
        for direction in "read", "write":
            self.assertEqual(job[direction]["total_ios"], len(storage.requests(direction)))

    @cases(VARIANTS)
    def test_writes_land(self, engine):
        before = self.read()
        self.job(f"rw=randwrite offset=64k size=128k buffer_pattern=0xa5 ioengine={engine}")
        self.assertEqual(self.read(),
                         before[:64 * KIB] + b"\xa5" * 128 * KIB + before[192 * KIB:])

    @brio_only
    @cases([f"{files} {depth}" for files in ("nrfiles=1", "nrfiles=3")
            for depth in ("iodepth=1", "iodepth=16 iodepth_batch=4 iodepth_batch_complete_min=4")])
    def test_fixed_reads_bring_their_own_blocks(self, options):
        """The read-back reuses the ring's entries after writes and flushes."""
        (self.folder / "new").mkdir()
        job = self.job("directory=new size=96k bs=512 rw=randwrite fsync=5 verify=crc32c "
                       f"ioengine=io_uring fixedbufs registerfiles {options}")
        self.assertEqual((job["error"], job["read"]["io_bytes"]), (0, 96 * KIB))

    def test_default_is_psync(self):
        self.assertEqual(len(self.trace("").ios), 64)

    def test_null_counts_and_touches_nothing(self):
        before = self.read()
        trace = self.trace("ioengine=null rw=randrw size=1m nrfiles=2", " ".join(DATA_CALLS))
        self.assertEqual(trace.job["read"]["total_ios"] + trace.job["write"]["total_ios"], 256)
        self.assertEqual(trace.file_calls(*DATA_CALLS), [])
        self.assertEqual((set(self.sizes()), self.read()), ({DATA}, before))


class Features(Case):
    def setUp(self):
        super().setUp()
        self.make_data(64 * KIB)

    @cases({
        "fixedbufs": "IORING_REGISTER_BUFFERS",
        "registerfiles": "IORING_REGISTER_FILES",
        "sqthread_poll": "IORING_SETUP_SQPOLL",
    })
    def test_ring_feature(self, option, constant):
        names = ["io_uring_setup", "io_uring_register"]
        for options, expected in (option, True), ("", False):
            calls = self.trace(f"ioengine=io_uring {options}", " ".join(names)).calls(*names)
            self.assertEqual(any(constant in str(call.arguments) for call in calls), expected)

    @cases(["iodepth=1 rw=read", "iodepth=1 rw=write", "iodepth=2 iodepth_batch=2 rw=randrw"])
    def test_a_completion_may_overtake_the_polling_thread(self, options):
        """On another CPU, the job wants an entry of the ring that is not yet given back."""
        cpus = os.sched_getaffinity(0)
        job = self.job(f"ioengine=io_uring sqthread_poll sqthread_poll_cpu={min(cpus)} invalidate=0"
                       f" cpus_allowed={max(cpus)} time_based runtime=300ms {options}")
        self.assertGreater(job["read"]["total_ios"] + job["write"]["total_ios"], 0)

    def test_hipri_polls_the_ring(self):
        self.faultfs()  # which cannot poll
        run = self.attempt("--output-format=json --output=report "
                           + flags("directory=mnt ioengine=io_uring direct=1 hipri"))
        self.assertEqual(run.status, 1)
        self.assertIn("not supported", run.stderr + self.read("report").decode())

    @cases({"force_async=1": True, "": False})
    def test_force_async_uses_kernel_workers(self, option, expected):
        run = self.start("--eta=always " + flags(
            f"ioengine=io_uring invalidate=0 time_based runtime=1h rate_iops=100 {option}"))
        run.read_until(r"IOPS")
        names = [(task / "comm").read_text() for task in run.tasks()]
        self.assertEqual(any(name.startswith("iou-wrk") for name in names), expected)

    @cases({"": "0", "hipri": "RWF_HIPRI", "nowait=1": "RWF_NOWAIT"})
    def test_pvsync2_flags(self, option, expected):
        calls = self.trace(f"ioengine=pvsync2 invalidate=0 {option}", "preadv2")
        self.assertEqual({call.arguments[-1] for call in calls.file_calls("preadv2")}, {expected})

    @cases({"nowait=0": 0, "nowait=1": 1})
    def test_nowait_reaches_the_ring(self, option, status):
        self.faultfs()  # which cannot promise not to wait
        run = self.attempt(flags(f"directory=mnt ioengine=io_uring {option}"))
        self.assertEqual(run.status, status)

    @brio_only
    def test_denied_ring_is_an_error_and_no_other_engine_stands_in(self):
        run = self.attempt(flags("ioengine=io_uring"),
                           wrapper=self.injecting("io_uring_setup:error=EPERM"))
        self.assertEqual(run.status, 1)
        self.assertIn("io_uring", run.stderr)
        self.assertNotIn("IOPS=", run.stdout)
