"""Numbers, units, times and aliases mean what they say."""

from .harness import DATA, KIB, MIB, Case, brio_only, cases


class Values(Case):
    def block_bytes(self, options):
        return self.job(f"ioengine=null size=1g number_ios=1 {options}")["read"]["io_bytes"]

    @cases({
        "bs=2300": 2300, "bs=512b": 512, "bs=1B,1M": 1, "bs=0x200": 512,
        "bs=4k": 4 * KIB, "bs=4K": 4 * KIB, "bs=4kb": 4 * KIB, "bs=4ki": 4 * KIB, "bs=1m": MIB,
        "bs=4KiB": 4000, "bs=1MiB": 1000000,
        "kb_base=1000 bs=4k": 4000, "kb_base=1000 bs=4KiB": 4 * KIB,
    })
    def test_size(self, options, expected):
        self.assertEqual(self.block_bytes(options), expected)

    @cases({"1g": 1 << 30, "1t": 1 << 40, "1GiB": 10**9})
    def test_large_size(self, text, expected):
        self.job(f"rw=write size={text} fallocate=truncate number_ios=1")
        self.assertEqual(self.sizes(), {DATA: expected})

    @brio_only
    @cases({
        "bs=0.5m": 512 * KIB, "bs=1.5k": 1536, "bs=0.25k": 256, "bs=4k kb_base=1000": 4000,
        "bs=128*1": 128, "bs=128*3": 384, "bs=(1024*4)": 4096, "bs=(100+28)": 128,
        "bs=(2^10)": 1024, "bs=((9-1)*64/2)": 256, "bs=(1000%300)": 100,
    })
    def test_computed_size(self, options, expected):
        self.assertEqual(self.block_bytes(options), expected)

    @brio_only
    def test_fractional_file_size(self):
        self.job("rw=write size=0.5m")
        self.assertEqual(len(self.read()), 512 * KIB)

    def assert_runs_for(self, runtime, ms):
        job = self.job(f"ioengine=null size=1m time_based thinktime=1ms runtime={runtime}")
        self.assertBetween(job["read"]["runtime"], ms - 1, ms + 10000)

    @cases({"1": 1000, "1s": 1000, "200ms": 200, "200msec": 200, "200000us": 200, "200MS": 200})
    def test_time(self, text, ms):
        self.assert_runs_for(text, ms)

    @brio_only
    @cases({"1.5": 1500, "0.2s": 200, "0.005m": 300, "0.2seconds": 200, "0.005Minutes": 300,
            "0.0001hours": 360})
    def test_fractional_time(self, text, ms):
        self.assert_runs_for(text, ms)

    @cases({"rw=rw rwmixread=100%": 4, "bssplit=8k/100%": 2})
    def test_percent_sign(self, options, reads):
        self.assertEqual(self.job(f"ioengine=null size=16k {options}")["read"]["total_ios"], reads)

    def test_time_based_with_a_number(self):
        job = self.job("ioengine=null size=4k thinktime=1ms time_based=10 runtime=200ms")
        self.assertBetween(job["read"]["runtime"], 199, 9000)

    @cases(["runtime=5M", "runtime=1h", "verify=0", "fallocate=0", "direct=0", "zonemode=none",
            "softrandommap=1"])
    def test_seen_in_scripts(self, options):
        self.assertEqual(self.job(f"rw=write size=16k {options}")["write"]["io_bytes"], 16 * KIB)

    @cases({
        "readwrite=read": "rw", "blocksize=4k": "bs", "blocksize_range=4k-8k": "bsrange",
        "blockalign=4k": "ba", "io_limit=8k": "io_size", "timeout=9": "runtime",
        "wait_for_previous=1": "stonewall", "iodepth_batch_submit=1": "iodepth_batch",
        "iodepth_batch_complete=1": "iodepth_batch_complete_min",
        "disable_bw=1": "disable_bw_measurement",
    })
    def test_alias_is_reported_under_the_canonical_name(self, option, name):
        job = self.job(f"ioengine=null size=8k {option}")
        self.assertEqual(job["job options"].get(name), option.split("=")[1])
