"""How flags are written, what they apply to, and the flags that choose what runs."""

import shlex

from .harness import DATA, KIB, Case, brio_only, cases, flags

TWO_JOBS = """
    [global]
    rw=write
    [one]
    size=8k
    [two]
    size=16k
"""


class Forms(Case):
    @cases(["--size=8k --rw=write", "--size 8k --rw write", "-size=8k -rw=write",
            "-size 8k -rw write", "--size=8k --readwr=write", "--size=4k --size=8k --rw=write"])
    def test_spelling(self, words):
        self.succeed(f"--name=a {words}")
        self.assertEqual(self.sizes(), {DATA: 8 * KIB})

    def test_unique_prefix(self):
        self.assertEqual(len(self.jobs("ioengine=null size=4k numjob=3")), 3)

    def test_ambiguous_prefix(self):
        self.refuse(flags("size=4k rw=write num=3"), "num")

    def test_flag_without_value_does_not_take_the_next_word(self):
        self.write("jobs.fio", TWO_JOBS)
        self.assertEqual(len(self.report("--group_reporting jobs.fio")["jobs"]), 1)

    @cases({"-m": "3;fio-", "-v": "fio-", "-h": "--output"})
    def test_initial(self, flag, text):
        self.assertIn(text, self.succeed(f"{flag} " + flags("ioengine=null size=4k")).stdout)

    def test_initial_with_a_value(self):
        self.succeed("-o report " + flags("ioengine=null size=4k"))
        self.assertIn(b"IOPS=", self.read("report"))

    @cases({"-r": "rw=write", "-w": "time_based"})
    def test_initial_that_forbids(self, flag, option):
        self.refuse(f"{flag} " + flags(f"ioengine=null size=4k {option}"))

    @brio_only
    def test_refused_option_takes_the_next_word(self):
        self.succeed("--name=a --rw=write --size=8k --zonemode none")
        self.assertEqual(self.sizes(), {DATA: 8 * KIB})

    def test_no_job(self):
        self.assertBetween(self.attempt("").status, 1, 123)


class Scope(Case):
    @cases({
        "--size=8k --name=one --name=two": [8, 8],
        "--size=8k --name=one --size=4k --name=two": [4, 8],
        "--name=global --size=8k --name=one --name=two --size=4k": [8, 4],
        "--name=one --size=4k --name=global --size=8k --name=two": [4, 8],
    })
    def test_flags(self, line, expected_kib):
        jobs = self.report(f"--ioengine=null {line}")["jobs"]
        self.assertEqual([job["jobname"] for job in jobs], ["one", "two"])
        self.assertEqual([job["read"]["io_kbytes"] for job in jobs], expected_kib)

    @cases(["--bs=2k jobs.fio", "jobs.fio --bs=2k"])
    def test_flags_beside_a_job_file_are_global(self, line):
        self.write("jobs.fio", TWO_JOBS)
        self.assertEqual([job["write"]["total_ios"] for job in self.report(line)["jobs"]], [4, 8])

    def test_job_file_overrides_flags(self):
        self.write("jobs.fio", TWO_JOBS)
        jobs = self.report("--size=64k jobs.fio")["jobs"]
        self.assertEqual([job["write"]["io_kbytes"] for job in jobs], [8, 16])


class Selection(Case):
    @cases({"--section=two": ["two"], "--section=two --section=one": ["one", "two"]})
    def test_section(self, line, names):
        self.write("jobs.fio", TWO_JOBS)
        jobs = self.report(f"{line} jobs.fio")["jobs"]
        self.assertEqual([job["jobname"] for job in jobs], names)
        self.assertEqual(set(self.sizes()), {"jobs.fio", *(f"{name}.0.0" for name in names)})

    @cases(["rw=sideways", "no_such_option=1"])
    def test_other_sections_are_not_read(self, line):
        self.write("jobs.fio", f"{TWO_JOBS}    {line}\n")
        self.assertEqual([job["jobname"] for job in self.report("--section=one jobs.fio")["jobs"]],
                         ["one"])

    @brio_only
    def test_missing_section(self):
        self.write("jobs.fio", TWO_JOBS)
        self.refuse("--section=three jobs.fio", "three")

    def test_parse_only_runs_nothing(self):
        self.write("jobs.fio", TWO_JOBS)
        self.succeed("--parse-only jobs.fio")
        self.assertEqual(set(self.sizes()), {"jobs.fio"})

    def test_parse_only_finds_errors(self):
        self.write("jobs.fio", TWO_JOBS + "    rw=sideways\n")
        self.refuse("--parse-only jobs.fio", "sideways")

    def test_showcmd_gives_a_command_that_does_the_same(self):
        self.write("jobs.fio", TWO_JOBS)
        shown = self.succeed("--warnings-fatal --showcmd jobs.fio").stdout
        self.assertEqual(set(self.sizes()), {"jobs.fio"})
        self.succeed(shlex.join(shlex.split(shown)[1:]))
        self.assertEqual([len(self.read(f"{name}.0.0")) for name in ("one", "two")],
                         [8 * KIB, 16 * KIB])

    @brio_only
    def test_showcmd_quotes_for_the_shell(self):
        self.write("jobs.fio", "[my job]\ndescription=it's $(not) `code` & more\nsize=4k\n")
        words = shlex.split(self.succeed("--showcmd jobs.fio").stdout)
        self.assertIn("--name=my job", words)
        self.assertIn("--description=it's $(not) `code` & more", words)


class Limits(Case):
    @cases(["write", "randwrite", "rw", "randrw"])
    def test_readonly_refuses(self, rw):
        data = self.make_data(16 * KIB)
        self.refuse("--readonly " + flags(f"rw={rw}"))
        self.assertEqual(self.read(), data)

    def test_readonly_reads(self):
        self.make_data(16 * KIB)
        self.assertEqual(self.job("readonly rw=randread")["read"]["total_ios"], 4)

    @brio_only
    def test_readonly_lays_nothing_out(self):
        self.make_data(4 * KIB)
        self.refuse("--readonly " + flags("size=16k"), DATA)

    def test_max_jobs_allows(self):
        report = self.report("--max-jobs=4 " + flags("ioengine=null size=4k numjobs=3"))
        self.assertEqual(len(report["jobs"]), 3)

    @brio_only
    def test_max_jobs_is_no_limit(self):
        report = self.report("--max-jobs=1 " + flags("ioengine=null size=4k numjobs=3"))
        self.assertEqual(len(report["jobs"]), 3)

    @brio_only
    @cases(["jobs.fio", "./jobs.fio", "part.inc", "one.0.0", "link", "two.0.0"])
    def test_output_overwrites_no_job_file_or_target(self, path):
        self.write("jobs.fio", TWO_JOBS + "    include part.inc\n")
        self.write("part.inc", "bs=4k\n")
        self.make_data(8 * KIB, "one.0.0")
        (self.folder / "link").symlink_to("one.0.0")
        self.refuse(f"--output={path} jobs.fio", "--output", path, "overwritten")

    @brio_only
    def test_full_standard_output_is_an_error(self):
        self.refuse("--version", "standard output",
                    wrapper=["sh", "-c", 'exec "$@" >/dev/full', "sh"])

    def test_alloc_size(self):
        self.succeed("--alloc-size=32768 " + flags("rw=write size=8k"))
        self.assertEqual(self.sizes(), {DATA: 8 * KIB})

    def test_warnings_fatal(self):
        endless = flags("ioengine=null size=4k time_based")  # with no runtime
        self.assertEqual(self.attempt(endless).status, 0)
        self.refuse(f"--warnings-fatal {endless}", "time_based")
