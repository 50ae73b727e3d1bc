"""The figures, rules and progress of file_ops; quick --files, and check on a tree."""

import csv
import os
import re
from pathlib import Path
from signal import SIGINT, SIGKILL

from .harness import Case, brio_only, cases, needs
from .harness.hosts import TWO, SshCase

EXAMPLES = Path(__file__).parents[2] / "examples"
TREE = "--nrfiles=200 --dir_width=2 --filesize=1k --invalidate=0 --unlink=1"
MIX = f"--name=mail {TREE} --file_ops=stat/40:read/20:list/10:create/15:delete/15"
OPS = ["create", "read", "stat", "list", "delete"]
QUICK_OPS = ["create", "stat", "read", "list", "rename", "delete"]
SLOW_UNLINK = "unlink,unlinkat:delay_enter=400000:when=5"


def table(text, *titles):
    """The rows under the first line that begins with these titles."""
    lines = [re.split(r" {2,}", line) for line in text.splitlines()]
    start = next(i for i, line in enumerate(lines) if line[:len(titles)] == list(titles))
    end = [*lines, [""]].index([""], start)
    return [dict(zip(lines[start], line)) for line in lines[start + 1:end]]


def number(cell):
    digits, unit = re.match(r"([\d.]+)([kM]?)", cell).groups()
    return float(digits) * {"": 1, "k": 1e3, "M": 1e6}[unit]


class TreeCase(Case):
    def saved(self, line, name="r.json"):
        """Runs the jobs, saves the result, and gives its figures by operation."""
        run = self.succeed(f"{line} --output-format=json")
        self.write(name, run.stdout)
        return {item["op"]: item for item in run.json["brio"]["file_ops"]}

    def judged(self, line):
        """The exit status, and the verdict on each figure."""
        run = self.attempt(line)
        return run.status, {row["figure"]: row.get("verdict")
                            for row in table(run.stdout, "job", "figure")}


@brio_only
class Figures(TreeCase):
    def test_normal_report(self):
        text = self.succeed(f"{MIX} --output-format=normal,json").stdout
        rates = dict(re.findall(r'"op" ?: "(\w+)",[^{]*?"ops_per_sec" ?: ([\d.]+)', text))
        rows = table(text, "job", "operation")
        self.assertEqual([row["operation"] for row in rows], OPS)
        self.assertEqual(sum(int(row["count"]) for row in rows), 200)
        for row in rows:
            op = row["operation"]
            self.assertAlmostEqual(number(row["files/s"]) / float(rates[op]), 1, delta=0.006)
            self.assertEqual(row["files/s"].endswith(" dirs"), op == "list")
            self.assertEqual(row["bandwidth"] != "-", op in ("create", "read"))

    @needs("Jansson")
    def test_tables_of_a_saved_result(self):
        ops = self.saved(MIX)
        rows = list(csv.DictReader(
            self.succeed("report r.json --output-format=csv").stdout.splitlines()))
        self.assertEqual([row["direction"] for row in rows], OPS)
        for row in rows:
            own = ops[row["direction"]]
            self.assertAlmostEqual(float(row["iops"]) / own["ops_per_sec"], 1, delta=0.001)
            self.assertEqual(float(row["max_ns"]), own["lat_ns"]["max"])
            self.assertAlmostEqual(float(row["total_iops"]), delta=0.1,
                                   second=sum(float(other["iops"]) for other in rows))
        text = self.succeed("report r.json --markdown=r.md --html=r.html").stdout
        self.assertEqual([row["I/O"] for row in table(text, "job", "I/O", "files/s")],
                         [*OPS, "total"])
        self.assertRegex(self.read("r.md").decode(), r"(?s)\| files/s \|.*\| mail \| stat \|")
        page = self.read("r.html").decode()
        for words in ("files/s", "mail stat", "200 files of 1 KiB"):
            self.assertIn(words, page)
        self.assertNotIn("IOPS", page)

    def test_a_timeline_names_all_that_it_counts(self):
        self.succeed(f"{MIX} --rate_iops=500 --time_based --runtime=1 --html=r.html")
        for name in ("mail read+stat+list", "mail create+delete"):
            self.assertIn(name, self.read("r.html").decode())

    def test_sweep(self):
        text = self.succeed(f"--name=a {TREE} --file_ops=stat --sweep=file_ops=stat,rename").stdout
        self.assertEqual([row["I/O"] for row in table(text, "job", "file_ops", "I/O", "files/s")],
                         ["stat", "rename"])

    def test_blocks_in_the_same_group_are_not_lost(self):
        text = self.succeed(f"--group_reporting --repeat=2 --name=a {TREE} --file_ops=stat:setattr "
                            "--name=b --ioengine=null --size=4k").stdout
        self.assertEqual([row["I/O"] for row in table(text, "job", "I/O", "IOPS")],
                         ["read", "setattr", "total"])

    @needs("Jansson")
    def test_comparison_and_trend(self):
        for night in range(2):
            self.saved(MIX, f"nights/{night}.json")
        _, verdicts = self.judged("compare nights/0.json nights/1.json")
        self.assertLessEqual({f"{op}.iops" for op in OPS} | {"read.bw", "stat.lat"}, set(verdicts))
        self.assertNotIn("stat.bw", verdicts)
        trend = self.attempt("trend nights --fail-if=stat.iops>1")
        self.assertEqual(trend.status, 2)
        self.assertIn("mail stat.iops", trend.stdout)

    def test_a_stall_names_the_operation_and_the_file(self):
        added = self.report(f"--name=a {TREE} --unlink=0 --file_ops=delete",
                            wrapper=self.injecting(SLOW_UNLINK))["brio"]
        (stall,) = (finding for finding in added["findings"] if finding["id"] == "stall")
        slowest = added["slowest"][0]
        calls = "".join(path.read_text() for path in self._root.glob("calls.*"))
        self.assertEqual(re.findall(r'"(.*)".*DELAYED', calls), [slowest["file"]])
        self.assertEqual((slowest["op"], stall["evidence"]["file"]), ("delete", slowest["file"]))
        self.assertIn(f"one delete of {slowest['file']} took", stall["message"])


