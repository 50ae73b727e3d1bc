"""A sweep that is limited to one section, around which the others run once."""

import csv
import re

from .harness import KIB, Case, brio_only, cases, needs
from .harness.hosts import TWO, SshCase

SWEEP = "--sweep=measure:bs=4k,16k"
NULL = """[global]
ioengine=null
size=1g
number_ios=100
bs=8k
[prepare]
rw=write
[measure]
stonewall
[last]
stonewall
"""
ON_FILE = """[global]
filename=data
fallocate=none
size=256k
{0}
[prepare]
rw=write
bs=64k
{1}
[measure]
stonewall
rw=randread
"""
EXPECTED = [("prepare", 800), ("measure", 400), ("measure", 1600), ("last", 800)]


def amounts(jobs):
    return [(job["jobname"], job["read"]["io_kbytes"] + job["write"]["io_kbytes"]) for job in jobs]


@brio_only
class Sections(Case):
    def sweep(self, text, line=SWEEP):
        self.write("a.fio", text)
        return self.report(f"a.fio {line}")

    def test_the_others_run_once_and_unchanged(self):
        report = self.sweep(NULL)
        self.assertEqual(amounts(report["jobs"]), EXPECTED)
        self.assertEqual([job["job options"].get("bs") for job in report["jobs"]],
                         [None, "4k", "16k", None])
        starts = [job["job_start"] for job in report["jobs"]]
        self.assertEqual(starts, sorted(starts))
        self.assertEqual(report["brio"]["sweep"]["section"], "measure")

    @cases({"prepare": "prepare prepare measure last", "last": "prepare measure last last"})
    def test_at_either_end(self, name, expected):
        report = self.sweep(NULL, f"--sweep={name}:bs=4k,16k")
        self.assertEqual([job["jobname"] for job in report["jobs"]], expected.split())

    def test_axes_multiply_and_values_keep_their_colons(self):
        report = self.sweep(NULL, "--sweep=measure:bssplit=4k/50:4k/50,16k/100 "
                                  "--sweep=measure:number_ios=1,2")
        self.assertEqual([amount for _, amount in amounts(report["jobs"])],
                         [800, 4, 8, 16, 32, 800])
        report = self.sweep(NULL, "--sweep=bssplit=4k/50:4k/50")
        self.assertEqual([amount for _, amount in amounts(report["jobs"])], [400] * 3)

    @cases({"--sweep=mesure:bs=4k": "prepare, measure, last", "--sweep=:bs=4k": "missing",
            f"{SWEEP} --sweep=iodepth=1,2": "same section", "--sweep=measure:name=a,b": "name",
            f"{SWEEP} --sweep=last:iodepth=1,2": "same section"})
    def test_refused(self, line, mention):
        self.write("a.fio", NULL)
        self.refuse(f"a.fio {line}", mention)

    @cases({"": 1, "wait_for=prepare": 0})
    def test_without_stonewall(self, option, warnings):
        report = self.sweep(NULL.replace("stonewall", option, 1))
        self.assertEqual(amounts(report["jobs"]), EXPECTED)
        self.assertEqual(len(report["brio"].get("warnings", [])), warnings)

    def test_a_load_beside_it_is_refused(self):
        self.write("a.fio", NULL.replace("[measure]\nstonewall",
                                         "time_based\nruntime=1\n[measure]"))
        self.refuse(f"a.fio {SWEEP}", "prepare", "add stonewall to job measure")

    def test_preconditioning_to_a_steady_state_needs_no_stonewall(self):
        report = self.sweep(NULL.replace(
            "[measure]\nstonewall",
            "time_based\nruntime=50ms\nsteadystate=iops:10%\nss_dur=2\n[measure]"))
        self.assertEqual([job["jobname"] for job in report["jobs"]], [name for name, _ in EXPECTED])

    def test_the_points_take_their_size_from_the_prepared_file(self):
        text = ON_FILE.replace("fallocate=none\nsize=256k", "")
        report = self.sweep(text.format("", "size=256k"))
        self.assertEqual([amount for _, amount in amounts(report["jobs"])], [256] * 3)

    def test_the_file_is_written_once_and_removed_last(self):
        rig = self.faultfs()
        report = self.sweep(ON_FILE.format("directory=mnt\nunlink=1", ""),
                            f"{SWEEP} --repeat=2")
        self.assertEqual([request.size for request in rig.requests("write")], [64 * KIB] * 4)
        self.assertFalse((self.folder / "data").exists())
        self.assertEqual([len(run["jobs"]) for run in report["brio"]["repetitions"]], [3, 2])

    def test_verify_of_an_earlier_section(self):
        self.write("a.fio", ON_FILE.format("verify=crc32c", ""))
        self.refuse(f"a.fio {SWEEP}", "prepare", "verify_interval=4096")
        report = self.sweep(ON_FILE.format("verify=crc32c", "verify_interval=4k"))
        self.assertEqual([each["verified_bytes"] for each in report["brio"]["verify"]],
                         [256 * KIB] * 3)

    def test_a_failure_before_the_points_ends_the_sweep(self):
        self.faultfs("write,errno=5")
        self.write("a.fio", ON_FILE.format("directory=mnt", ""))
        run = self.attempt(f"a.fio {SWEEP} --output-format=json")
        self.assertEqual((run.status, amounts(run.json["jobs"])), (1, [("prepare", 0)]))

    def test_dry_run_and_logs(self):
        self.write("a.fio", NULL.replace("bs=8k", "write_bw_log=x"))
        text = self.succeed(f"a.fio {SWEEP} --dry-run").stdout
        self.assertEqual(re.findall(r"(?m)^job (\w+)", text), [name for name, _ in EXPECTED])
        logs = ["x_bw.1.log", "x-point1_bw.2.log", "x-point2_bw.2.log", "x_bw.3.log"]
        self.assertEqual(re.findall(r"would log to (.*)", text), logs)
        self.succeed(f"a.fio {SWEEP}")
        self.assertEqual(set(self.sizes()), {"a.fio", *logs})

    def test_compare_judges_only_the_points(self):
        self.write("a.fio", NULL)
        run = self.attempt(f"compare a.fio {SWEEP} --a number_ios=100 --b number_ios=101 "
                           "--pairs=2 --output-format=json")
        self.assertEqual({c["job"] for c in run.json["brio"]["comparison"]["changes"]}, {"measure"})

    @needs("Jansson")
    def test_saved(self):
        self.write("a.fio", NULL.replace("rw=write", "rw=write\niodepth=2"))
        self.succeed("a.fio --sweep=measure:iodepth=1..4 --output-format=json --output=r.json")
        text = self.succeed("report r.json --html=r.html").stdout
        self.assertRegex(text, r"(?m)^prepare +- +write")
        self.assertRegex(text, r"knee:\n  measure read: .*\n(?!  )")
        self.assertIn("iodepth=2", self.read("r.html").decode().split("[prepare]")[1][:100])
        rows = csv.DictReader(self.succeed("report r.json --output-format=csv").stdout.splitlines())
        self.assertEqual([row["iodepth"] for row in rows], ["", "1", "2", "4", ""])
        self.succeed("compare r.json r.json --trust-single-runs")

    def test_quick(self):
        report = self.report("quick --runtime=10ms --size=16m --sweep=commit-4k:bs=4k,8k")
        names = [job["jobname"] for job in report["jobs"]]
        self.assertEqual((names.count("commit-4k"), len(set(names))), (2, len(names) - 1))


class OnHosts(SshCase):
    @cases({"measure": EXPECTED, "prepare": [("prepare", 400), ("prepare", 1600),
                                             ("measure", 800), ("last", 800)]})
    def test_each_host_runs_the_others_once(self, name, expected):
        self.write("a.fio", NULL)
        report = self.report(f"{TWO} a.fio --sweep={name}:bs=4k,16k")
        self.assertEqual(amounts(report["client_stats"]),
                         [each for each in expected for _host in range(2)])
