"""What brio's own tables show, live and from saved results."""

import csv
import json

from .harness import Case, brio_only, cases, flags, needs

DOCUMENTS = "--markdown=r.md --html=r.html"
RATE = r"[\d.]+ (?:[KMGT]i)?B/s"


@brio_only
@needs("Jansson")
class Tables(Case):
    def row(self, line):
        (row,) = csv.DictReader(self.succeed(f"--output-format=csv {line}").stdout.splitlines())
        return row

    def saved(self, report):
        self.write("r.json", json.dumps(report))
        return "r.json"

    @cases({"filestat": False, "filecreate": False, "dircreate": False, "ftruncate": False,
            "psync": True})
    def test_only_a_job_that_moves_data_has_a_bandwidth(self, engine, has_bandwidth):
        job = f"--ioengine={engine} " + flags("rw=write nrfiles=4 filesize=4k unlink=1")
        self.assertEqual(bool(self.row(job)["bw_bytes"]), has_bandwidth)
        report = self.report(job)
        self.assertGreater(report["jobs"][0]["write"]["bw_bytes"], 0, "as in fio")
        for writer in "this release", "the last release", "fio":
            text = self.succeed(f"report {self.saved(report)} {DOCUMENTS}").stdout
            for document in text, self.read("r.md").decode(), self.read("r.html").decode():
                (self.assertRegex if has_bandwidth else self.assertNotRegex)(document, RATE, writer)
            if writer == "this release":
                report["brio"]["entries"][0].pop("moves_no_data", None)
            else:
                report.pop("brio", None)

    def test_a_bandwidth_rule_passes_over_metadata_jobs(self):
        stat = flags("ioengine=filestat nrfiles=4 filesize=4k")
        self.refuse(f"'--fail-if=bw<1' {stat}", "no job measures")
        self.succeed(f"'--fail-if=bw<1' {stat} --name=b --ioengine=null --size=64k")

    @cases({1: "", 99: "p50 p90", 100: "p50 p90 p99", 1000: "p50 p90 p99 p99.9"})
    def test_a_percentile_is_shown_only_with_its_samples(self, ios, shown):
        job = flags(f"ioengine=null size=1g number_ios={ios}")
        row = self.row(job)
        self.assertEqual([p for p in ("p50", "p90", "p99", "p99.9") if row[f"{p}_ns"]],
                         shown.split())
        self.assertIn("99.990000", self.report(job)["jobs"][0]["read"]["clat_ns"]["percentile"])

    @cases([1e10, 1e12])
    def test_a_mean_latency_outlasts_64_bits(self, ios):
        report = self.report(flags("ioengine=null size=64k numjobs=2"))
        del report["brio"]
        for job, mean in zip(report["jobs"], (1e9, 3e9)):
            latency = {"min": mean, "max": mean, "mean": mean, "stddev": 0, "N": ios}
            job["read"].update(total_ios=ios, clat_ns=latency, lat_ns=latency)
        row = self.succeed(f"report {self.saved(report)} --output-format=csv").stdout
        self.assertIn(",2000000000.00,", row)
