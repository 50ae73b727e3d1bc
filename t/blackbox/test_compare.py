"""brio compare on jobs, and the limits of an ordinary run."""

import json
import re
import xml.etree.ElementTree as xml
from signal import SIGINT

from .harness import KIB, Case, brio_only, cases, flags

# A rate makes the figures steady on any machine.
PACED = "ioengine=null size=1g time_based runtime=200ms rate_iops=200"
NULL = "ioengine=null size=1g number_ios=100"
SLOWER = "--b rate_iops=50 --pairs=6"


def changes(report):
    return {(c["job"], c["direction"], c["metric"]): c
            for c in report["brio"]["comparison"]["changes"]}


@brio_only
class Verdicts(Case):
    @cases({"--b rate_iops=50 --pairs=6": 2, "--a rate_iops=50 --pairs=6": 0,
            "--b rate_iops=50 --pairs=4": 3,
            "--b rate_iops=50 --pairs=4 --on-inconclusive=pass": 0,
            "--a rate_iops=50 --pairs=4 --on-inconclusive=fail": 2,
            "--b rate_iops=50 --pairs=1 --trust-single-runs": 2,
            "--b rate_iops=50 --pairs=6 '--fail-if=read.iops<-90%'": 0,
            "--a rate_iops=50 --pairs=6 '--fail-if=a:iops>+20%'": 2,
            "--a rate_iops=50 --pairs=1 '--fail-if=iops<10k'": 2,
            "--a bs=4k --b bs=1m --b rate_iops=50 --pairs=6": 0})
    def test_status(self, line, status):
        run = self.attempt(f"compare {line} " + flags(PACED))
        self.assertEqual((run.status, run.stderr), (status, ""))

    def test_table(self):
        run = self.attempt(f"compare {SLOWER} " + flags(PACED))
        self.assertRegex(run.stdout, r"read.iops .* -\d\d\.\d% +-\S+ to -\S+ +\S+% +<-10% +regr")
        self.assertRegex(run.stdout, r"(?m)read.lat .*%$", "latency is shown, and not judged")
        self.assertIn("rate_iops (200 against 50)", run.stdout)

    def test_two_files_with_their_own_names(self):
        for name, rate in ("old", 200), ("new", 50):
            self.write(f"{name}.fio", f"[{name}]\nrate_iops={rate}\n")
        run = self.attempt("compare old.fio new.fio --pairs=6 --ioengine=null --size=1g"
                           " --runtime=200ms --output-format=json")
        self.assertEqual(run.status, 2)
        self.assertBetween(changes(run.json)["new", "read", "iops"]["change_percent"], -85, -60)

    def test_pairs_are_interleaved_in_random_order(self):
        self.attempt("compare --pairs=40 --a 'exec_prerun=echo a >>order'"
                     " --b 'exec_prerun=echo b >>order' " + flags(NULL))
        order = "".join(self.read("order").decode().split())
        self.assertEqual((len(order), {order[i:i + 2] for i in range(0, 80, 2)}),
                         (80, {"ab", "ba"}))

    def test_an_injected_delay_is_a_regression_in_latency(self):
        self.make_data(16 * KIB, "fast")
        self.make_data(16 * KIB, "slow")
        self.faultfs("read,file=slow,delay_ms=50")
        run = self.attempt("compare --pairs=6 --a filename=fast --b filename=slow"
                           " '--fail-if=read.p50>+100%' " + flags("directory=mnt"))
        self.assertEqual(run.status, 2)

    def test_a_failed_run_is_an_error_and_no_verdict(self):
        self.make_data(4 * KIB)
        self.faultfs("read,nth=14,errno=5")
        run = self.attempt("compare --b iodepth=1 --on-inconclusive=pass --output-format=json "
                           + flags("directory=mnt"))
        self.assertEqual((run.status, run.json["brio"]["comparison"]["verdict"]),
                         (1, "inconclusive"))

    @cases({"--b filename=/dev/zero": "new side", "--a filename=/dev/zero": "base"})
    def test_bad_blocks_are_an_error(self, line, side):
        run = self.attempt(f"compare {line} --pairs=2 --on-inconclusive=pass --junit=j.xml "
                           + flags("filename=f size=16k rw=write verify=crc32c"
                                   " continue_on_error=verify verify_state_save=0"))
        self.assertEqual(run.status, 1)
        self.assertIn(f"{side}, job a had 4 blocks that failed verify", run.stderr)
        self.assertIsNotNone(xml.fromstring(self.read("j.xml")).find(".//*[@name='verdict']/error"))

    def test_tolerated_io_errors_are_an_error(self):
        self.make_data(16 * KIB)
        self.faultfs("read,errno=5")
        run = self.attempt("'--fail-if=iops<1' --on-inconclusive=pass --markdown=r.md "
                           + flags("directory=mnt continue_on_error=read"))
        self.assertEqual(run.status, 1)
        self.assertRegex(run.stderr, r"job a had \d+ I/O errors")
        self.assertIn("Storage benchmark: error", self.read("r.md").decode())

    def test_interruption_keeps_whole_pairs(self):
        run = self.start("compare --b bs=8k --pairs=500 --output=c.json --output-format=json "
                         + flags(PACED), terminal=True)
        run.read_until(r"run 6 of 1000")
        run.send(SIGINT)
        self.assertEqual(run.finish().status, 128)
        comparison = json.loads(self.read("c.json"))["brio"]["comparison"]
        self.assertEqual(comparison["verdict"], "inconclusive")
        self.assertRegex(comparison["method"], r"^([2-9]|\d\d) interleaved pairs")


