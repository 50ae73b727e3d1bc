"""Queue depth and batching."""

import itertools

from .harness import KIB, QUEUED_ENGINES, Case, cases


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

    @cases({"libaio": "io_submit", "io_uring": "io_uring_enter"})
    def test_batch_submit(self, engine, name):
        self.make_data(256 * KIB)
        trace = self.trace(f"ioengine={engine} iodepth=8 iodepth_batch_submit=8 "
                           "iodepth_batch_complete_min=8", name)
        self.assertEqual([call.result for call in trace.calls(name) if call.result > 0], [8] * 8)
        self.assertEqual(trace.job["iodepth_submit"]["8"], 100)

    @cases({"libaio": "io_submit", "io_uring": "io_uring_enter"})
    def test_default_submits_one_at_a_time(self, engine, name):
        self.make_data(256 * KIB)
        calls = self.trace(f"ioengine={engine} iodepth=8", name).calls(name)
        self.assertEqual(max(call.result for call in calls), 1)


class Batches(Case):
    """Cached reads finish inside io_submit, so what libaio is asked for is what it returns."""

    def steps(self, options):
        """Each call's change to the number in flight."""
        self.make_data(256 * KIB)
        names = "io_submit io_getevents io_pgetevents"
        calls = self.trace(f"ioengine=libaio iodepth=16 {options}", names).calls(*names.split())
        return [call.result if call.name == "io_submit" else -call.result for call in calls]

    @cases({"iodepth_batch=4": 4, "iodepth_batch=0": 16})
    def test_submit(self, options, largest):
        self.assertEqual(max(self.steps(options)), largest)

    @cases({
        "": 1,
        "iodepth_batch_complete_min=4": 4,
        "iodepth_batch_complete_min=1 iodepth_batch_complete_max=8": 8,
        "iodepth_batch_complete_min=0 iodepth_batch_complete_max=8": 8,
    })
    def test_reap(self, options, batch):
        self.assertEqual(next(-step for step in self.steps(options) if step < 0), batch)

    @cases({"": 15, "iodepth_low=4": 4})
    def test_refill_begins_at(self, option, low):
        steps = self.steps(option)
        depths = list(itertools.accumulate(steps))
        self.assertEqual(max(depths), 16)
        self.assertEqual({depth for depth, step, following in zip(depths, steps, steps[1:])
                          if step < 0 < following}, {low})
