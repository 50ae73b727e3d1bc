"""--sweep and --repeat: which runs are made, in what order, and how they are reported."""

import csv
import io
import re
from signal import SIGINT
from statistics import median

from .harness import DATA, KIB, Case, brio_only, cases, flags

NULL = "ioengine=null size=1g number_ios=100"


def points(report, *names):
    return [tuple(job["job options"][name] for name in names) for job in report["jobs"]]


@brio_only
class Points(Case):
    def test_product_in_order(self):
        report = self.report("--sweep=bs=4k,64k --sweep=iodepth=1..4 " + flags(f"{NULL} bs=512"))
        self.assertEqual(points(report, "bs", "iodepth"),
                         [(bs, depth) for bs in ("4k", "64k") for depth in "124"])
        self.assertEqual([job["read"]["io_kbytes"] for job in report["jobs"]],
                         [400] * 3 + [6400] * 3)
        self.assertEqual([job["latency_depth"] for job in report["jobs"]], [1, 2, 4] * 2)
        self.assertEqual([job["groupid"] for job in report["jobs"]], list(range(6)))

    @cases({"iodepth=1..8": "1 2 4 8", "iodepth=3..20": "3 6 12 20", "iodepth=2..2": "2",
            "bs=256k..2m": "256k 512k 1m 2m", "bs=512..2k": "512 1k 2k",
            "runtime=250ms..1s": "250ms 500ms 1s", "runtime=1..4": "1 2 4",
            "offset=0..2": "0 1 2", "iodepth=1..4,4,7": "1 2 4 7", "rw=read, write": "read write",
            "description=../a,b..c": "../a b..c", "BlockSize=4k": "4k"})
    def test_values(self, axis, expected):
        report = self.report(f"'--sweep={axis}' " + flags(NULL))
        (name,) = report["brio"]["sweep"]["options"]
        self.assertEqual([value for value, in points(report, name)], expected.split())

    @cases(["bssplit=4k/50:8k/50", "bsrange=4k-8k"])
    def test_bs_replaces_what_outranks_it(self, option):
        (job,) = self.report("--sweep=bs=1m " + flags(f"{NULL} {option}"))["jobs"]
        self.assertEqual(job["read"]["io_kbytes"], 100 * KIB)

    def test_replaces_the_value_of_every_job(self):
        self.write("a.fio", "[global]\nsize=8k\nfilename=old\n[a]\n[b]\nfilename=older\n")
        report = self.report("a.fio --sweep=filename=x,y")
        self.assertEqual([job["jobname"] for job in report["jobs"]], list("abab"))
        self.assertEqual(set(self.sizes()), {"a.fio", "x", "y"})

    @cases({"--sweep=bs": "values", "--sweep=bs=": "missing", "--sweep=bs=4k,,8k": "missing",
            "--sweep=iodept=1,2": "iodepth", "--sweep=iodepth=8..1": "rise",
            "--sweep=bs=4k --sweep=blocksize=8k": "twice", "--sweep=bs=4k,banana": "banana",
            "--sweep=rw=read,write --readonly": "readonly", "--repeat=0": "repeat",
            "--sweep=offset=1..1t --sweep=bs=1..1g --sweep=iodepth=1..1k": "4096 points",
            "--repeat=2 --bandwidth-log": "--bandwidth-log", "--sweep=bs=4k --pairs=3": "--pairs",
            "--repeat=2 --status-interval=1": "--status-interval",
            "--sweep=fallocate=none,posix": "unlink=1"})
    def test_refused_before_any_io(self, line, mention):
        self.refuse(f"{line} " + flags("size=64k"), mention)

    def test_dry_run_shows_each_point(self):
        run = self.succeed("--dry-run --sweep=bs=4k,8k " + flags("rw=write size=64k"))
        self.assertEqual(re.findall(r"(?m)^== (.*)", run.stdout), ["bs=4k", "bs=8k"])
        self.assertIn("would first write 64.0KiB", run.stdout)
        self.assertEqual(self.sizes(), {})