@brio_only
class Limits(Case):
    @cases({"read.iops<10k": 2, "read.iops<10": 0, "iops>10": 2, "a.read.bw<1GiB/s": 2,
            "a:bw < 1k": 0, "read.p99.9>10s": 3, "READ.P50<10s": 2, "lat>10 s": 0,
            "lat<9000000µs": 2})
    def test_status(self, rule, status):
        run = self.attempt(f"'--fail-if={rule}' " + flags(PACED))
        self.assertEqual((run.status, run.stderr), (status, ""))
        self.assertIn("Run status group", run.stdout)

    def test_named_job(self):
        jobs = flags(PACED) + " --name=v1.2 --ioengine=null --size=1g --runtime=1 --rate_iops=5"
        self.succeed(f"'--fail-if=a:iops<20' {jobs}")
        self.assertEqual(self.attempt(f"'--fail-if=v1.2:iops<20' {jobs}").status, 2)

    def test_rules_for_one_job_and_for_all_keep_their_order(self):
        rules = "b:iops<1", "iops<2", "a:iops<3", "b:iops<4", "iops<5"
        self.succeed(" ".join(f"'--fail-if={rule}'" for rule in rules)
                     + " --junit=j.xml --ioengine=null --size=4m --name=a --name=b")
        self.assertEqual(re.findall(r'classname="(.)" name="read.iops&lt;(.)"',
                                    self.read("j.xml").decode()),
                         [("a", n) for n in "235"] + [("b", n) for n in "1245"])

    @cases({"a": False, "z": True})
    def test_an_idle_job_matters_if_a_rule_names_it(self, job, is_noted):
        run = self.attempt(f"'--fail-if=a:iops<1' '--fail-if={job}:bw<1' --exitall --ioengine=null"
                           " --size=4m --name=a --name=z --startdelay=1h")
        self.assertEqual("Job z did no I/O" in run.stdout, is_noted)

    def test_a_job_that_did_no_io_is_no_pass(self):
        run = self.attempt("'--fail-if=iops<1' --exitall --ioengine=null --size=4m --name=a"
                           " --name=z --startdelay=1h")
        self.assertEqual((run.status, "Job z did no I/O" in run.stdout), (3, True))

    def test_a_group_bears_the_name_of_its_first_job(self):
        self.refuse("'--fail-if=c:iops<1' --group_reporting --size=4k --name=a --name=c", "first")

    @cases(["--minimal", "--output-format=csv", "--output=x"])
    def test_the_verdict_is_never_hidden(self, flag):
        run = self.attempt(f"{flag} '--fail-if=iops>1' " + flags(NULL))
        self.assertRegex(run.stderr, "^brio: Limit missed .* iops>1")

    def test_flushes(self):
        self.faultfs("fsync,delay_ms=50")
        job = flags("directory=mnt rw=write size=16k fsync=1")
        self.assertEqual(self.attempt(f"'--fail-if=sync.p50>40ms' {job}").status, 2)

    @cases({"p50>100ms": 2, "lat>100ms": 2, "write.p50>100ms": 0, "iops<1": 0,
            "p99>100ms": 3, "p99>1h": 0, "sync.p99>1h": 3})
    def test_a_latency_rule_with_no_direction_judges_the_syncs(self, rule, status):
        self.faultfs("fsync,delay_ms=150")
        job = flags("directory=mnt rw=write size=512k fsync=40")
        self.assertEqual(self.attempt(f"'--fail-if={rule}' {job}").status, status)

    @cases({99: 3, 100: 0})
    def test_a_percentile_needs_its_samples(self, ios, status):
        run = self.attempt("'--fail-if=p99>1h' " + flags(f"ioengine=null size=1g number_ios={ios}"))
        self.assertEqual(run.status, status)
        self.assertEqual("99 samples in some run and p99 takes 100" in run.stdout, bool(status))
        self.assertEqual("Limits, on" in run.stdout, not status)

    def test_two_failed_jobs_are_not_a_regression(self):
        self.make_data(4 * KIB, "f")
        self.faultfs("read,errno=5")
        job = flags("directory=mnt filename=f numjobs=2")
        self.assertEqual(self.attempt(job).status, 2)
        self.assertEqual(self.attempt(f"'--fail-if=iops<1' {job}").status, 1)

    @cases({"read.iops": "< or >", "read.iops<-10%": "needs a base", "read.speed<1": "iops, bw",
            "write.iops<1": "no job measures", "b:iops<1": "no job named b", "iops<": "follow",
            "p99>2": "unit", "p101>1s": "percentile", "iops<-10": "%", "iops<10%": "<-10%",
            "raed.iops<1": "raed", "iops<=5": "follow", "iops<0": "more than 0"})
    def test_refused_before_any_io(self, rule, mention):
        self.refuse(f"'--fail-if={rule}' " + flags("size=64k"), rule, mention)


