"""--intervals over many runs and to readers, --live and --metrics."""

import errno
import fcntl
import json
import os
import re
import signal
import struct
import subprocess
import termios

from .harness import KIB, Case, brio_only, cases, flags
from .harness.hosts import NODES, SshCase, by_host
from .harness.prerequisites import require

PACED = "ioengine=null size=1g time_based rate_iops=200"
QUICKLY = "--eta-interval=250ms"
PARSE = """
import json, sys
from prometheus_client.parser import text_string_to_metric_families as parse
print(json.dumps([sample[:3] for family in parse(sys.stdin.read()) for sample in family.samples]))
"""


def lines_of(data):
    return [json.loads(line) for line in data.splitlines()]


def samples_of(data):
    """As Prometheus's own Python client reads them: a name, labels and a value."""
    require("prometheus_client")
    return json.loads(subprocess.run(["/usr/bin/python3", "-Xutf8", "-c", PARSE], input=data,
                                     stdout=subprocess.PIPE, check=True).stdout)


def value_of(samples, name, **labels):
    (value,) = [value for own, own_labels, value in samples
                if own == f"brio_{name}" and labels.items() <= own_labels.items()]
    return value


@brio_only
class Intervals(Case):
    def test_syncs_system_and_period(self):
        (job,) = self.report("--intervals=i --intervals-period=100ms " + flags(
            "rw=write size=80k fsync=2 rate_iops=40"))["jobs"]
        lines = lines_of(self.read("i"))
        self.assertEqual(sum(line["sync"]["ios"] for line in lines), job["sync"]["total_ios"])
        self.assertEqual({line["time_ms"] % 100 for line in lines[:-1]}, {0})
        self.assertTrue(any("clat_ns" in line["sync"] for line in lines))
        self.assertTrue(lines[0]["system"])

    @cases(["i", "-"])
    def test_one_stream_for_a_sweep(self, path):
        self.write("i", "old\n")
        run = self.succeed(f"--intervals={path} --output=x --sweep=bs=4k,8k --repeat=2 "
                           + flags("size=64k"))
        totals = {}
        for line in lines_of(self.read("i") if path == "i" else run.stdout):
            key = line["point"], line["run"]
            totals[key] = totals.get(key, 0) + line["read"]["ios"]
        self.assertEqual(totals, {("bs=4k", 1): 16, ("bs=4k", 2): 16,
                                  ("bs=8k", 1): 8, ("bs=8k", 2): 8})

    def test_sides(self):
        self.write("j.fio", "[a]\nioengine=null\nsize=64k\n")
        self.attempt("compare j.fio --a bs=4k --b bs=8k --pairs=2 --intervals=i")
        self.assertEqual(len({(line["side"], line["run"]) for line in lines_of(self.read("i"))}), 4)

    @cases({"leaves": "", "stops reading": "lines were dropped"})
    def test_a_reader_that(self, behaviour, warning):
        os.mkfifo(self.folder / "i")
        run = self.start("--intervals=i --intervals-period=10ms --output-format=json " + flags(
            "ioengine=null size=400k rate_iops=200 numjobs=20 group_reporting"))
        with open(self.folder / "i", "rb") as reader:
            self.assertEqual(json.loads(reader.readline())["version"], 1)
            if behaviour == "leaves":
                reader.close()
            run.finish()
        self.assertEqual((run.status, run.json["jobs"][0]["read"]["total_ios"]), (0, 2000))
        self.assertRegex(run.stderr, warning or r"\A\Z")

    @cases({"": "io=400KiB", "--output-format=json": '"io_kbytes" : 400,',
            "--output=/dev/stdout": "io=400KiB", "--repeat=2": "io=400KiB"})
    def test_the_report_outlives_the_reader_of_its_pipe(self, line, mention):
        run = self.attempt(f"--intervals=- --intervals-period=10ms {line} "
                           + flags("ioengine=null size=400k rate_iops=400"),
                           wrapper=["bash", "-o", "pipefail", "-c", '"$@" | head -0', "-"])
        self.assertEqual(run.status, 0)
        self.assertIn(mention, run.stderr)

    @cases(["--intervals=i --intervals-period=9ms", "--intervals-period=1"])
    def test_refused(self, line):
        self.refuse(f"{line} {flags('size=4k')}", "--intervals-period")


@brio_only
class Live(Case):
    def test_plain_lines_stay_out_of_json(self):
        run = self.attempt(f"--live {QUICKLY} --output-format=json "
                           + flags(f"{PACED} runtime=1 name=b\033c {PACED} runtime=1"))
        self.assertEqual(len(run.json["jobs"]), 2)
        self.assertRegex(run.stderr, r"job +S +IOPS +BW .* p50 +p99 +max")
        self.assertRegex(run.stderr, r"\nb_c +R +\d+ +\S+/s .*( +[\d.]+[num]s){3} \S")
        self.assertNotRegex(run.stderr, "[\033\r]")

    def test_follows_the_terminal_and_leaves_it_clean(self):
        run = self.start(f"--live {QUICKLY} " + flags(f"{PACED} runtime=1h numjobs=30"),
                         terminal=True, env={"TERM": "xterm"})
        for rows, columns in (10, 40), (6, 100):
            fcntl.ioctl(run._reader, termios.TIOCSWINSZ, struct.pack("4H", rows, columns, 0, 0))
            frame = rf"\r([^\r]*elapsed(?:.*\n){{{rows - 1}}}and {33 - rows} more)\033\[J"
            run.read_until(frame)
            lines = re.search(frame, run.stdout)[1].split("\033[K\r\n")
            self.assertLess(max(map(len, lines)), columns)
            self.assertEqual("BW" in lines[1], columns == 100)
        run.send(signal.SIGINT)
        self.assertRegex(run.finish().stdout, r"A\r\033\[J[^\033]*READ: bw=[^\033]*\Z")


