"""A known delay is measured, under the right name, and options turn each measurement off."""

from .harness import ENGINES, KIB, MS, Case, brio_only, cases, flags


class Delays(Case):
    def setUp(self):
        super().setUp()
        self.make_data(32 * KIB)

    def assert_measured(self, latency, delay_ms, count, seconds):
        """No sample is shorter than the delay, and together they fit into the run."""
        self.assertEqual(latency["N"], count)
        self.assertGreaterEqual(latency["min"], 0.98 * delay_ms * MS)
        self.assertLess(latency["mean"] * count, seconds * 1e9)

    def timed_job(self, options, **how):
        run = self.succeed("--output-format=json " + flags(options), **how)
        return run.json["jobs"][0], run.seconds

    @cases(ENGINES)
    def test_slow_storage(self, engine):
        self.faultfs("read,delay_ms=30", "write,delay_ms=50")
        job, seconds = self.timed_job(f"directory=mnt rw=randrw direct=1 ioengine={engine} "
                                      "io_size=64k")
        for direction, delay_ms in ("read", 30), ("write", 50):
            self.assert_measured(job[direction]["lat_ns"], delay_ms, job[direction]["total_ios"],
                                 seconds)
            self.assertGreater(job[direction]["clat_ns"]["mean"], delay_ms * MS / 2)

    @cases(["libaio", "io_uring"])
    def test_slow_storage_at_depth(self, engine):
        self.faultfs("read,delay_ms=100")
        job, seconds = self.timed_job(f"directory=mnt direct=1 iodepth=4 ioengine={engine}")
        self.assert_measured(job["read"]["lat_ns"], 100, 8, 4 * seconds)

    def test_slow_system_call(self):
        job, seconds = self.timed_job("", wrapper=self.injecting("pread64:delay_enter=30ms"))
        self.assert_measured(job["read"]["clat_ns"], 30, 8, seconds)

    def test_slow_submission_is_slat(self):
        job, seconds = self.timed_job("ioengine=libaio",
                                      wrapper=self.injecting("io_submit:delay_enter=50ms"))
        slat, clat, lat = (job["read"][f"{kind}_ns"] for kind in ("slat", "clat", "lat"))
        self.assert_measured(slat, 50, 8, seconds)
        self.assertLess(clat["min"], 50 * MS)
        self.assertAlmostEqual(lat["mean"], slat["mean"] + clat["mean"], delta=MS)

    @cases(["fsync=2", "fdatasync=2"])
    def test_slow_sync(self, option):
        self.faultfs("fsync,delay_ms=100")
        job, seconds = self.timed_job(f"directory=mnt rw=write {option}")
        self.assert_measured(job["sync"]["lat_ns"], 100, 3, seconds)
        self.assertGreater(job["sync"]["lat_ns"]["percentile"]["99.000000"], 98 * MS)
        self.assertLess(job["write"]["clat_ns"]["min"], 100 * MS)

    def test_one_slow_io_shows_in_the_tail_and_the_bands(self):
        self.faultfs("read,nth=3,delay_ms=300")
        job = self.job("directory=mnt")
        percentiles = job["read"]["clat_ns"]["percentile"]
        self.assertLess(percentiles["50.000000"], 250 * MS)
        self.assertGreater(percentiles["99.000000"], 290 * MS)
        slow = ["500", "750", "1000", "2000", ">=2000"]
        self.assertGreaterEqual(sum(job["latency_ms"][band] for band in slow), 12.5)

    def test_group_merges_histograms(self):
        """Two slow reads in ten. Averaging the jobs' percentiles would give 100 ms for all."""
        self.faultfs("read,delay_ms=200")
        clat = self.job("directory=mnt size=8k group_reporting "
                        "name=b filename=a.0.0 group_reporting")["read"]["clat_ns"]
        self.assertEqual(clat["N"], 10)
        self.assertLess(clat["percentile"]["50.000000"], 90 * MS)
        self.assertGreater(clat["percentile"]["90.000000"], 190 * MS)


class Switches(Case):
    def read_side(self, options):
        self.make_data(64 * KIB)
        read = self.job(f"ioengine=libaio {options}")["read"]
        self.assertEqual(read["total_ios"], 16)
        return {kind: read[f"{kind}_ns"] for kind in ("slat", "clat", "lat")}

    @cases({
        "": "slat clat lat", "disable_slat=1": "clat lat", "disable_clat=1": "slat lat",
        "disable_lat=1": "slat clat", "gtod_reduce=1": "",
    })
    def test_measured(self, options, kinds):
        self.assertEqual({kind: latency["N"] for kind, latency in self.read_side(options).items()
                          if latency["N"]}, dict.fromkeys(kinds.split(), 16))

    @cases({
        "": "clat", "clat_percentiles=0": "", "slat_percentiles=1": "slat clat",
        "lat_percentiles=1": "clat lat", "lat_percentiles=1 clat_percentiles=0": "lat",
    })
    def test_percentiles_shown(self, options, kinds):
        self.assertEqual([kind for kind, latency in self.read_side(options).items()
                          if "percentile" in latency], kinds.split())

    @cases({
        "": [1, 5, 10, 20, 30, 40, 50, 60, 70, 80, 90, 95, 99, 99.5, 99.9, 99.95, 99.99],
        "percentile_list=50:99.999:100": [50, 99.999, 100],
        "percentile_list=90:10": [10, 90],
    })
    def test_percentile_list(self, option, expected):
        self.assertEqual(list(self.read_side(option)["clat"]["percentile"]),
                         [f"{percent:f}" for percent in expected])

    @brio_only
    @brio_only
    @cases({"50,95,99": [50, 95, 99], "99,95,50": [50, 95, 99], "'99, 50'": [50, 99],
            "50:90,99.9": [50, 90, 99.9], "50%:99%": [50, 99]})
    def test_percentile_list_with_commas(self, text, expected):
        percentiles = self.read_side(f"percentile_list={text}")["clat"]["percentile"]
        self.assertEqual(list(map(float, percentiles)), expected)

    @brio_only
    @cases(["99,9", "50:99,99"])
    def test_percentile_list_with_a_decimal_comma(self, text):
        self.refuse(flags(f"ioengine=null size=4k percentile_list={text}"), "decimal point")

    def test_percentile_list_may_end_in_a_colon(self):
        self.assertEqual(list(self.read_side("percentile_list=10:90:")["clat"]["percentile"]),
                         ["10.000000", "90.000000"])

    def test_blocking_engine_has_no_slat(self):
        self.assertEqual(self.read_side("ioengine=psync")["slat"]["N"], 0)
