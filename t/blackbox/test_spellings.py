"""Names and values that real job files have, though fio's manual lacks them."""

from .harness import Case, brio_only, cases, flags


class Spellings(Case):
    @cases(["aio", "linuxaio"])
    def test_other_names_of_libaio(self, name):
        trace = self.trace(f"rw=write size=16k ioengine={name}", "io_submit")
        self.assertEqual(len(trace.calls("io_submit")), 4)

    @cases(["uid=-1", "gid=-1", "bwavgtime=0", "iopsavgtime=0"])
    def test_values_that_change_no_io(self, option):
        self.assertEqual(self.trace(f"rw=write size=8k {option}").offsets, [0, 4096])

    def test_threads_is_passed_over(self):
        self.write("jobs.fio", "[global]\nthreads=4\n[a]\nioengine=null\nsize=4k\n")
        self.assertIn("Starting 1 process", self.succeed("jobs.fio").stdout)

    @brio_only
    def test_threads_has_a_warning(self):
        run = self.succeed(flags("ioengine=null size=4k threads=1"))
        self.assertRegex(run.stdout, r"warning: .*threads=1: .*\bthread\b")

    @brio_only
    @cases({"--ramp=1ms": "ramp_time", "--threa": "thread", "--end=1": "end_fsync"})
    def test_prefix_keeps_its_meaning(self, flag, name):
        report = self.report(f"{flags('ioengine=null size=4k')} {flag}")
        self.assertIn(name, report["jobs"][0]["job options"])
