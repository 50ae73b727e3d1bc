"""On a kernel that lacks a feature, brio does without it or refuses the option by name."""

from .harness import KIB, Case, brio_only, cases, flags, needs, settings


@brio_only
@needs("rigs", "io_uring")
class RingOfLinux54(Case):
    def setUp(self):
        super().setUp()
        self.before = self.make_data(64 * KIB)
        self.old = [settings.rigs / "old_io_uring"]

    def features(self, options, wrapper):
        report = self.report(flags(f"ioengine=io_uring iodepth=4 {options}"), wrapper=wrapper)
        return report["brio"]["environment"]["engines"][0]["features"].split()

    def test_only_the_old_kernel_gets_vectored_requests(self):
        self.assertIn("vectored", self.features("", self.old))
        self.assertIn("nonvectored", self.features("", []))

    @cases(["", "nonvectored=0", "fixedbufs", "fixedbufs nonvectored=1"])
    def test_writes_land(self, options):
        self.features(f"rw=randwrite fsync=4 buffer_pattern=0xa5 {options}", self.old)
        self.assertEqual(self.read(), b"\xa5" * 64 * KIB)

    @cases({"nonvectored=1": "5.6", "force_async=2": "5.6", "registerfiles": "5.5",
            "sqthread_poll": "5.5"})
    def test_option_is_refused(self, option, kernel):
        self.refuse(flags(f"ioengine=io_uring rw=write {option}"), option.partition("=")[0],
                    f"Linux {kernel}", wrapper=self.old)
        self.assertEqual(self.read(), self.before)

    def test_file_ops_are_refused_or_use_threads(self):
        tree = "--name=a --directory=. --nrfiles=4 --filesize=1k --ioengine=io_uring --iodepth=2"
        self.refuse(f"{tree} --file_ops=stat", "file_ops", "Linux 5.15", wrapper=self.old)
        report = self.report(f"{tree} --file_ops=setattr", wrapper=self.old)
        self.assertEqual(report["jobs"][0]["write"]["total_ios"], 4)

    def test_peak_skips_what_is_refused(self):
        report = self.report("peak . --ioengine=io_uring --direct=0 --size=1m --runtime=10ms",
                             wrapper=self.old)
        self.assertIn("registerfiles", str(report["brio"]["peak"]["skipped"]))
