"""ramp_size: the bytes that are moved before measuring starts."""

from .harness import KIB, Case, brio_only, cases, flags


@brio_only
class RampSize(Case):
    @cases({"ramp_size=0": 0, "ramp_size=12k": 3, "ramp_size=13k": 4, "ramp_size=400k": 100,
            "ramp_size=12k thread": 3, "ramp_size=12k gtod_reduce=1": 3})
    def test_comes_on_top_of_the_size(self, options, ramp_ios):
        trace = self.trace(f"rw=write size=32k {options}")
        self.assertEqual((len(trace.ios), trace.job["write"]["total_ios"]), (ramp_ios + 8, 8))

    def test_is_exact_with_a_queue(self):
        self.make_data(64 * KIB)
        storage = self.faultfs()
        job = self.job("directory=mnt size=64k ioengine=libaio iodepth=8 ramp_size=20k")
        self.assertEqual((len(storage.requests("read")), job["read"]["total_ios"]), (21, 16))

    def test_is_exact_in_a_timed_job(self):
        trace = self.trace("rw=write size=32k ramp_size=40k time_based runtime=100ms "
                           "thinktime=2ms")
        self.assertEqual(len(trace.ios) - trace.job["write"]["total_ios"], 10)
        self.assertGreaterEqual(trace.job["job_runtime"], 100)

    def test_each_job_has_its_own(self):
        trace = self.trace("rw=write size=16k numjobs=3 ramp_size=120k")
        self.assertEqual(len(trace.ios), 3 * (30 + 4))

    @cases(["", "thread"])
    def test_jobs_that_are_reported_as_one_share_it(self, option):
        trace = self.trace(f"rw=write size=16k numjobs=3 ramp_size=120k group_reporting {option}")
        self.assertEqual(trace.job["write"]["total_ios"], 12)
        # When it is reached, each of the other two may have an I/O under way.
        self.assertBetween(len(trace.ios) - 12, 30, 32)

    def test_each_group_has_its_own(self):
        job = "rw=write size=16k ramp_size=40k group_reporting"
        self.assertEqual(len(self.trace(f"{job} name=b new_group {job}").ios), 2 * (10 + 4))

    def test_ends_though_every_io_fails(self):
        job = self.job("filename=/dev/full rw=write size=16k ramp_size=16k ignore_error=,ENOSPC")
        self.assertEqual(job["total_err"], 8)

    def test_leaves_the_start_of_a_replay_unmeasured(self):
        self.make_data(4 * KIB, "f")
        self.write("trace", "fio version 2 iolog\nf add\nf open\n" + "f read 0 4096\n" * 5)
        trace = self.trace("read_iolog=trace ramp_size=8k")
        reads = [io for io in trace.ios if io.file == "f"]
        self.assertEqual((len(reads), trace.job["read"]["total_ios"]), (5, 3))

    def test_cpu_load_has_none(self):
        job = self.job("group_reporting ramp_size=1t ioengine=cpuio cpuload=5 runtime=50ms "
                       "name=b group_reporting ramp_size=8k ioengine=null rw=write size=16k")
        self.assertEqual(job["write"]["total_ios"], 4)

    def test_its_writes_are_verified_now_and_later(self):
        options = "rw=randwrite size=64k ramp_size=20k verify=crc32c"
        self.assertEqual(self.job(options)["read"]["total_ios"], 16)
        self.assertEqual(self.job(f"{options} verify_state_load=1")["read"]["total_ios"], 16)

    @cases({"ramp_time=1": "ramp_time", "latency_target=1s": "latency_run",
            "group_reporting name=b group_reporting ioengine=null size=4k": "must be the same"})
    def test_refusals(self, options, mention):
        self.refuse(flags(f"ioengine=null size=4k ramp_size=4k {options}"), "ramp_size", mention)
