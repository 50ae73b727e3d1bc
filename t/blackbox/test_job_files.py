"""The syntax of job files."""

import os
import random
import re

from .harness import KIB, Case, brio_only, cases

# Each is a job named a that writes 12 KiB in three blocks.
SAME_JOB = {
    "plain": "[a]\nrw=write\nsize=12k\n",
    "comment lines": "; one\n# two\n[a]\n;size=1m\nrw=write\n  # three\nsize=12k\n",
    "comments after values": "[a]\nrw=write ; why\nsize=12k# because\n",
    "comment after a section": "[a] ; the job\nrw=write\nsize=12k\n",
    "indented": "  [a]\n\trw=write\n    size=12k  \n",
    "blank lines": "\n\n[a]\n\nrw=write\n \nsize=12k\n\n",
    "no last newline": "[a]\nrw=write\nsize=12k",
    "CRLF": "[a]\r\nrw=write\r\nsize=12k\r\n",
    "empty global": "[global]\n[a]\nrw=write\nsize=12k\n",
    "empty job": "[global]\nrw=write\nsize=12k\n[a]\n",
    "repeated global": "[global]\nrw=write\nsize=4k\n[global]\nsize=12k\n[a]\n",
    "global with a suffix": "[global-2]\nrw=write\nsize=12k\n[a]\n",
    "name in a global": "[global]\nname=suite\nrw=write\n[a]\nsize=12k\n",
    "later global": "[a]\nrw=write\nsize=12k\n[global]\nbs=1k\n",
    "job overrides global": "[global]\nrw=read\nsize=1m\n[a]\nrw=write\nsize=12k\n",
    "last value wins": "[a]\nrw=write\nsize=1m\nsize=12k\n",
    "name overrides the section": "[other]\nname=a\nrw=write\nsize=12k\n",
    "option without a value": "[a]\nrw=write\nsize=12k\nthread\n",
}


class Syntax(Case):
    def assert_same_job(self, report):
        (job,) = report["jobs"]
        self.assertEqual((job["jobname"], job["write"]["io_bytes"], job["write"]["total_ios"]),
                         ("a", 12 * KIB, 3))

    @cases(SAME_JOB)
    def test_form(self, _, text):
        (self.folder / "job.fio").write_bytes(text.encode())
        self.assert_same_job(self.report("job.fio"))

    def test_stdin(self):
        self.assert_same_job(self.report("-", stdin=SAME_JOB["plain"]))

    def test_include_is_relative_to_the_including_file(self):
        self.write("jobs/job.fio", "[a]\ninclude parts/outer.inc\n")
        self.write("jobs/parts/outer.inc", "rw=write\ninclude inner.inc\n")
        self.write("jobs/parts/inner.inc", "size=12k\n")
        self.assert_same_job(self.report("jobs/job.fio"))

    def test_environment(self):
        self.write("job.fio", "[a]\nrw=${HOW}\nsize=${TENS}${UNITS}k\n")
        self.assert_same_job(self.report("job.fio", env=dict(HOW="write", TENS="1", UNITS="2")))

    @brio_only
    def test_deprecated_name_is_quiet(self):
        self.write("job.fio", SAME_JOB["plain"] + "verifysort=1\n")
        self.assert_same_job(self.report("job.fio"))

    def test_deprecated_name_parses(self):
        self.write("job.fio", SAME_JOB["plain"] + "verifysort=1\n")
        self.assertEqual(self.attempt("job.fio").status, 0)
        self.assertEqual(len(self.read()), 12 * KIB)

    @cases({
        "$pagesize": os.sysconf("SC_PAGESIZE"),
        "$ncpus": os.sysconf("SC_NPROCESSORS_CONF"),
        "$mb_memory": os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGESIZE") >> 20,
        "10*3*$ncpus": 30 * os.sysconf("SC_NPROCESSORS_CONF"),
    })
    def test_keyword(self, text, value):
        self.write("job.fio", f"[a]\nioengine=null\nsize=1g\nnumber_ios=1\nbs={text}\n")
        self.assertEqual(self.report("job.fio")["jobs"][0]["read"]["io_bytes"], value)

    @brio_only
    def test_a_rank_in_a_path_is_no_arithmetic(self):
        self.job("filename=$ranks/$ranks rw=write size=($rank+2)*4k")
        self.assertEqual(self.sizes(), {"1/1": 8 * KIB})


