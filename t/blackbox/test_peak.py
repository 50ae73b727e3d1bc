"""brio peak: the search on real targets. t/unit/peak_search.c tests how near the best it comes."""

import json
import os
import re
import subprocess
from signal import SIGINT, SIGKILL

from .disks import DiskCase
from .harness import MIB, Case, brio_only, cases, needs, settings
from .harness.trace import strace_command

SHORT = "--runtime=20ms"
# So that a search has a few trials, and not a hundred.
NARROW = f"{SHORT} --ioengine=psync --numjobs=1"


def options_in(text):
    return dict(word.split("=", 1) for word in text.split() if "=" in word)


def tried(peak, name, default="1"):
    return {options_in(trial["options"]).get(name, default) for trial in peak["trials"]}


@brio_only
@needs("O_DIRECT")
class Search(Case):
    def setUp(self):
        super().setUp()
        self.data = self.make_data(MIB, "data", is_brios=False)

    def peak(self, line, **how):
        return self.report(f"peak {line}", **how)["brio"]["peak"]

    @needs("io_uring")
    def test_a_fresh_run_of_the_winner_is_reported(self):
        report = self.report(f"peak data {SHORT}")
        peak, (job,) = report["brio"]["peak"], report["jobs"]
        *search, final = peak["trials"]
        self.assertEqual(tried(peak, "ioengine"), {"psync", "libaio", "io_uring"})
        for name in "iodepth", "iodepth_batch", "numjobs", "fixedbufs", "sqthread_poll":
            self.assertGreater(len(tried(peak, name, None)), 1, name)
        self.assertEqual(final["stage"], "final")
        self.assertIn(final["options"], [trial["options"] for trial in search])
        self.assertAlmostEqual(final["iops"] / job["read"]["iops"], 1, delta=0.01)
        self.assertGreaterEqual(job["read"]["runtime"], 20)
        self.assertEqual(options_in(peak["job_file"]), job["job options"])
        self.assertLessEqual({"rw": "randread", "bs": "4096", "direct": "1",
                              **options_in(final["options"])}.items(), job["job options"].items())
        self.assertTrue(self.read("data") == self.data)

    def test_options_that_are_given_stay(self):
        report = self.report(f"peak data {SHORT} --iodepth=3 --numjobs=2 --ioengine=libaio --bs=8k")
        peak, read = report["brio"]["peak"], report["jobs"][0]["read"]
        for name in "iodepth", "numjobs", "ioengine":
            self.assertEqual(tried(peak, name, None), {None})
        self.assertLessEqual(tried(peak, "iodepth_batch"), {"1", "2", "3"})
        self.assertIn("3", tried(peak, "iodepth_batch"))
        self.assertEqual(read["io_bytes"], 8192 * read["total_ios"])

    @needs("io_uring")
    def test_an_engines_option_rules_out_the_others(self):
        peak = self.peak(f"data {SHORT} --fixedbufs --iodepth=1 --numjobs=1")
        self.assertEqual(tried(peak, "ioengine"), {"io_uring"})

    @needs("strace")
    def test_a_cached_file_stays_cached(self):
        report = self.report(f"peak data {NARROW} --direct=0",
                             wrapper=strace_command(self._root / "calls", "fadvise64", None))
        calls = "".join(log.read_text() for log in self._root.glob("calls.*"))
        self.assertIn("POSIX_FADV_RANDOM", calls)
        self.assertNotIn("DONTNEED", calls)
        self.assertNotEqual(report["brio"]["peak"]["limit"], "device")

    @needs("rigs")
    def test_a_refused_engine_is_skipped_and_told_once(self):
        peak = self.peak(f"data {SHORT} --numjobs=1 --iodepth=2",
                         wrapper=[settings.rigs / "no_io_uring"])
        self.assertEqual(tried(peak, "ioengine"), {"libaio"})
        (skipped,) = peak["skipped"]
        self.assertRegex(skipped, "ioengine=io_uring.*not permitted")

    @needs("rigs")
    def test_a_refused_engine_that_was_named_is_an_error(self):
        self.refuse(f"peak data {SHORT} --ioengine=io_uring", "no setting can run", "io_uring",
                    wrapper=[settings.rigs / "no_io_uring"])

    def test_an_io_error_ends_the_search(self):
        self.faultfs("read,from=3,errno=5")
        run = self.attempt(f"peak mnt/data {SHORT}")
        self.assertEqual((run.status, run.stdout), (1, ""))
        self.assertRegex(run.stderr, "mnt/data.*Input/output error")

    def test_a_rule_holds_the_rate_down(self):
        """On a busy machine a setting may meet the rule in its trials, and break it at the end."""
        self.faultfs("read,delay_ms=2")
        run = self.attempt("--output-format=json peak mnt/data --runtime=100ms --ioengine=psync"
                           " --iodepth=1 --fail-if='iops>1000'")
        peak = run.json["brio"]["peak"]
        *search, final = peak["trials"]
        self.assertEqual(run.status, 0 if final["iops"] <= 1000 else 2)
        verdicts = [trial["meets_rules"] for trial in search
                    if trial["options"] == final["options"]]
        self.assertGreater(verdicts.count(True), verdicts.count(False))
        for trial in peak["trials"]:
            self.assertEqual(trial["meets_rules"], trial["iops"] <= 1000)
        self.assertIn(False, [trial["meets_rules"] for trial in peak["trials"]])

    def test_no_setting_meets_the_rules(self):
        self.write("a.fio", "an earlier job")
        run = self.attempt(f"peak data {NARROW} --fail-if='lat>1ns' --job-file=a.fio")
        self.assertEqual((run.status, self.read("a.fio")), (2, b"an earlier job"))
        self.assertIn("No setting was found that meets the rules", run.stdout)
        self.assertNotIn("[peak]", run.stdout)

    def test_a_paced_job_is_limited_by_neither(self):
        self.assertEqual(self.peak(f"data {NARROW} --rate_iops=1000")["limit"], "neither")

    def test_no_device_limits_the_null_engine(self):
        self.assertIn(self.peak(f"data {SHORT} --ioengine=null --numjobs=1")["limit"],
                      ("cpu", "neither"))

    def test_the_cpu_time_is_of_all_jobs_and_their_polling_threads(self):
        report = self.report(f"peak data {SHORT} --ioengine=io_uring --iodepth=1 --numjobs=2"
                             " --sqthread_poll --fixedbufs --registerfiles")
        (job,) = report["jobs"]
        used = re.search(r"used (\S+) of .*polling included", report["brio"]["peak"]["reason"])
        self.assertAlmostEqual(float(used[1]), 2 * (job["usr_cpu"] + job["sys_cpu"]) / 100,
                               delta=0.01)

    @needs("Jansson")
    def test_a_saved_result_is_reported_alike(self):
        self.succeed(f"peak data {NARROW} --output-format=json --output=a.json --html=a.html")
        peak = json.loads(self.read("a.json"))["brio"]["peak"]
        text = self.succeed("report a.json --markdown=a.md").stdout
        self.assertTrue(text.endswith(peak["job_file"]))
        for page in text, self.read("a.html").decode(), self.read("a.md").decode():
            self.assertIn("set the limit", page)
            self.assertIn("rw=randread", page)

    @cases({"--sweep=bs=4k,8k": "--sweep", "--repeat=2": "--repeat", "--client=a": "--client",
            "--dry-run": "--dry-run", "--live": "--live", "--section=a": "--section",
            "--name=a": "--name", "--filename=a": "--filename", "--unlink=1": "--unlink",
            "--latency_target=1ms": "--fail-if", "--runtime=0": "--runtime",
            "--group_reporting=0": "--group_reporting", "--size=2m": "extending",
            "--rw=write --readonly": "readonly", "--fail-if='write.p99>1ms'": "no job measures",
            "--write_lat_log=a": "--write_lat_log", "--write_iolog=a": "--write_iolog",
            "--userspace_reap --fixedbufs": "--ioengine", "data": "one directory"})
    def test_refused(self, line, mention):
        self.refuse(f"peak data {line}", mention)

    @cases({"": "one directory", "nowhere": "nowhere", "/dev/null": "not a directory, file"})
    def test_bad_target(self, line, mention):
        self.refuse(f"peak {line}", mention)

    @cases({"a newline": "a\nrw=write", "a variable": "${HOME}"})
    def test_a_name_that_no_job_file_can_hold(self, _, name):
        self.make_data(MIB, name)
        self.refuse(f"peak '{name}'", "cannot hold", "link")

    @cases(["csv", "terse"])
    def test_a_format_with_no_field_for_the_winner(self, output_format):
        self.make_data(MIB, "f")
        run = self.attempt(f"peak f {NARROW} --output-format={output_format}")
        self.assertEqual(run.status, 0)
        self.assertNotIn("rw=randread", run.stdout)
        self.assertRegex(run.stderr, r"(?s)Peak: .*\[peak\].*rw=randread")

    @cases({"a:b c": None, "a #1": None})
    def test_odd_names(self, name, _):
        self.make_data(MIB, name)
        self.succeed(f"peak '{name}' {NARROW} --job-file=a.fio")
        self.assertGreater(self.report("a.fio")["jobs"][0]["read"]["total_ios"], 0)