@brio_only
class Files(Case):
    def written(self, line):
        """The bytes that reach the file system, with the run's report."""
        rig = self.faultfs()
        report = self.report(f"{line} --directory=mnt --fallocate=none")
        return sum(r.size for r in rig.requests("write")), report

    def test_laid_out_once_and_removed_once(self):
        written, _ = self.written("--sweep=bs=4k..16k --repeat=2 " + flags("size=64k unlink=1"))
        self.assertEqual((written, (self.folder / DATA).exists()), (64 * KIB, False))

    def test_every_point_overwrites(self):
        written, _ = self.written("--sweep=bs=4k,8k " + flags("rw=write size=64k"))
        self.assertEqual(written, 3 * 64 * KIB)

    def test_a_sweep_of_the_layout_makes_the_files_for_each_point(self):
        written, _ = self.written("--sweep=overwrite=0,1 " + flags("rw=write size=64k unlink=1"))
        self.assertEqual(written, 3 * 64 * KIB)

    def test_a_job_that_creates_starts_afresh_at_each_point(self):
        self.succeed("--sweep=nrfiles=2,4 " + flags("ioengine=dircreate filesize=4k unlink=1"))
        self.assertEqual(list(self.folder.iterdir()), [])

    def test_an_appending_job_makes_its_own_file(self):
        self.succeed("--sweep=bs=4k,8k " + flags("rw=write size=8k file_append=1"))
        self.assertEqual(self.sizes(), {DATA: 16 * KIB})

    def test_a_trace_from_standard_input_serves_every_run(self):
        self.make_data(8 * KIB, "f")
        report = self.report("--repeat=3 " + flags("read_iolog=-"),
                             stdin="fio version 2 iolog\nf add\nf open\nf read 0 8192\n")
        self.assertEqual([run["jobs"][0]["read"]["io_bytes"]
                          for run in report["brio"]["repetitions"]], [8 * KIB] * 3)

    def test_each_run_has_its_own_logs(self):
        self.succeed("--sweep=bs=4k,8k --repeat=2 " + flags(f"{NULL} write_bw_log=x"))
        self.assertEqual(set(self.sizes()),
                         {f"x-point{p}-run{r}_bw.1.log" for p in (1, 2) for r in (1, 2)})

    def test_a_failure_ends_the_sweep_and_keeps_the_rest(self):
        self.make_data(8 * KIB)
        self.faultfs("read,nth=3,errno=5")
        run = self.attempt("--output-format=json --sweep=randseed=1..4 "
                           + flags("directory=mnt size=8k unlink=1"))
        self.assertEqual((run.status, [job["error"] for job in run.json["jobs"]]), (1, [0, 5]))
        self.assertIn("randseed=2: job a", run.stderr)
        self.assertFalse((self.folder / DATA).exists())


@brio_only
class Repetitions(Case):
    def test_median_and_spread(self):
        report = self.report("--repeat=5 " + flags(NULL))
        runs = [run["jobs"][0]["read"]["iops"] for run in report["brio"]["repetitions"]]
        self.assertEqual((len(runs), report["jobs"][0]["read"]["iops"]), (5, median(runs)))

    def test_normal_output_has_the_report_and_the_table(self):
        run = self.succeed("--repeat=3 " + flags(NULL))
        self.assertEqual(run.stdout.count("Run status group"), 1)
        self.assertRegex(run.stdout, r"Medians of 3 repetitions.*\n.*spread.*\na +read .*% +3 ")

    def test_passes_are_shuffled_and_whole(self):
        values = ",".join(f"echo {n} >>order" for n in range(6))
        self.succeed(f"'--sweep=exec_prerun={values}' --repeat=6 " + flags(NULL))
        order = self.read("order").split()
        passes = [tuple(order[i:i + 6]) for i in range(0, 36, 6)]
        self.assertEqual({len(set(one)) for one in passes}, {6})
        self.assertGreater(len(set(passes)), 2)


@brio_only
class Output(Case):
    def test_table(self):
        run = self.succeed("--sweep=iodepth=1..4 " + flags(f"{NULL} rw=rw"))
        self.assertEqual(re.findall(r"(?m)^a +(\d) +(\w+)", run.stdout),
                         [(depth, way) for depth in "124" for way in ("read", "write", "total")])
        self.assertRegex(run.stdout, r"knee:\n +a read: none: .*--repeat")

    def test_csv_agrees_with_json(self):
        run = self.succeed("--output-format=json,csv --sweep=bs=4k,8k " + flags(NULL))
        document, _, table = run.stdout.partition("\n}\n")
        rows = list(csv.DictReader(io.StringIO(table)))
        self.assertEqual([(row["job"], row["bs"], row["direction"]) for row in rows],
                         [("a", "4k", "read"), ("a", "8k", "read")])
        for row, iops in zip(rows, re.findall(r'"iops" : ([1-9][\d.]+)', document), strict=True):
            self.assertAlmostEqual(float(row["iops"]), float(iops), delta=0.01)

    @cases({"=1+1": "'=1+1", "@SUM(A1)": "'@SUM(A1)", "-x": "'-x", "+x": "'+x",
            'a,"b"': 'a,"b"', "\t=1": "\ufffd=1", "größe": "größe"})
    def test_csv_names_stay_text(self, name, expected):
        run = self.succeed(f"--output-format=csv '--name={name}' --ioengine=null --size=4k")
        self.assertEqual([row["job"] for row in csv.DictReader(io.StringIO(run.stdout))],
                         [expected])

    def test_copies_of_a_job_are_one_row(self):
        run = self.succeed("--output-format=csv --sweep=numjobs=1,3 "
                           + flags("ioengine=null size=1g rate_iops=100 runtime=500ms"))
        one, three = (float(row["iops"]) for row in csv.DictReader(io.StringIO(run.stdout)))
        self.assertBetween(three / one, 2, 4)

    def test_progress_and_interruption(self):
        run = self.start("--output=r.csv --output-format=csv --sweep=runtime=100ms,1h,1 "
                         + flags("size=4k time_based rate_iops=100 unlink=1"), terminal=True)
        run.read_until(r"run 1 of 3, 01h:00m:01s left")
        run.read_until(r"\[#* *\] run 2 of 3, (01h:00m|59m):\d\ds left +runtime=1h")
        run.send(SIGINT)
        self.assertEqual(run.finish().status, 128)
        rows = csv.DictReader(io.StringIO(self.read("r.csv").decode()))
        self.assertEqual([(row["runtime"], row["complete"]) for row in rows], [("100ms", "0")])
        self.assertEqual(set(self.sizes()), {"r.csv"})