@brio_only
class Documents(Case):
    NAME = "<b>&\"x\"|*y*_[z](u)@all\x01"

    def compare(self, more=""):
        self.attempt(f"compare {SLOWER} {more} --junit=r.xml --markdown=r.md '--name={self.NAME}'"
                     " --ioengine=null --size=1g --runtime=200ms --rate_iops=200")
        return xml.fromstring(self.read("r.xml")).find("testsuite"), self.read("r.md").decode()

    def test_junit(self):
        suite, _ = self.compare("'--fail-if=iops<-10%' '--fail-if=p50>10s'")
        self.assertEqual((suite.get("tests"), suite.get("failures")), ("2", "1"))
        self.assertEqual([(case.get("classname"), case.get("name"), case.find("failure") is None)
                          for case in suite.iter("testcase")],
                         [(self.NAME[:-1] + "\ufffd", "read.iops<-10%", False),
                          (self.NAME[:-1] + "\ufffd", "read.p50>10s", True)])

    @cases({"": ("2", "0"), "--on-inconclusive=fail": ("0", "2")})
    def test_junit_when_inconclusive(self, flag, *counts):
        suite, _ = self.compare(f"--pairs=2 {flag}")
        self.assertEqual((suite.get("skipped"), suite.get("failures")), counts)

    def test_junit_is_red_whenever_brio_fails(self):
        run = self.attempt("--fail-on-finding --junit=r.xml " + flags("size=1m iodepth=4"))
        suite = xml.fromstring(self.read("r.xml")).find("testsuite")
        self.assertEqual((run.status, suite.get("errors")), (1, "1"))

    @cases(["--numjobs=3", "--name=a --stonewall", "'--fail-if=iops<1' '--fail-if=a:iops<1'",
            "--name=b --name=b --sweep=bs=4k,8k"])
    def test_junit_names_are_distinct(self, line):
        self.succeed(f"--junit=r.xml --ioengine=null --size=64k --name=a {line}")
        names = [(case.get("classname"), case.get("name"))
                 for case in xml.fromstring(self.read("r.xml")).iter("testcase")]
        self.assertGreater(len(names), 1)
        self.assertEqual(len(set(names)), len(names))

    @cases(["", "--repeat=2", "--sweep=bs=4k,8k", "compare --pairs=2 --b bs=8k"])
    def test_warnings_are_in_the_documents(self, line):
        self.attempt(f"{line} --markdown=r.md --html=r.html " + flags(f"{NULL} time_based"))
        self.assertEqual(self.read("r.md").count(b"has no effect without runtime"), 1)
        self.assertIn(b"has no effect without runtime", self.read("r.html"))

    def test_markdown(self):
        _, text = self.compare()
        rows = [line for line in text.splitlines() if line.startswith("|")]
        self.assertEqual({row.replace(r"\|", "").count("|") for row in rows}, {10})
        self.assertEqual(len(rows), 5)
        self.assertIn("**regression**", rows[2])
        for live in "<b>", "*y*", "[z]", "@all":
            self.assertNotIn(live, text)

    @cases({"--html=a.fio": "job file", "--junit=a.0.0": "file of job a",
            "--html=x --markdown=./x": "two outputs", "--output=x --junit=no/x": "no/x",
            "--markdown=.": "directory"})
    def test_an_output_destroys_nothing(self, line, mention):
        self.write("a.fio", "[a]\nsize=4k\n")
        self.refuse(f"a.fio {line}", mention)