class Sections(Case):
    @cases(["two words", "sub/path", "naïve"])
    def test_name_is_the_default_file_name(self, name):
        (self.folder / "sub").mkdir()
        (self.folder / "job.fio").write_bytes(f"[{name}]\nrw=write\nsize=4k\n".encode())
        self.assertEqual(self.report("job.fio")["jobs"][0]["jobname"], name)
        self.assertEqual(len(self.read(f"{name}.0.0")), 4 * KIB)

    @cases({"": "title.0.0", "filename_format=$jobname.dat": "title.dat"})
    def test_files_are_named_after_the_title(self, line, name):
        self.write("job.fio", f"[title]\nname=other\nrw=write\nsize=4k\n{line}\n")
        self.assertEqual(self.report("job.fio")["jobs"][0]["jobname"], "other")
        self.assertEqual(set(self.sizes()), {"job.fio", name})

    def test_global_reaches_only_the_jobs_below_it(self):
        self.write("job.fio", """
            [global]
            ioengine=null
            size=8k
            [one]
            [global]
            bs=1k
            [two]
        """)
        jobs = self.report("job.fio")["jobs"]
        self.assertEqual([job["read"]["total_ios"] for job in jobs], [2, 8])

    def test_each_file_is_a_group_with_its_own_globals(self):
        self.write("one.fio", "[global]\nbs=1k\n[one]\nioengine=null\nsize=8k\n")
        self.write("two.fio", "[two]\nioengine=null\nsize=8k\n")
        jobs = self.report("one.fio two.fio")["jobs"]
        self.assertEqual([(job["groupid"], job["read"]["total_ios"]) for job in jobs],
                         [(0, 8), (1, 2)])


@brio_only
class ManyGlobals(Case):
    """Past 64 globals, those that have been overridden are no longer handed to each job."""

    PADDING = "loops=1\n" * 64
    LINES = ["bs=1k", "bs=,2k", "bs=3k,", "bs=,,5k", "bs=:6k", "bs=7k-", "bsrange=1k-2k",
             "bsrange=/2k-8k", "bsrange=4k-16k,", "bssplit=3k/50:6k/50", "bssplit=,5k/50:10k/50",
             "rw=randrw", "rw=write", "rw=randread", "iodepth=2", "iodepth=4", "direct=0",
             "buffered=1", "kb_base=1000", "kb_base=1024", "rwmixread=30", "rwmixwrite=30"]

    def settings_of_last_job(self, line):
        text = self.succeed(f"--dry-run {line}").stdout.rpartition("\njob ")[2]
        return re.findall(r"(?m)^  (\S+) +# ", text)

    @cases([1, 2, 3])
    def test_a_job_is_the_same_as_when_it_is_read_alone(self, seed):
        draw = random.Random(seed)
        self.write("job.fio", "[global]\nioengine=null\nsize=64k\n" + "".join(
            f"[global]\n{self.PADDING}{draw.choice(self.LINES)}\n[job{i}]\n" for i in range(25)))

        def banners(line):
            return re.findall(r"(?m)^job\d+: \(g=0\).*", self.succeed(line).stdout)

        together = banners("job.fio")
        self.assertEqual(together, [banners(f"--section=job{i} job.fio")[0] for i in range(25)])
        self.assertGreater(len({banner.partition(":")[2] for banner in together}), 5)

    def test_what_still_counts_is_kept(self):
        self.write("job.fio", f"""[global]
            size=64k\nfilename=one\nbs=1k\nbs=2k\nbs=,4k\nbs=,8k
            ioengine=io_uring\nfixedbufs\nioengine=sync\nioengine=psync\nioengine=sync
            {self.PADDING}[first]\n[global]\nfilename=two\n[last]""")
        self.assertEqual(
            self.settings_of_last_job("--size=1m job.fio")[:11],
            ["size=1m", "size=64k", "filename=one", "bs=2k", "bs=,8k", "ioengine=io_uring",
             "fixedbufs", "ioengine=psync", "ioengine=sync", "loops=1", "filename=two"])

    def test_flags_outlast_a_file(self):
        self.write("one.fio", f"[global]\nbs=1k\n{self.PADDING}[one]\n")
        self.write("two.fio", "[two]\n")
        jobs = self.report("--size=4k --size=16k --ioengine=null --bs=2k one.fio two.fio")["jobs"]
        self.assertEqual([job["read"]["total_ios"] for job in jobs], [16, 8])

    def test_an_overridden_value_must_still_be_sound(self):
        self.write("job.fio", "[global]\nioengine=io_uring\nsize=4k\ncmdprio=junk\ncmdprio=1\n"
                   f"{self.PADDING}[a]\n[b]\n")
        self.refuse("--parse-only job.fio", "job.fio:4")


@brio_only
class AmbiguousPaths(Case):
    @cases({"filename=x#1": "Quote the path", "directory=a;b": "Quote the path",
            "filename=~/x": "${HOME}", "include=other.fio": "include PATH"})
    def test_refused(self, line, mention):
        self.write("a.fio", f"[a]\nsize=4k\n{line}\n")
        self.refuse("a.fio", "a.fio:3", mention)

    @cases({'filename="x#1"': "x#1", "filename=x #1": "x", "filename=x; one": "x"})
    def test_clear(self, line, name):
        self.write("a.fio", f"[a]\nsize=4k\n{line}\n")
        self.succeed("a.fio")
        self.assertEqual(set(self.sizes()), {"a.fio", name})
