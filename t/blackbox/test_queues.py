"""Queue depth and batching."""

from .harness import KIB, QUEUED_ENGINES, Case, cases

# The sizes of the first two submissions, at a depth of 16.
BATCHES = {
    "": (1, 1),
    "iodepth_batch_submit=4": (4, 4),
    "iodepth_batch=0": (16, 1),
    "iodepth_batch=16 iodepth_batch_complete_min=4": (16, 4),
    "iodepth_batch=16 iodepth_batch_complete_min=1 iodepth_batch_complete_max=8": (16, 8),
    "iodepth_batch=16 iodepth_low=4": (16, 12),
}


class Depth(Case):
    @cases([f"ioengine={engine} iodepth={depth}" for engine in QUEUED_ENGINES for depth in (1, 4)])
    def test_file_system_sees_the_depth(self, options):
        depth = int(options[-1])
        self.make_data(3 * depth * 4 * KIB)
        storage = self.faultfs("read,delay_ms=100")
        job = self.job(f"directory=mnt direct=1 {options}")
        self.assertEqual(max(read.depth for read in storage.requests("read")), depth)
        self.assertGreater(job["iodepth_level"][str(depth)], 0)
        self.assertEqual(job["iodepth_level"]["8"], 0)


class Batches(Case):
    """Cached reads finish as they are submitted, so the options alone decide each batch.

    A reap needs no system call. Its size shows in the next submission, which refills the queue.
    """

    def assert_submissions(self, engine, name, options, first, second):
        self.make_data(256 * KIB)
        trace = self.trace(f"ioengine={engine} iodepth=16 invalidate=0 {options}", name)
        sizes = [call.result for call in trace.calls(name) if call.result > 0]
        self.assertEqual((sizes[:2], max(sizes), sum(sizes)), ([first, second], first, 64))

    @cases(BATCHES)
    def test_libaio(self, *row):
        self.assert_submissions("libaio", "io_submit", *row)

    @cases(BATCHES)
    def test_io_uring(self, *row):
        self.assert_submissions("io_uring", "io_uring_enter", *row)

    @cases(QUEUED_ENGINES)
    def test_batches_are_reported(self, engine):
        self.make_data(256 * KIB)
        job = self.job(f"ioengine={engine} iodepth=8 iodepth_batch=8 iodepth_batch_complete=8")
        self.assertEqual((job["iodepth_submit"]["8"], job["iodepth_complete"]["8"]), (100, 100))

    @cases(QUEUED_ENGINES)
    def test_polling_reaps_no_more_than_the_maximum(self, engine):
        self.make_data(256 * KIB)
        job = self.job(f"ioengine={engine} iodepth=16 invalidate=0 iodepth_batch=16 "
                       "iodepth_batch_complete_min=0 iodepth_batch_complete_max=8")
        self.assertEqual(job["read"]["total_ios"], 64)
        self.assertGreater(job["iodepth_complete"]["8"], 0)
        self.assertEqual(job["iodepth_complete"]["16"], 0)
