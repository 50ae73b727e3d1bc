"""brio check, and the job option fail_if."""

import json
import os
from pathlib import Path
from signal import SIGINT, SIGKILL
from xml.etree import ElementTree

from .disks import DiskCase
from .harness import Case, brio_only, cases, needs
from .harness.hosts import TWO, SshCase

PROFILES = Path(__file__).parents[2] / "examples" / "profiles"
SHORT = "--runtime=300ms --size=1m"
JSON = "--output-format=json"
LOG = "[log]\nrw=write\nsize=64k\nfdatasync=1\n"


def last_line(run):
    return run.stdout.splitlines()[-1]


@brio_only
class Verdicts(Case):
    def test_slow_syncs_are_not_fit_even_in_a_short_run(self):
        self.faultfs("fsync,delay_ms=30")
        run = self.attempt(f"check etcd mnt {SHORT} --markdown=m --junit=j --html=h --title=Rack7")
        self.assertEqual(run.status, 2)
        self.assertIn(b"<h1>Rack7</h1>", self.read("h"))
        self.assertRegex(last_line(run), r"^Not fit for etcd: [\d.]+ synced writes a second, "
                         r"against a limit of at least 50 \(source: OKD.*\)\.$")
        self.assertIn(b"Storage benchmark: not fit", self.read("m"))
        self.assertIn(b"Not fit for etcd", self.read("h"))
        failure = ElementTree.fromstring(self.read("j")).find(".//*[@name='verdict']/failure")
        self.assertEqual(failure.get("message"), last_line(run))
        self.assertNotIn("egression", run.stdout + (self.read("m") + self.read("j")).decode())

    def test_too_few_samples(self):
        self.faultfs()
        self.write("p.fio", LOG + "fail_if=write.iops<1\nfail_if=sync.p99>1h\n")
        run = self.attempt("check p.fio mnt")
        self.assertEqual(run.status, 3)
        self.assertRegex(last_line(run), r"^Inconclusive .* 1\d of the 100 samples .*p\.fio:6")

    @needs("Jansson")
    def test_a_team_s_profile_and_its_saved_result(self):
        self.faultfs()
        self.write("p.fio", LOG + "fail_if=write.iops<1\nfail_if=sync.lat>1000h\n"
                   "limit_source=the plan\nlimit_source=sync.lat: not this\n"
                   "figure_name=write.iops: orders a second\n")
        self.succeed(f"check p.fio mnt {JSON} --output=r.json")
        report = json.loads(self.read("r.json"))
        check = report["brio"]["check"]
        self.assertEqual([check[key] for key in ("verdict", "figure", "limit", "source")],
                         ["fit", "write.iops", 1, "the plan"])
        self.assertAlmostEqual(check["value"], report["jobs"][0]["write"]["iops"], places=2)
        self.assertRegex(check["sentence"], r"^Fit for p\.fio: \S+ orders a second, against")
        self.assertEqual(last_line(self.succeed("report r.json")), check["sentence"])

    @cases({"postgres": "commits a second", "vm": "guest reads a second"})
    def test_no_limit_is_invented(self, name, words):
        self.faultfs()
        run = self.succeed(f"check {name} mnt {SHORT} --direct=0")
        self.assertRegex(last_line(run), f"^Figures for .*{words}.*no published limit exists")
        run = self.attempt(f"check {name} mnt {SHORT} --direct=0 --fail-if='write.iops<1g'")
        self.assertEqual(run.status, 2)
        self.assertIn("(source: --fail-if)", last_line(run))

    @cases({"/dev/shm": "memory-backed", "/dev/shm --on-inconclusive=pass": "memory-backed",
            "--ioengine=null": "ioengine=null"})
    def test_memory_is_never_fit(self, line, cause):
        self.write("p.fio", LOG + "fail_if=write.iops<1\n")
        run = self.attempt(f"check p.fio {line}")
        self.assertEqual(run.status, 3)
        self.assertRegex(last_line(run), f"^Inconclusive for p.fio: .*{cause}")

    @cases(sorted(path.stem for path in PROFILES.glob("*.fio")))
    def test_built_in_profiles_are_the_examples(self, name):
        self.assertEqual(self.succeed(f"check {name} --showcmd").stdout,
                         self.succeed(f"{PROFILES}/{name}.fio --showcmd").stdout)


@brio_only
class OnExt4(DiskCase):
    @cases({"": 0, "--fdatasync=0": 3})
    def test_only_synced_writes_are_fit(self, line, status):
        folder = self.mount(self.blank_disk(64 << 20))
        self.tool("mount", "-o", "remount,rw", folder)
        self.write("p.fio", LOG + "fail_if=write.iops<1\n")
        self.assertEqual(self.attempt(f"check p.fio data {line}").status, status)
        self.assertEqual(os.listdir(folder), ["lost+found"])


