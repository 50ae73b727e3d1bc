"""brio compare and brio report on saved results, whose figures the tests set."""

import copy
import json
from pathlib import Path

from .harness import Case, brio_only, cases, flags, needs

SAMPLES = Path(__file__).parents[1] / "samples" / "result-1"
STEADY = [100, 102, 98, 101, 99]


@brio_only
@needs("Jansson")
class Saved(Case):
    def setUp(self):
        super().setUp()
        self.model = self.report(flags("ioengine=null size=1g number_ios=1000"))

    def save(self, folder, rates, edit=lambda report: None):
        for number, rate in enumerate(rates):
            report = copy.deepcopy(self.model)
            report["jobs"][0]["read"].update(iops=rate, bw_bytes=rate * 4096, bw=rate * 4,
                                             runtime=1_000_000 // rate)
            edit(report)
            self.write(f"{folder}/{number}.json", json.dumps(report))

    def compare(self, line=""):
        run = self.attempt(f"compare base new {line}")
        return run.status, run.stdout + run.stderr

    @cases({"same": ([101, 99, 100, 103, 97], 0), "slower": ([80, 82, 79, 81, 78], 2),
            "a little slower": ([95, 96, 94, 95, 93], 0), "faster": ([150, 151, 152], 0),
            "noisy": ([50, 140, 70, 110, 88], 3), "one wild run": ([10, 100, 99, 101, 100] * 2, 0),
            "too few": ([50], 3), "too few to be sure": ([50, 51, 52], 3)})
    def test_verdict(self, _, rates, status):
        self.save("base", STEADY)
        self.save("new", rates)
        self.assertEqual(self.compare()[0], status)

    def test_three_runs_a_side_say_how_many_it_takes(self):
        self.save("base", STEADY[:3])
        self.save("new", [50, 51, 52])
        status, text = self.compare()
        self.assertEqual((status, "save at least 4 on each side" in text), (3, True))
        self.assertEqual(self.compare("--trust-single-runs")[0], 2)
        self.save("base", STEADY[:4])
        self.save("new", [50, 51, 52, 53])
        self.assertEqual(self.compare()[0], 2)

    @cases({"a host's": ({"hosts": 2}, "hosts"),
            "a file system": ({"storage": [{"file_system": "btrfs"}]}, "btrfs")})
    def test_a_fact_on_one_side_is_a_difference(self, _, facts, mention):
        self.save("base", STEADY)
        self.save("new", STEADY, lambda report: report["brio"]["environment"].update(facts))
        for sides in "base new", "new base":
            run = self.attempt(f"compare {sides}")
            self.assertEqual(run.status, 3)
            self.assertRegex(run.stdout, f"environments differ: .*{mention}")

    def test_tolerated_errors_are_an_error(self):
        self.save("base", STEADY, lambda report: report["jobs"][0].update(total_err=2))
        self.save("new", STEADY)
        status, text = self.compare("--on-inconclusive=pass")
        self.assertEqual((status, "on the base, job a had 2 I/O errors" in text), (1, True))

    @cases(["", "unified_rw_reporting=mixed", "numjobs=2", "numjobs=2 group_reporting"])
    def test_a_paced_job_is_judged_from_its_schedule(self, more):
        # Each I/O is quick, but the pauses put most of them over 50 ms behind.
        job = flags(f"ioengine=null size=1g number_ios=100 rate_iops=10000 thinktime=2ms {more}")
        for rule in "p90>50ms", "lat>50ms":
            live = self.attempt(f"'--fail-if={rule}' --output-format=json --output=r.json {job}")
            saved = self.attempt(f"report r.json '--fail-if={rule}'")
            self.assertEqual((live.status, saved.status), (2, 2))
            self.assertIn("from when its rate wanted", saved.stdout)

    def test_both_sides_count_from_the_same_moment(self):
        self.model = self.report(
            flags("ioengine=null size=1g number_ios=100 rate_iops=10000 thinktime=2ms"))
        self.save("new", STEADY)
        self.save("base", STEADY, lambda report: report.pop("brio"))
        self.assertEqual(self.compare("'--fail-if=p90>+10%'")[0], 0)
        self.assertEqual(self.compare("'--fail-if=p90>50ms'")[0], 2)

    def test_single_runs(self):
        self.save("base", [100])
        self.save("new", [80])
        status, text = self.compare()
        self.assertEqual(status, 3)
        self.assertRegex(text, r"(?s)read.iops +100 +80.0 +-20.0%.*Too few runs.*--trust-single")
        self.assertEqual(self.compare("--trust-single-runs")[0], 2)
        self.assertEqual(self.compare("--trust-single-runs '--fail-if=iops<-25%'")[0], 0)

    def test_environments_that_differ(self):
        self.save("base", STEADY)
        self.save("new", STEADY, lambda r: r["brio"]["environment"].update(kernel="0.99"))
        status, text = self.compare()
        self.assertEqual(status, 3)
        self.assertRegex(text, r"environments differ: kernel \(\S+ against 0.99\)")
        self.assertEqual(self.compare("--trust-environments")[0], 0)

    @cases({8100: "", 16384: "memory (8 GiB against 16 GiB), "})
    def test_environments_differ_in_words_and_units(self, mebibytes, memory):
        def machine(size, **disk):
            return lambda report: report["brio"]["environment"].update(
                memory_bytes=size << 20, storage=[disk])
        self.save("base", STEADY, machine(8192, logical_block=512, rotational=0))
        self.save("new", STEADY, machine(mebibytes, logical_block=4096, rotational=1))
        self.assertIn(f"differ: {memory}logical block (512 bytes against 4 KiB), "
                      "rotational (no against yes).", " ".join(self.compare()[1].split()))

    def test_a_job_that_has_gone_is_no_pass(self):
        self.save("new", STEADY)
        self.model = self.report("--ioengine=null --size=4m --name=a --name=second")
        self.save("base", STEADY)
        status, text = self.compare()
        self.assertEqual((status, "Only the base has second read" in text), (3, True))

    @cases({"iops<1": 3, "a:iops<1": 0})
    def test_a_job_that_has_gone_matters_if_a_rule_covers_it(self, rule, status):
        self.save("new", STEADY)
        self.model = self.report("--ioengine=null --size=4m --name=a --name=second")
        self.save("base", STEADY)
        self.assertEqual(self.compare(f"'--fail-if={rule}'")[0], status)

    def test_options_that_differ_are_each_named_once(self):
        def options(shared, own):
            def edit(report):
                report["global options"], report["jobs"][0]["job options"] = shared, own
            return edit

        self.save("base", STEADY, options({"bs": "4k", "rw": "read"}, {"bs": "8k", "thread": ""}))
        self.save("new", STEADY, options({"bs": "4k", "iodepth": "2"}, {"rw": "read"}))
        self.assertIn("The options differ: bs (8k against 4k), thread (set against unset), "
                      "iodepth (unset against 2).", " ".join(self.compare()[1].split()))

    def test_an_interrupted_run_is_an_error(self):
        self.model = self.report("--repeat=2 " + flags("ioengine=null size=4m"))
        self.save("new", [100], lambda report: report["brio"].update(signal=2))
        self.refuse("report new '--fail-if=iops<1'", "interrupted")

    def test_a_folder_of_unlike_runs_is_an_error(self):
        self.save("base", STEADY)
        self.save("new", STEADY)
        self.save("new", [5], lambda report: report["jobs"][0]["job options"].update(bs="1m"))
        self.refuse("compare base new", "new: ", "bs (1m against unset)")

    def test_a_failed_run_is_an_error(self):
        self.save("base", STEADY)
        self.save("new", STEADY, lambda report: report["jobs"][0].update(error=5))
        self.refuse("compare base new", "new/0.json", "failed")

    @cases({"'--fail-if=write.iops<-1%'": "write.iops", "--html=new/1.json": "overwritten"})
    def test_refused(self, line, mention):
        self.save("base", STEADY)
        self.save("new", STEADY)
        self.assertEqual(self.refuse(f"compare base new {line}", mention).status, 1)

    def test_a_link_to_an_input_is_no_place_for_a_report(self):
        self.save("new", STEADY)
        (self.folder / "link").symlink_to("new/0.json")
        self.refuse("report new --html=link", "overwritten")

    def test_repetitions_are_runs(self):
        for side, rate in ("base", 200), ("new", 50):
            self.succeed(f"--repeat=4 --output-format=json --output={side} "
                         + flags(f"ioengine=null size=1g runtime=200ms rate_iops={rate}"))
        status, text = self.compare("'--fail-if=iops<-10%' '--fail-if=p99.37>1s'")
        self.assertEqual((status, "4 saved runs against 4" in text), (2, True))

    def test_a_saved_comparison_shows_the_same(self):
        self.save("base", STEADY)
        self.save("new", [80, 82, 79])
        self.compare("--output-format=json --output=new/c.json")
        self.assertEqual(self.succeed("report new/c.json").stdout, self.compare()[1])

    def test_a_saved_sweep_shows_the_same(self):
        live = self.succeed("--sweep=iodepth=1..8 --repeat=3 --output-format=json --output=s.json"
                            " --markdown=live.md " + flags("ioengine=null size=1m"))
        self.succeed("report s.json --markdown=saved.md")
        self.assertEqual(live.stdout, "")
        self.assertEqual(self.read("saved.md").splitlines()[1:],
                         self.read("live.md").splitlines()[1:])

    def test_limits_on_a_report(self):
        self.save("new", STEADY)
        self.assertEqual([self.attempt(f"report new '--fail-if=iops<{limit}'").status
                          for limit in (99, 101)], [0, 2])


@brio_only
@needs("Jansson")
class Samples(Case):
    @cases({path.name: path for path in sorted(SAMPLES.glob("*.json"))})
    def test_opens(self, _, path):
        self.assertRegex(self.succeed(f"report {path}").stdout, r"(read|mixed).* [KMG]iB/s")

    @cases({path.name: path for path in sorted(SAMPLES.glob("fio*.json"))})
    def test_fio_against_itself(self, _, path):
        run = self.succeed(f"compare {path} {path} --trust-single-runs")
        self.assertRegex(run.stdout, r"\.lat .* \+0.0%")
