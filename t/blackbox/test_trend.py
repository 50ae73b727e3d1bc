"""brio trend on histories whose figures and times the tests set."""

import copy
import csv
import json
from pathlib import Path
from xml.etree import ElementTree

from .harness import Case, brio_only, cases, flags, needs

SAMPLES = Path(__file__).parents[1] / "samples" / "result-1"
DAY_MS = 86_400_000
HIGH = [1000, 1010, 990, 1005, 995, 1000]
LOW = [rate * 7 // 10 for rate in HIGH]


@brio_only
@needs("Jansson")
class Trend(Case):
    def setUp(self):
        super().setUp()
        self.model = self.report(flags("ioengine=null size=1g number_ios=1000"))
        self.model["jobs"][0]["jobname"] = "db"

    def night(self, number, rate):
        report = copy.deepcopy(self.model)
        report["timestamp_ms"] = (20_000 + number) * DAY_MS
        report["jobs"][0]["read"].update(iops=rate, bw_bytes=rate * 4096, bw=rate * 4,
                                         runtime=1_000_000 // rate)
        return report

    def save(self, rates, edit=lambda number, report: None):
        """The names and the times of the files run against the times inside them."""
        for number, rate in reversed(list(enumerate(rates))):
            report = self.night(number, rate)
            edit(number, report)
            self.write(f"nights/{99 - number}.json", json.dumps(report))

    def trend(self, line="nights"):
        run = self.attempt(f"trend {line} --output-format=json")
        return run.status, json.loads(run.stdout)["brio"]["trend"]

    def iops_changes(self, trend):
        return [(change["file"], round(change["change"])) for change in trend["changes"]
                if change["figure"] == "read.iops"]

    @cases({
        "unchanged": (HIGH * 2, 0, []),
        "drop": (HIGH + LOW, 2, [("nights/93.json", -30)]),
        "improvement": (LOW + HIGH, 0, [("nights/93.json", 43)]),
        "recovered": (HIGH + LOW + HIGH, 0, [("nights/93.json", -30), ("nights/87.json", 43)]),
        "partly recovered": (HIGH + LOW + [840] * 6, 2,
                             [("nights/93.json", -30), ("nights/87.json", 20)]),
        "two small drops": (HIGH + [930] * 6 + [865] * 6, 2,
                            [("nights/93.json", -7), ("nights/87.json", -7)]),
        "outlier": (HIGH + [300] + HIGH, 0, []),
        "outlier at the end": (HIGH * 2 + [300], 0, []),
    })
    def test_history(self, _, rates, *expected):
        self.save(rates)
        status, trend = self.trend()
        self.assertEqual((status, self.iops_changes(trend)), expected)

    @cases({"iops<-40%": 0, "db:read.bw<-20%": 2, "iops<800": 2, "iops<600": 0, "p50>1s": 0})
    def test_rule(self, rule, expected):
        self.save(HIGH + LOW)
        self.assertEqual(self.trend(f"nights '--fail-if={rule}'")[0], expected)

    def test_a_missed_limit_is_no_regression(self):
        self.save(HIGH + LOW)
        run = self.attempt("trend nights '--fail-if=iops<1g' --markdown=m")
        self.assertEqual(run.status, 2)
        self.assertIn("Limit missed: ", run.stdout)
        self.assertNotIn("egression", run.stdout + self.read("m").decode())

    def test_takes_the_median_of_repetitions(self):
        def repeat(number, report):
            rates = [5000, (HIGH + LOW)[number], 100]
            report["brio"]["repetitions"] = [self.night(number, rate) for rate in rates]
        self.save([1000] * 12, repeat)
        self.assertEqual(self.iops_changes(self.trend()[1]), [("nights/93.json", -30)])

    def test_a_job_that_is_gone_is_not_judged(self):
        self.save(HIGH + LOW + HIGH, lambda number, report: report["jobs"][0].update(
            jobname="db" if number < 12 else "log"))
        status, trend = self.trend()
        self.assertEqual((status, {change["job"] for change in trend["changes"]}), (0, {"db"}))
        self.assertIn("db read.iops", " ".join(trend["notes"]))

    def test_names_what_it_leaves_out(self):
        def spoil(number, report):
            report["jobs"][0]["error"] = 5 if number >= 8 else 0
            report["brio"]["signal"] = 2 if number in (6, 7) else 0
        self.save(HIGH + LOW, spoil)
        self.write("nights/cut.json", '{"fio version": ')
        self.write("nights/verdict.json", (SAMPLES / "comparison.json").read_text())
        for _ in range(2):
            self.succeed("trend nights --output-format=json --output=nights/trend.json")
        status, trend = self.trend("nights nights/99.json")
        self.assertEqual((status, len(trend["results"])), (0, 6))
        for words in ["93.json is left out: the run was interrupted", "91.json is left out: job db",
                      "cut.json is left out", "verdict.json is left out: it holds a comparison",
                      "trend.json is left out: it holds a trend"]:
            self.assertIn(words, " ".join(trend["notes"]))

    @cases([":", ": ", " : "])
    def test_heat_maps_are_not_parsed(self, colon):
        for number, rate in enumerate(HIGH):
            report = self.night(number, rate)
            report["jobs"][0]["jobname"] = "heat_maps"
            report["brio"]["heat_maps"] = [float("nan")]  # which the parser refuses
            self.write(f"nights/{number}.json", json.dumps(report, separators=(",", colon)))
        self.assertEqual(len(self.trend()[1]["results"]), len(HIGH))

    def test_too_few_results(self):
        self.save(HIGH[:4])
        status, trend = self.trend()
        self.assertEqual(status, 3)
        self.assertIn("takes 6 results, and there are 4", trend["headline"])
        self.assertEqual(self.trend("nights --on-inconclusive=pass")[0], 0)

    @cases({name: None for name in ["fio-3.33", "fio-3.41", "hosts", "sweep"]})
    def test_reads_each_kind_of_result(self, name, _):
        text = (SAMPLES / f"{name}.json").read_text()
        for number in range(6):
            self.write(f"nights/{number}.json", text)
        status, trend = self.trend()
        self.assertEqual((status, len(trend["results"]), trend["changes"]), (0, 6, []))

    def test_reports(self):
        def upgrade(number, report):
            report["brio"]["environment"]["kernel"] = "6.8<b>" if number >= 6 else "6.1"
            report["brio"]["environment"]["memory_bytes"] = (8 << 30 + (number >= 3)) - number
            report["jobs"][0]["job options"]["iodepth"] = "4" if number >= 9 else "1"
        self.save(HIGH + LOW, upgrade)
        run = self.attempt("trend nights --html=t.html --markdown=t.md --junit=t.xml --title=Rack7")
        html = (self.folder / "t.html").read_text()
        self.assertIn("<h1>Rack7</h1>", html)
        for text in [run.stdout, html, (self.folder / "t.md").read_text().replace("\\", "")]:
            for words in ["since nights/93.json", "kernel: 6.1 to 6.8", "iodepth: 1 to 4",
                          "memory: 8 GiB to 16 GiB"]:
                self.assertIn(words, text)
        self.assertEqual(run.stdout.count("memory:"), 1)
        self.assertRegex(run.stdout, "[▇█]{6}[▁▂]{6}")
        self.assertRegex(html, r'class="mark"[^>]*><title>[-\d]+, kernel: 6.1 to 6.8&lt;b')
        failed = ElementTree.parse(self.folder / "t.xml").findall(".//testcase[failure]")
        self.assertEqual([test.get("name") for test in failed], ["read.iops<-10%", "read.bw<-10%"])
        row = next(csv.DictReader(
            self.attempt("trend nights --output-format=csv").stdout.splitlines()))
        self.assertEqual((row["file"], round(float(row["change_percent"])), row["verdict"]),
                         ("nights/93.json", -30, "regression"))

    @cases({"": "directory", "missing": "missing", "nights --pairs=3": "brio trend",
            "nights '--fail-if=write.iops<-5%'": "no job has that metric",
            "nights --html=nights/99.json": "overwritten"})
    def test_refusal(self, line, words):
        self.save(HIGH)
        self.refuse(f"trend {line}", words)
