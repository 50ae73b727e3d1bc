"""What brio's own tables show, live and from saved results."""

import csv
import fcntl
import json
import os
import struct
import termios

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


@brio_only
@needs("Jansson")
class MaximaAndTotals(Case):
    MIX = "ioengine=null size=1g number_ios=2000 rw=randrw"

    def rows(self, line):
        return list(csv.DictReader(self.succeed(f"--output-format=csv {line}").stdout.splitlines()))

    def save(self, line):
        report = self.report(line)
        self.write("r.json", json.dumps(report))
        return report

    @cases({"write": "write", "fsync": "sync"})
    def test_one_stall_breaks_a_rule_on_the_maximum(self, request, direction):
        self.faultfs(f"{request},nth=5,delay_ms=300")
        run = self.attempt(f"--output-format=json '--fail-if={direction}.max>299ms' --repeat=3 "
                           + flags("directory=mnt rw=write size=64k fsync=1 fallocate=none"))
        (change,) = run.json["brio"]["comparison"]["changes"]
        self.assertEqual((run.status, change["metric"]), (2, "max"))
        self.assertEqual(change["new"]["values"],
                         [r["jobs"][0][direction]["lat_ns"]["max"]
                          for r in run.json["brio"]["repetitions"]])

    @cases(["", "ioengine=io_uring iodepth=4", "rate_iops=2000"])
    def test_the_maximum_is_that_of_the_slowest_operation(self, options):
        report = self.save(flags(f"rw=write size=256k {options}"))
        slowest = report["brio"].get("slowest")[0]["latency_ns"]
        self.assertEqual(slowest, report["jobs"][0]["write"]["lat_ns"]["max"])
        for _writer in "brio", "fio":
            self.assertEqual(float(self.rows("report r.json")[0]["max_ns"]), slowest)
            self.succeed(f"report r.json '--fail-if=max>{slowest}ns'")
            self.assertEqual(
                self.attempt(f"report r.json '--fail-if=max>{slowest - 1}ns'").status, 2)
            report.pop("brio", None)
            self.write("r.json", json.dumps(report))

    @cases({1.4: 0, 1.6: 2})
    def test_a_change_of_the_maximum(self, factor, status):
        report = self.save(flags(self.MIX))
        latency = report["jobs"][0]["write"]["lat_ns"]
        latency["max"] = int(latency["max"] * factor)
        self.write("new.json", json.dumps(report))
        run = self.attempt("compare r.json new.json --trust-single-runs '--fail-if=max>+50%'")
        self.assertEqual(run.status, status, run.stdout)

    def test_a_mix_has_a_total(self):
        jobs = self.save(flags(f"{self.MIX} numjobs=2"))["jobs"]
        parts = [job[direction] for job in jobs for direction in ("read", "write")]
        rows = self.rows("report r.json")
        self.assertEqual([row["direction"] for row in rows], ["read", "write"])
        self.assertEqual(list(rows[0])[12:14], ["complete", "max_ns"])
        for key, expected in {
            "total_iops": sum(part["iops"] for part in parts),
            "total_bw_bytes": sum(part["bw_bytes"] for part in parts),
            "total_max_ns": max(part["lat_ns"]["max"] for part in parts),
            "total_lat_mean_ns": sum(p["lat_ns"]["mean"] * p["total_ios"] for p in parts) / 4000,
        }.items():
            self.assertAlmostEqual(float(rows[0][key]) / expected, 1, 3, key)
        text = self.succeed(f"report r.json {DOCUMENTS}").stdout
        self.assertRegex(text, r"p99.9 +max\na +read .*\na +write .*\na +total ")
        self.assertIn("| a | total |", self.read("r.md").decode())
        self.assertIn(">total<", self.read("r.html").decode())

    @cases(["rw=write fsync=1", "rw=randrw unified_rw_reporting=both"])
    def test_no_total_that_repeats_a_row(self, options):
        self.save(flags(f"size=256k {options}"))
        self.assertNotIn("total", self.succeed("report r.json").stdout)

    def test_rates_that_take_turns_do_not_add_up(self):
        (job,) = self.save(flags("rw=write size=400k verify=crc32c"))["jobs"]
        seconds = 100 / job["read"]["iops"] + 100 / job["write"]["iops"]
        self.assertAlmostEqual(float(self.rows("report r.json")[0]["total_iops"]) * seconds, 200, 0)

    def test_a_narrow_terminal_keeps_the_maximum(self):
        self.save("--repeat=2 " + flags(self.MIX))
        reader, writer = os.openpty()
        self.addCleanup(os.close, reader)
        self.addCleanup(os.close, writer)
        fcntl.ioctl(writer, termios.TIOCSWINSZ, struct.pack("4H", 24, 80, 0, 0))
        self.succeed(f"report r.json --output={os.ttyname(writer)}")
        text = ""
        while "total" not in text:
            text += os.read(reader, 65536).decode()
        (titles,) = [line for line in text.splitlines() if line.startswith("job")]
        self.assertRegex(titles, r"p99 .*max$")
        self.assertLessEqual(len(titles), 80)