@brio_only
class ScratchFiles(Case):
    def test_namesakes_are_left_alone(self):
        data = self.make_data(100, "db")
        (self.folder / "a:b").mkdir()
        self.write("p.fio", LOG + "filename=db\n[up]\nrw=write\nsize=4k\nfilename=../db\n"
                   "[many]\nsize=64k\nnrfiles=4\nnumjobs=2\n")
        for folder in ".", "a:b":
            self.assertIn(self.attempt(f"check p.fio {folder}").status, (0, 3))
        self.assertEqual(self.read("db"), data)
        self.assertEqual(sorted(path.name for path in self.folder.rglob("*")),
                         ["a:b", "db", "p.fio"])

    @cases({"interrupted": SIGINT, "killed": SIGKILL})
    def test_they_never_stay(self, _, signal):
        run = self.start("check etcd --size=1m --runtime=1h")
        self.wait_until(lambda: list(self.folder.glob("brio-check.*.wal*")), "the file")
        run.send(signal)
        run.finish()
        self.wait_until(lambda: not os.listdir(self.folder), "the folder to go")

    @cases(["filename=/db", "directory=.", "opendir=there", "filename=-"])
    def test_other_files_are_refused(self, line):
        self.write("there/db", "x" * 65536)
        self.write("p.fio", f"{LOG}{line}\n")
        self.refuse("check p.fio", "p.fio:", "check runs")
        self.assertEqual(sorted(os.listdir(self.folder)), ["p.fio", "there"])

    @cases({"": "etcd-heavy", "mysql": "postgres", "etcd nowhere": "nowhere",
            "etcd --filename=x": "--filename", "etcd --sweep=bs=4k,8k": "--sweep"})
    def test_refused(self, line, mention):
        self.refuse(f"check {line}", mention)


@brio_only
class OnHosts(SshCase):
    def test_each_host_is_judged_alone(self):
        self.write("p.fio", "[a]\nioengine=null\nsize=1m\nrate_iops=100\nruntime=300ms\n"
                   "fail_if=read.iops<150\n")
        run = self.attempt(f"check p.fio {TWO} {JSON}")
        check = run.json["brio"]["check"]
        self.assertEqual((run.status, check["verdict"]), (2, "not fit"))
        self.assertRegex(check["sentence"], r" on node\d, against")
        self.assertEqual(list(self.home.glob("brio-check*")), [])

    def test_fail_if(self):
        self.write("p.fio", "[a]\nioengine=null\nsize=1m\nfail_if=read.iops>1\n")
        self.assertEqual(self.attempt(f"{TWO} p.fio").status, 2)
        self.refuse(f"{TWO} --remote-config={self.folder}/p.fio", "p.fio:4", "--remote-config")


@brio_only
class FailIf(Case):
    JOBS = ("[global]\nioengine=null\nsize=1m\nfail_if=read.iops<1\nfail_if=bw<1\n"
            "[r]\n[w]\nrw=write\nfail_if=iops>1\n")

    @cases(["", "--repeat=2", "--fail_if=lat>1h"])
    def test_a_rule_judges_the_jobs_that_have_it(self, line):
        self.write("j.fio", self.JOBS)
        run = self.attempt(f"j.fio {JSON} '{line or '--eta=never'}'")
        self.assertEqual(run.status, 2)
        self.assertRegex(run.stderr, "^brio: Limit missed in 1 of ")
        self.assertEqual({(change["job"], change["rule"], change.get("limit_missed"))
                          for change in run.json["brio"]["comparison"]["changes"]
                          if change["metric"] != "lat"},
                         {("r", "read.iops<1", None), ("r", "bw<1", None), ("w", "bw<1", None),
                          ("w", "iops>1", True)})
        self.assertNotIn("option-overridden", run.stdout)

    @cases(["j.fio --sweep=bs=4k,8k", "compare j.fio --b bs=8k --pairs=2"])
    def test_in_a_study(self, line):
        self.write("j.fio", self.JOBS)
        self.assertEqual(self.attempt(line).status, 2)

    @cases({"fail_if=iops": "< or >", "fail_if=write.iops<1": "no job", "fail_if=iops<-5%": "base",
            "figure_name=speed": "its name", "fail_if=iops<1\n[a]": "rename"})
    def test_refused(self, line, mention):
        self.write("j.fio", f"[a]\nsize=1m\n{line}\n")
        self.refuse("j.fio", "j.fio:3", mention)

    @needs("Jansson")
    def test_an_estimate_against_the_medians_is_explained(self):
        self.write("j.fio", "[a]\nioengine=null\nsize=1m\n")
        report = self.attempt(f"compare j.fio j.fio --pairs=3 {JSON}").json
        for side, rates in ("base", (10, 20, 30)), ("new", (15, 19, 45)):
            report["brio"]["comparison"][side]["runs"] = [
                {"fio version": "fio-3.41", "jobs": [{"jobname": "a", "read": {
                    "runtime": 1000, "total_ios": rate, "iops": rate, "io_bytes": rate * 4096,
                    "bw_bytes": rate * 4096}}]}
                for rate in rates]
        self.write("r.json", json.dumps(report))
        self.assertRegex(self.succeed("report r.json").stdout,
                         r"For a read\.iops.* the change and the medians point in opposite .*pair")