@brio_only
@needs("O_DIRECT")
class Folder(Case):
    def find_job(self, options):
        run = self.succeed(f"peak . --size=1m {SHORT} --numjobs=2 --job-file=a.fio {options}")
        self.assertTrue(run.stdout.endswith("\n" + self.read("a.fio").decode()))
        self.assertNotIn("/proc/self", run.stdout)
        self.assertEqual(list(self.sizes()), ["a.fio"])

    def test_the_job_file_runs(self):
        self.find_job("--ioengine=psync --rw=randwrite")
        self.assertGreater(self.report("a.fio")["jobs"][0]["write"]["total_ios"], 0)
        self.assertEqual(list(self.sizes()), ["a.fio"])

    @needs("fio", "io_uring")
    @cases({"--direct=1": None, "--direct=0": None})
    def test_fio_runs_the_job_file(self, options, _):
        self.find_job(f"--ioengine=io_uring --iodepth=4 --hipri=0 {options}")
        run = subprocess.run([settings.fio, "a.fio", "--output-format=json"], cwd=self.folder,
                             capture_output=True, check=True, timeout=60)
        self.assertGreater(json.loads(run.stdout)["jobs"][0]["read"]["total_ios"], 0)

    @cases({"interrupted": (SIGINT, 128), "killed": (SIGKILL, -SIGKILL)})
    def test_the_scratch_file_never_stays(self, _, signal, status):
        run = self.start("peak . --size=1m --runtime=1h --job-file=a.fio", terminal=True)
        run.read_until(r"\d+s left")
        self.assertIn(f"{self.folder}/brio-peak", os.readlink(f"/proc/{run.pid}/fd/3"))
        run.send(signal)
        self.assertEqual((run.finish().status, self.sizes()), (status, {}))
        self.assertNotIn("IOPS", run.stdout)


@brio_only
class BlockDevice(DiskCase):
    @needs("io_uring")
    def test_it_is_only_read_and_polling_is_skipped(self):
        disk = self.blank_disk()
        self.mount(disk)
        image = self.read("disk0")
        peak = self.report(f"peak {disk} {SHORT} --numjobs=1 --iodepth=1")["brio"]["peak"]
        self.assertTrue(self.read("disk0") == image)
        self.assertEqual(tried(peak, "hipri", None), {None})
        (skipped,) = peak["skipped"]
        self.assertIn("poll queues", skipped)

    def test_writes_meet_the_guard(self):
        disk = self.blank_disk()
        self.make_ext4(disk)
        self.refuse_untouched(disk, f"peak {disk} --rw=randwrite", "ext4")
        report = self.report(f"peak {disk} {NARROW} --rw=write --overwrite_signature=always")
        self.assertEqual([finding["id"] for finding in report["brio"]["findings"]]
                         .count("overwrote-signature"), 1)
