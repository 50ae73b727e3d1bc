"""What a sweep or its repetitions conclude: the best point, and runs too noisy to quote."""

import json
import re

from .harness import Case, brio_only, cases, flags, needs
from .harness.hosts import TWO, SshCase

PACED = "ioengine=null size=1g number_ios=20"
NOISY = "noisy-repetitions"


@brio_only
@needs("Jansson")
class BestPoint(Case):
    def saved_sweep(self, *jobs):
        """Each job is its name, with IOPS and the maximum in ms at the sizes 4k, 8k and 16k."""
        report = self.report("--sweep=bs=4k..16k --ioengine=null --size=1g --number_ios=10 "
                             + " ".join(f"--name={name}" for name, _ in jobs))
        report["brio"] = {key: report["brio"][key] for key in ("format_version", "sweep")}
        for index, job in enumerate(report["jobs"]):
            iops, max_ms = jobs[index % len(jobs)][1][index // len(jobs)]
            size = 4096 << index // len(jobs)
            job["read"].update(total_ios=iops, io_bytes=iops * size, runtime=1000, iops=iops,
                               bw_bytes=iops * size)
            job["read"]["lat_ns"]["max"] = max_ms * 10**6
        self.write("r.json", json.dumps(report))

    @cases({"max>50ms": ("16k", 0), "max>5ms": ("8k", 2), "max>2ms": ("4k", 2),
            "max>1us": (None, 2), "p99>1s": (None, 3)})
    def test_most_bandwidth_within_the_rules(self, rule, size, status):
        self.saved_sweep(("a", [(1000, 1), (800, 3), (500, 9)]))
        run = self.attempt(f"report r.json '--fail-if={rule}' --markdown=r.md --html=r.html")
        self.assertEqual(run.status, status, run.stderr)
        for document in run.stdout, self.read("r.md").decode(), self.read("r.html").decode():
            self.assertIn(f"meets the rules is bs={size}," if size else "No point meets", document)

    def test_each_job_has_its_own(self):
        self.saved_sweep(("a", [(1000, 1), (800, 1), (900, 1)]),
                         ("b", [(1000, 1), (100, 1), (900, 9)]))
        text = self.attempt("report r.json '--fail-if=b:max>5ms'").stdout
        self.assertEqual(re.findall(r"For job (.), the best point .* is bs=(\w+)", text),
                         [("a", "8k"), ("b", "4k")])

    def test_live_and_read_back(self):
        self.faultfs("write,file=slow,delay_ms=10")
        line = "--sweep=filename=slow,fast '--fail-if=iops>101' --output=r.json " + flags(
            "directory=mnt rw=write size=80k fallocate=none")
        self.assertEqual(self.attempt(f"--output-format=json {line}").status, 2)
        (best,) = json.loads(self.read("r.json"))["brio"]["sweep"]["best"]
        self.assertEqual(best["point"], {"filename": "slow"})
        self.assertIn("rules is filename=slow", self.succeed("report r.json").stdout)

    def test_none_without_rules(self):
        self.assertNotIn("best", self.report("--sweep=bs=4k,8k " + flags(PACED))["brio"]["sweep"])


@brio_only
class Noise(Case):
    def noisy(self, report):
        return [finding for finding in report["brio"]["findings"] if finding["id"] == NOISY]

    def test_one_slow_run(self):
        self.faultfs("fsync,nth=2,delay_ms=1000")
        run = self.attempt(f"--output-format=json --repeat=3 --fail-on-finding={NOISY} "
                           + flags("directory=mnt rw=write size=16k overwrite=0 fallocate=none "
                                   "create_fsync=0 end_fsync=1"))
        (finding,) = self.noisy(run.json)
        rates = [each["jobs"][0]["write"]["iops"] for each in run.json["brio"]["repetitions"]]
        self.assertEqual((run.status, finding["job"], finding["evidence"]["runs"]), (1, "a", 3))
        self.assertAlmostEqual(finding["evidence"]["iops_min"], min(rates), 2)
        self.assertLess(min(rates), 4.1)

    def test_a_point_of_a_sweep(self):
        self.faultfs("read,file=slow,nth=2,delay_ms=1000")
        run = self.succeed("--repeat=2 --sweep=filename=slow --markdown=r.md --html=r.html "
                           + flags("directory=mnt size=16k"))
        for document in run.stdout, self.read("r.md").decode(), self.read("r.html").decode():
            self.assertIn("2 runs are too noisy", document)
        self.assertIn(f"{NOISY} (a (filename=slow))", run.stdout)

    def test_silent_on_a_paced_job(self):
        self.assertEqual(self.noisy(self.report(
            "--repeat=2 " + flags("ioengine=null size=1g rate_iops=10 number_ios=15"))), [])


class OnHosts(SshCase):
    def test_the_best_point_is_of_the_sum(self):
        run = self.attempt(f"--output-format=json {TWO} --sweep=rate_iops=20,60,5000 "
                           "'--fail-if=iops>150' " + flags(PACED))
        (best,) = run.json["brio"]["sweep"]["best"]
        self.assertEqual((run.status, best["point"]), (2, {"rate_iops": "60"}))