@brio_only
class Rules(TreeCase):
    @cases({"stat.iops": ["stat.iops"], "mail:list.iops": ["list.iops"], "read.iops": ["read.iops"],
            "write.iops": ["create.iops", "delete.iops"], "write.bw": ["create.bw"],
            "bw": ["create.bw", "read.bw"], "iops": [f"{op}.iops" for op in OPS]})
    def test_what_a_rule_covers(self, figure, judged):
        self.assertEqual(self.judged(f"{MIX} --fail-if={figure}>1"),
                         (2, dict.fromkeys(judged, "limit missed")))

    @cases(["stat --fail-if=rename.iops<1", "stat --fail-if=read.iops<1", "stat --fail-if=bw<1",
            "stat --fail-if=write.p99>1s", "create --fail-if=sync.p99>1s",
            "create --filesize=0 --fail-if=create.bw<1"])
    def test_a_rule_on_nothing_is_refused_before_any_io(self, line):
        self.refuse(f"--name=a --nrfiles=10 --file_ops={line}", "no job measures that")

    def test_a_job_of_blocks_has_no_operations(self):
        self.refuse("--name=a --size=4k --fail-if=stat.iops<1", "no job measures that")

    def test_a_job_may_have_the_name_of_an_operation(self):
        self.assertEqual(self.judged("--name=append --ioengine=null --size=4k --rw=write "
                                     "--fail-if=append:iops>0.001k"),
                         (2, {"write.iops": "limit missed"}))

    @needs("Jansson")
    def test_each_paced_operation_counts_from_its_schedule(self):
        run = self.succeed(f"{MIX} --unlink=0 --rate_iops=1000 --output-format=json",
                           wrapper=self.injecting(SLOW_UNLINK))
        self.write("r.json", run.stdout)
        ops = {item["op"]: item for item in run.json["brio"]["file_ops"]}
        self.assertEqual([item["sched_ns"]["N"] for item in ops.values()],
                         [item["count"] for item in ops.values()])
        self.assertLess(ops["stat"]["lat_ns"]["percentile"]["50.000000"], 100e6)
        self.assertEqual(self.judged("report r.json --fail-if=stat.p50>100ms"),
                         (2, {"stat.p50": "limit missed"}))

    def test_the_training_loader_fails_on_slow_storage(self):
        text = (EXAMPLES / "training-loader.fio").read_text()
        self.write("l.fio", re.sub(r"(?m)^(dir_\w+|iodepth)=.*", "", text)
                   .replace("nrfiles=4000", "nrfiles=10"))
        run = self.attempt("l.fio", wrapper=self.injecting("read,pread64:delay_enter=30000"))
        self.assertEqual(run.status, 2)