@brio_only
class OptionsWithoutEffect(Case):
    @cases({"compare --a rwmixread=10 --b rwmixread=90": "rwmixread",
            "compare --b iodepth=8 --b fsync=1": "synchronous|only reads",
            "compare --a bs=4k,8k --b bs=4k,16k": "direction",
            "compare --b offset_increment=4k": "without numjobs",
            "--sweep=buffer_compress_percentage=10,90": "only reads, unless unlink",
            "compare --b softrandommap=1": "needs no map",
            "compare --b thinktime_blocks=4": "without thinktime",
            "compare --b norandommap=1 --sweep=bs=4k,8k": "sequential",
            "--sweep=iodepth=1..4": "iodepth=1 and iodepth=2",
            "--sweep=rw=rw,read --sweep=rwmixread=10,90": "rw=read rwmixread=10 and"})
    def test_refused(self, line, pattern):
        run = self.refuse(f"{line} " + flags("size=64k"), "differ only in")
        self.assertRegex(run.stderr, pattern)

    def test_two_files(self):
        self.write("old.fio", "[old]\nsize=64k\n")
        self.write("new.fio", "[global]\nrate_process=poisson\n[new]\nsize=64k\n")
        self.refuse("compare old.fio new.fio", "rate_process", "without rate")

    @cases(["compare --a rwmixread=10 --b rwmixread=10", "compare --b iodepth=1",
            "compare --a bs=4k --b bs=4096", "compare --b rwmixread=90 --b bs=8k",
            "compare --rw=rw --a rwmixread=10 --b rwmixread=90",
            "--sweep=buffer_compress_percentage=10,90 --unlink=1",
            "--sweep=dedupe_percentage=10,90 --rw=write",
            "--sweep=offset_increment=0,64k --numjobs=2",
            "compare --b ioengine=null --sweep=iodepth=1,2",
            "--sweep=iodepth=1,2 --name=queued --ioengine=null --size=64k",
            "--sweep=iodepth=1,2 --io_submit_mode=offload", "--sweep=randseed=1,2"])
    def test_allowed(self, line):
        self.succeed(f"{line} --dry-run " + flags("size=64k"))


@brio_only
class CommandLine(Case):
    def test_a_job_file_named_like_a_subcommand(self):
        self.write("compare", "[a]\nioengine=null\nsize=4k\n")
        self.assertEqual(self.report("./compare")["jobs"][0]["jobname"], "a")
        self.assertEqual(self.report("-- compare")["jobs"][0]["jobname"], "a")

    @cases({"compare": "two job files", "compare a.fio": "--a and --b",
            "compare a.fio a.fio a.fio": "two sides", "compare a.fio r.json": "--repeat",
            "compare a.fio --b bs=x": "--b", "compare a.fio --b szie=1": "size",
            "compare a.fio a.fio --repeat=2": "--repeat", "a.fio --a bs=4k": "--a",
            "compare a.fio a.fio --minimal": "--minimal",
            "compare a.fio --a bs=4k --sweep=bs=1k": "both",
            "compare r.json r.json --bs=4k": "job options", "report": "saved result",
            "report r.json --pairs=3": "--pairs", "compare r.json nowhere": "nowhere",
            "compare a.fio --a rw=read --b rw=write": "direction",
            "a.fio --on-inconclusive=pass": "--fail-if"})
    def test_refused(self, line, mention):
        self.write("r.json", "")
        self.write("a.fio", "[a]\nsize=4k\n")
        self.assertEqual(self.refuse(line, mention).status, 1)
