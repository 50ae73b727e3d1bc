"""Bad input is refused, with its place and its cause, before any I/O."""

from .harness import Case, brio_only, cases, flags

# The first job is sound: it must not have started when the second is refused.
JOBS = "[first]\nrw=write\nsize=8k\n\n[second]\nsize=8k\n{}\n"
PLACE = "jobs.fio:7"

BAD_IN_BOTH = ["rw=sideways", "size=big", "rwmixread=101", "iodepth=0", "prio=8", "nice=99",
               "fallocate=perhaps", "significant_figures=11",
               "kb_base=1023", "ioengine=steam"]
BAD_IN_BRIO = ["bs=4q", "bs=4kk", "bs=0", "bs=-4k", "iodepth=1,2,4", "iodepth=1.5",
               "iodepth=4294967297", "size=99999999999999999999", "size=16384p", "size=(1/0)",
               "size=(4*", "runtime=5x", "runtime=1.2.3", "direct=maybe", "numjobs=2 jobs",
               "bsrange=4k-", "rw=read:x", "cpus_allowed=one", "buffer_pattern=0xZZ",
               "percentile_list=50:101", "bssplit=4k/80:8k/80", "nrfiles=0"]
NEVER_BUILT = ["zonemode=zbd", "fdp=1", "profile=tiobench"]


class Refusals(Case):
    def refuse_in_file(self, option, *mentions):
        self.write("jobs.fio", JOBS.format(option))
        return self.refuse("jobs.fio", *mentions)

    @cases(BAD_IN_BOTH + ["no_such_option=1"])
    def test_nothing_runs(self, option):
        self.refuse_in_file(option)

    @brio_only
    @cases(BAD_IN_BOTH + BAD_IN_BRIO)
    def test_value_in_a_file(self, option):
        self.refuse_in_file(option, PLACE, *option.split("="))

    @brio_only
    @cases(["bs=4q", "iodepth=1,2,4", "size=99999999999999999999"])
    def test_value_in_a_flag(self, option):
        self.refuse(flags(f"rw=write size=8k {option}"), *option.split("="))

    @brio_only
    @cases(NEVER_BUILT)
    def test_unsupported_option(self, option):
        name = option.split("=")[0]
        self.refuse_in_file(option, PLACE, name)
        self.refuse(flags(f"rw=write size=8k {option}"), name)

    @cases({"iodpeth=4": "iodepth", "numjbos=2": "numjobs", "runtme=1": "runtime"})
    def test_suggestion(self, option, meant):
        self.refuse_in_file(option, option.split("=")[0], meant)
        self.refuse(flags(f"rw=write size=8k {option}"), meant)

    @brio_only
    @cases(["no_such_option=1", "[unclosed", "=4k", "include missing.inc", "include jobs.fio"])
    def test_line_is_named(self, line):
        self.refuse_in_file(line, "jobs.fio:")

    @brio_only
    def test_error_in_an_included_file(self):
        self.write("part.inc", "; a comment\nbs=4q\n")
        self.refuse_in_file("include part.inc", "part.inc:2", "4q")

    @brio_only
    def test_error_in_a_global_section(self):
        self.write("jobs.fio", "[global]\nbs=4q\n[a]\nrw=write\nsize=8k\n")
        self.refuse("jobs.fio", "jobs.fio:2", "4q")

    def test_missing_job_file(self):
        self.refuse("missing.fio", "missing.fio")

    @brio_only
    def test_no_size_and_no_file(self):
        self.refuse(flags("rw=write"), "size")

    @brio_only
    def test_option_of_another_engine(self):
        self.refuse(flags("rw=write size=8k ioengine=psync fixedbufs"), "fixedbufs")

    @brio_only
    @cases(["--output-format=yaml", "--terse-version=9", "--eta=sometimes", "--status-interval=x",
            "--max-jobs=many", "--output=missing/report"])
    def test_flag(self, flag):
        self.refuse(f"{flag} " + flags("rw=write size=8k"), flag.split("=")[1])

    def test_unknown_flag(self):
        self.refuse("--no-such-flag " + flags("rw=write size=8k"), "no-such-flag")

    @brio_only
    @cases(["json", "terse"])
    def test_message_stays_out_of_the_document(self, form):
        run = self.refuse(f"--output-format={form} " + flags("size=8k bs=4q"), "4q")
        self.assertEqual(run.stdout, "")