@brio_only
class Progress(TreeCase):
    @cases({"stat --loops=2": 400, "stat:read --number_ios=300": 300, "list --dir_width=100": 100})
    def test_it_counts_operations(self, options, count):
        run = self.succeed(f"--name=a {TREE} --rate_iops={count} --eta=always --eta-interval=100ms "
                           f"--file_ops={options}")
        shares = [float(share) for share in re.findall(r"\]\[([\d.]+)%\]\[r=", run.stdout)]
        self.assertTrue(any(5 < share < 90 for share in shares), shares)
        self.assertGreater(max(shares), 55)
        self.assertLessEqual(shares.count(100), 2)

    def test_it_shows_a_layout(self):
        run = self.succeed(f"--name=a {TREE} --file_ops=stat --eta=always --eta-interval=100ms",
                           wrapper=self.injecting("write,pwrite64:delay_enter=600000:when=50"))
        self.assertIn("[laying out: 50 files]", run.stdout)


@brio_only
class Quick(TreeCase):
    def test_files(self):
        self.write("a:b/brio-quick.mine", "kept")
        ops = self.saved("quick --files a:b --nrfiles=300 --end_fsync=0 --invalidate=0")
        self.assertEqual([(op, item["count"]) for op, item in ops.items()],
                         [(op, 100 if op == "list" else 300) for op in QUICK_OPS])
        self.assertEqual(os.listdir(self.folder / "a:b"), ["brio-quick.mine"])

    @cases({"interrupted": SIGINT, "killed": SIGKILL})
    def test_nothing_stays(self, _, signal):
        run = self.start("quick --files --rate_iops=100 --end_fsync=0")
        self.wait_until(lambda: list(self.folder.glob("brio-quick.*/*/f*")), "a file")
        run.send(signal)
        run.finish()
        self.wait_until(lambda: not os.listdir(self.folder), "the tree to go")

    @cases({"quick --files absent": "absent", "quick --files --file_ops=stat": "--file_ops",
            "quick --files --opendir=.": "--opendir", "--files --name=a": "quick"})
    def test_refusals(self, line, mention):
        self.refuse(line, mention)


@brio_only
class Check(TreeCase):
    PROFILE = "[mail]\nfile_ops={}\nnrfiles=50\ndir_width=2\nfail_if={}\n"

    def test_it_leaves_the_users_tree_alone(self):
        self.write("p.fio", self.PROFILE.format("delete", "delete.iops<1g"))
        self.succeed("--name=a --file_ops=create --nrfiles=50 --dir_width=2")
        before = sorted(self.folder.rglob("*"))
        run = self.attempt("check p.fio")
        self.assertEqual(run.status, 2)
        self.assertRegex(run.stdout, r"Not fit for p.fio: \S+ mail delete files/s, against")
        self.assertEqual(sorted(self.folder.rglob("*")), before)

    def test_cached_lookups_are_not_fit(self):
        self.write("p.fio", self.PROFILE.format("stat", "stat.iops<1"))
        run = self.attempt("check p.fio")
        self.assertEqual(run.status, 3)
        self.assertIn("memory answered", run.stdout)
        self.assertEqual(os.listdir(self.folder), ["p.fio"])

    def test_a_real_tree_is_refused(self):
        self.write("there/file", "x")
        self.write("p.fio", "[a]\nfile_ops=stat\nopendir=there\n")
        self.refuse("check p.fio", "check runs only on scratch files")


@brio_only
class OnHosts(SshCase):
    def test_rows_and_rules(self):
        run = self.attempt(f"{TWO} --name=a {TREE} --file_ops=stat --rate_iops=2000 "
                           "--fail-if=stat.p99>1ns")
        self.assertEqual(run.status, 2)
        rows = table(run.stdout, "job", "operation")
        self.assertEqual([(row["job"], row["count"]) for row in rows],
                         [("a on node1", "200"), ("a on node2", "200"), ("All clients", "400")])

    def test_quick(self):
        run = self.succeed(f"quick --files {TWO} --nrfiles=100 --end_fsync=0 --invalidate=0")
        self.assertEqual([row["I/O"] for row in table(run.stdout, "job", "I/O")], QUICK_OPS)
        self.assertEqual(list(self.home.glob("brio-quick*")), [])