@brio_only
class Metrics(Case):
    def test_totals(self):
        name = 'x"\\y'
        (job,) = self.report(f"--metrics=m.prom --name='{name}' --rw=write --size=64k --fsync=4 "
                             "--numjobs=2 --group_reporting --unlink=1",
                             wrapper=["sh", "-c", 'umask 077; exec "$@"', "-"])["jobs"]
        samples = samples_of(self.read("m.prom"))
        self.assertEqual(value_of(samples, "bytes_total", jobname=name, op="write"), 128 * KIB)
        self.assertEqual(value_of(samples, "operations_total", op="sync"), job["sync"]["total_ios"])
        self.assertEqual(value_of(samples, "latency_seconds_bucket", op="write", le="+Inf"), 32)
        self.assertAlmostEqual(value_of(samples, "latency_max_seconds", op="write") * 1e9,
                               job["write"]["clat_ns"]["max"], places=0)
        self.assertEqual((value_of(samples, "errors_total"), value_of(samples, "running")), (0, 0))
        self.assertEqual(list(self.sizes()), ["m.prom"])
        self.assertEqual((self.folder / "m.prom").stat().st_mode & 0o777, 0o644)

    def test_the_maximum_has_a_wait_in_the_submit_call(self):
        self.make_data(64 * KIB)
        self.faultfs("read,nth=2,delay_ms=200")
        self.succeed("--metrics=m " + flags("directory=mnt size=64k ioengine=libaio"))
        self.assertGreaterEqual(value_of(samples_of(self.read("m")), "latency_max_seconds"), 0.2)

    def test_runs_add_up_by_point(self):
        self.succeed("--metrics=m --sweep=bs=4k,8k --repeat=3 " + flags("size=64k"))
        samples = samples_of(self.read("m"))
        self.assertEqual(value_of(samples, "operations_total", point="bs=8k"), 24)

    def test_errors(self):
        self.make_data(64 * KIB)
        self.faultfs(f"read,nth=2,errno={errno.EIO}")
        self.attempt("--metrics=m " + flags("directory=mnt size=64k"))
        self.assertIn(b'brio_errors_total{jobname="a"} 1\n', self.read("m"))

    @cases([signal.SIGINT, signal.SIGKILL])
    def test_during_and_after(self, number):
        self.write("m", "")
        run = self.start(f"--metrics=m {QUICKLY} " + flags(f"{PACED} runtime=1h"))
        self.wait_until(lambda: re.search(rb'(?s)"read"} [1-9].*brio_running 1\n', self.read("m")),
                        "an update")
        run.send(number)
        self.wait_until(lambda: self.read("m").endswith(b"brio_running 0\n"), "the last update")

    @cases({"missing/m": "No such file", ".": "regular file", "-": "regular file",
            "a.0.0": "a.0.0", "x --output=x": "two outputs", "x --intervals=x": "two outputs"})
    def test_refused(self, path, cause):
        self.make_data(4 * KIB)
        self.refuse(f"--metrics={path} {flags('size=4k')}", cause)

    def test_a_frozen_file_system_holds_up_no_job(self):
        disk = self.loop_device(8 << 20)
        (self.folder / "fs").mkdir()
        folder = str(self.folder / "fs")
        subprocess.run(["mkfs.ext4", "-qF", str(disk.path)], check=True, capture_output=True)
        subprocess.run(["mount", str(disk.path), folder], check=True)
        self.addCleanup(subprocess.run, ["umount", "-l", folder])
        run = self.start(f"--metrics=fs/m --eta=always {QUICKLY} " + flags(f"{PACED} runtime=1h"))
        run.read_until(r"\[eta .*\]\[lat p50=[\d.]+[num]s,p99=[\d.]+[num]s\]")
        subprocess.run(["fsfreeze", "-f", folder], check=True)
        self.addCleanup(subprocess.run, ["fsfreeze", "-u", folder])
        run.read_until(rf"(?s)(?:Jobs:.*?){{{run.stdout.count('Jobs:') + 3}}}")
        run.send(signal.SIGINT)
        self.assertIn("READ: bw=", run.finish().stdout)
        self.assertIn("fs/m has stalled", run.stderr)


class OnHosts(SshCase):
    def test_metrics_and_live(self):
        run = self.succeed(
            f"--metrics=m --live {QUICKLY} --output=x --output-format=json --client=node1 "
            "--client=node2 " + flags(f"{PACED} runtime=1"))
        self.assertRegex(run.stdout, r"node2:a +R +[1-9]")
        samples = samples_of(self.read("m"))
        for host, job in by_host(json.loads(self.read("x"))).items():
            self.assertEqual(value_of(samples, "latency_seconds_count", host=host),
                             job["read"]["total_ios"])

    def test_a_long_host_name_leaves_room_for_the_job(self):
        run = self.succeed(f"--live {QUICKLY} --client=node1.{'rack.' * 8}test "
                           + flags(f"{PACED} runtime=1 name=reader {PACED} runtime=1"))
        self.assertRegex(run.stdout, r"\nnode1\.rack\S*:reader +R ")

    def test_intervals_of_a_sweep(self):
        self.on_two("ioengine=null size=64k", "--intervals=i --sweep=bs=4k,8k --repeat=2")
        for host in NODES:
            self.assertCountEqual({(line["point"], line["run"])
                                   for line in lines_of(self.read(f"i.{host}"))},
                                  [(point, run) for point in ("bs=4k", "bs=8k") for run in (1, 2)])
