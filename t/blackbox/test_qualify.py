"""brio qualify, on files, loop devices and a simulated drive."""

import json
import os
import shlex
import shutil
import signal
import subprocess
from pathlib import Path

from .disks import DISK_BYTES, DiskCase, counted_since, statistics
from .harness import KIB, MIB, Case, brio_only, cases, needs, settings
from .harness.pages import Page

ROOT = Path(__file__).parents[2]
SAMPLE = ROOT / "t/samples/qualification-1/drive.json"
SATURATE = "--tests=write-saturation --runtime=20ms"
ON_FILE = "qualify data --purge=none --yes --direct=0"
SAVED = "brio-qualify-data.json"


class QualifyCase(Case):
    def qualify(self, line):
        return self.report(line)["brio"]["qualification"]

    def saved(self, name=SAVED):
        return json.loads((self.folder / name).read_text())["brio"]["qualification"]

    def interrupt(self, line, pattern, number=signal.SIGINT):
        run = self.start(line)
        run.read_until(pattern)
        run.send(number)
        return run.finish()


@brio_only
@needs("plugins")
class SimulatedDrive(QualifyCase):
    """It makes 2,000 reads a second, and 4,000 writes before its cliff and 1,000 after."""

    LINE = f"{ON_FILE} --ioengine=external:./ssd.so --numjobs=1 --iodepth=1"

    def setUp(self):
        super().setUp()
        self.make_data(4 * MIB, "data")
        subprocess.run(["cc", "-shared", "-fPIC", "-D_GNU_SOURCE", f"-I{ROOT}",
                        ROOT / "t/engine/ssd.c", "-o", self.folder / "ssd.so"], check=True)

    def test_steady_state_lies_beyond_the_cliff(self):
        (test,) = self.qualify(
            f"{self.LINE} --tests=throughput --runtime=150ms --ssd_cliff=1300")["tests"]
        self.assertEqual((test["name"], test["steady"]), ("throughput", True))
        self.assertGreaterEqual(test["cycles"][0]["window"][0], 3)
        self.assertEqual([(cell["bs"], cell["read_percent"]) for cell in test["cells"]],
                         [(128 * KIB, 100), (128 * KIB, 0), (MIB, 100), (MIB, 0)])
        for cell, iops in zip(test["cells"], [2000, 1000] * 2):
            self.assertBetween(cell["iops"], 0.7 * iops, 1.05 * iops)
            self.assertAlmostEqual(cell["bw_bytes"] / cell["iops"] / cell["bs"], 1)
            self.assertBetween(cell["lat_mean_ns"] * cell["iops"] / 1e9, 0.4, 1.01)

    def test_write_cliff(self):
        (test,) = self.qualify(f"{self.LINE} --tests=write-saturation --runtime=150ms "
                               "--ssd_cliff=2400")["tests"]
        (cycle,) = test["cycles"]
        (history,) = cycle["history"]
        self.assertEqual((cycle["ending"], cycle["preconditioned"]), ("write-limit", False))
        self.assertBetween(max(history["iops"]), 2500, 4200)
        self.assertBetween(test["cells"][0]["iops"], 700, 1050)
        self.assertBetween(16 * MIB, sum(history["written_bytes"][:-1]) + 1,
                           sum(history["written_bytes"]))

    def test_drive_that_never_settles(self):
        result = self.qualify(f"{self.LINE} --tests=throughput --runtime=5ms --size=1m "
                              "--ssd_swings=1 --html=sheet.html")
        (test,) = result["tests"]
        self.assertEqual((test["steady"], test["rounds"], result["complete"]), (False, 50, True))
        self.assertEqual([cycle["window"] for cycle in test["cycles"]], [[21, 22, 23, 24, 25]] * 2)
        self.assertIn("not steady after 25 rounds", Page(self.read("sheet.html").decode()).text)

    def logged_jobs(self):
        return [[(kind, int(offset), int(size))
                 for kind, offset, size in map(str.split, job.splitlines())]
                for job in self.read("log").decode().split("job\n")[1:]]

    def test_sequential_rounds_go_on_through_the_range(self):
        os.truncate(self.folder / "data", 4096 * MIB)
        self.interrupt(f"{self.LINE} --tests=throughput --runtime=1ms --ssd_log=log", "round 3")
        _, _, first, reads, second, _, third, *_ = self.logged_jobs()
        writes = first + second + third
        self.assertEqual(writes, [("write", 128 * KIB * n, 128 * KIB) for n in range(len(writes))])
        self.assertEqual([at for _, at, _ in reads[:1]], [128 * KIB * len(first)][:len(reads)])

    def test_what_the_drive_is_asked_for(self):
        self.interrupt(f"{self.LINE} --tests=iops --class=client --runtime=2ms --ssd_log=log",
                       "round 2")
        fill, *cells = self.logged_jobs()[:1 + 2 * 56]
        self.assertEqual(fill, [("write", at % (3 * MIB), 128 * KIB)
                                for at in range(0, 8 * MIB, 128 * KIB)])
        sizes = [int(size * KIB) for size in (1024, 128, 64, 32, 16, 8, 4, 0.5)]
        for index, ops in enumerate(cells):
            self.assertLessEqual({size for *_, size in ops}, {sizes[index % 8]})
        self.assertEqual(max(at + size for ops in cells for _, at, size in ops), 3 * MIB)
        for mix, percent in enumerate([100, 95, 65, 50, 35, 5, 0]):
            reads = [op[0] == "read" for ops in cells[8 * mix:8 * mix + 8] for op in ops]
            self.assertAlmostEqual(100 * sum(reads) / len(reads), percent, delta=4)
        self.assertNotEqual([ops[:5] for ops in cells[:56]], [ops[:5] for ops in cells[56:]])


@brio_only
class Refusals(QualifyCase):
    @cases({
        "data --yes": ("a file", "--purge=none"),
        "data --yes --purge=format": ("a file", "--purge=none"),
        "data --purge=none": ("no terminal", "--yes"),
        "missing --yes --purge=none": ("missing", "does not exist"),
        ". --yes --purge=none": ("neither",),
        "--yes": ("one block device",),
        "data --yes --purge=none --tests=speed": ("--tests", "speed"),
        "data --yes --purge=none --bs=8k": ("--bs=8k", "own jobs"),
        "data --yes --purge=none --allow_mounted_write=1": ("--allow_mounted_write",),
        "data --yes --purge=none --readonly": ("--readonly",),
        "data --yes --purge=none --runtime=0": ("--runtime",),
        "data --yes --purge=none --size=8m": ("--size", "4 MiB"),
        "data --yes --purge=none --size=1m": ("too small",),
        "data --yes --purge=none --ioengine=null": ("--ioengine=null",),
        "data --yes --purge=none --direct=0 --html=data": ("--html",),
        f"data --yes --purge=none --direct=0 --output={SAVED}": ("--output", "saved"),
        "data --yes --purge=none --direct=0 --aux-path=missing": ("--aux-path",),
        "data --yes --purge=none --direct=0 --resume": ("--resume", SAVED),
    })
    def test_file_is_left_alone(self, line, *mentions):
        data = self.make_data(4 * MIB, "data")
        self.refuse(f"qualify {line}", *mentions)
        self.assertEqual(self.read("data"), data)

    @cases({"link": ("link", 128), "file": ("data", 1)})
    def test_name_that_comes_to_mean_another_file(self, _, name, status):
        self.make_data(4 * MIB, "data")
        other = self.make_data(4 * MIB, "other")
        os.symlink("data", self.folder / "link")
        os.symlink("other", self.folder / "new")
        run = self.start(f"{ON_FILE} --tests=latency --runtime=60ms".replace("data", name))
        run.read_until("round 1")
        os.rename(self.folder / "new", self.folder / name)
        if name == "link":
            run.read_until("round 3")
            run.send(signal.SIGINT)
        ended = run.finish()
        self.assertEqual((ended.status, self.read("other") == other), (status, True))
        self.assertEqual("no longer the device" in ended.stderr, name == "data")

    def test_flags_need_qualify(self):
        self.refuse("--name=a --size=4k --yes", "--yes")

    @cases({"y": (b"y\n", 0), "n": (b"n\n", 1)})
    def test_question(self, _, answer, status):
        data = self.make_data(4 * MIB, "data")
        keyboard, terminal = os.openpty()
        with open(keyboard, "r+b", buffering=0) as screen, open(terminal, "rb") as stream:
            screen.write(answer)
            run = subprocess.run(
                [settings.binary, *shlex.split(f"{ON_FILE} {SATURATE}".replace("--yes", ""))],
                cwd=self.folder, stdin=stream, capture_output=True, timeout=settings.TIMEOUT_SEC)
        self.assertIn(b"destroys all data on data (4 MiB)", run.stdout)
        self.assertEqual((run.returncode, self.read("data") == data), (status, bool(status)))


@brio_only
class Devices(QualifyCase, DiskCase):
    def test_dry_run_shows_only_the_plan(self):
        disk = self.make_ext4(self.blank_disk())
        before, files = statistics(disk), self.sizes()
        plan = self.succeed(f"qualify {disk} --yes --dry-run --html=sheet.html").stdout
        for words in f"destroys all data on {disk}", "ext4", "5.8 h to 52.8 h", "is a discard":
            self.assertIn(words, plan)
        self.assertEqual((statistics(disk), self.sizes()), (before, files))

    @cases(["--yes", "--yes --purge=none", "--dry-run"])
    def test_mounted_partition(self, flags):
        disk, first, _ = self.partitioned_disk()
        self.mount(first)
        self.refuse_untouched(disk, f"qualify {disk} {flags} {SATURATE}", "mounted")

    def test_format_needs_nvme(self):
        disk = self.blank_disk()
        self.refuse_untouched(disk, f"qualify {disk} --yes --purge=format", "not an NVMe")

    def test_protected_signature(self):
        disk = self.make_ext4(self.blank_disk())
        self.refuse_untouched(disk, f"qualify {disk} --yes {SATURATE}", "ext4",
                              env={"BRIO_OVERWRITE_SIGNATURE": "never"})

    def test_purge_for_each_cycle_and_every_write_counted(self):
        disk = self.blank_disk()
        before = statistics(disk)
        result = self.qualify(f"qualify {disk} --yes --tests=throughput,wsat --runtime=1ms")
        written = sum(sum(cell["written_bytes"]) for test in result["tests"]
                      for cycle in test["cycles"] for cell in cycle["history"])
        counted = counted_since(before, disk)
        self.assertEqual(counted["discard_sectors"] * 512, 3 * DISK_BYTES)
        self.assertEqual(counted["write_sectors"] * 512, written + 2 * 2 * DISK_BYTES)

    def test_large_sectors_and_exclusive_use(self):
        device = self.loop_device(4 * MIB, sector_size=4096)
        line = f"qualify {device.path} --yes --tests=latency --runtime=100ms"
        run = self.start(line)
        run.read_until("round 1")
        run.send(signal.SIGSTOP)
        self.assertRaises(OSError, self.hold, device.path)
        run.send(signal.SIGINT, signal.SIGCONT)
        run.finish()
        result = self.saved(f"brio-qualify-{device.name}.json")
        self.assertEqual({cell["bs"] for cell in result["tests"][0]["cells"]}, {4096, 8192})
        self.assertIn("0.5 KiB cells are left out", " ".join(result["departures"]))


@brio_only
@needs("Jansson")
class Saved(QualifyCase):
    LINE = f"{ON_FILE} --tests=throughput --numjobs=1 --size=2m --runtime=5ms"

    def setUp(self):
        super().setUp()
        self.make_data(4 * MIB, "data")

    @cases({"Ctrl-C": (signal.SIGINT, 128), "kill": (signal.SIGKILL, -signal.SIGKILL)})
    def test_resume(self, _, number, status):
        line = f"{self.LINE} --runtime=60ms"
        self.assertEqual(self.interrupt(line, "round 2", number).status, status)
        before = self.saved()
        self.assertFalse(before["complete"])
        self.refuse(line, SAVED, "--resume")
        self.refuse(f"{line} --resume --class=client", "--class=enterprise", "--class=client")
        self.refuse(f"{line} --resume --runtime=1", "--runtime=0.06s")
        (self.folder / "other").mkdir()
        self.make_data(4 * MIB, "other/data")
        self.refuse(f"{line} --resume".replace("data", "other/data"), "another device")

        rounds = before["tests"][0]["cycles"][0]["history"][1]["iops"]
        run = self.interrupt(f"{line} --resume", r"round \d+,")
        self.assertNotIn("128 KiB: preconditioning", run.stdout)
        after = self.saved()
        self.assertEqual(after["tests"][0]["cycles"][0]["history"][1]["iops"][:len(rounds)], rounds)
        self.assertGreater(after["tests"][0]["rounds"], before["tests"][0]["rounds"])
        self.assertIn("resumed", after["departures"][-1])

    def test_report_gives_the_same_sheet(self):
        self.succeed(f"{self.LINE} --html=live.html --output-format=json --output=result.json")
        data = self.read("data")
        for index, line in enumerate(["report result.json", f"report {SAVED}",
                                      f"{self.LINE} --resume"]):
            self.succeed(f"{line} --html={index}.html")
            self.assertEqual(self.read(f"{index}.html"), self.read("live.html"))
        self.assertEqual(self.read("data"), data)

    def test_failed_write_ends_the_run(self):
        self.faultfs("write,from=40,errno=5")
        run = self.attempt(self.LINE.replace("data", "mnt/data"))
        self.assertEqual((run.status, self.saved()["complete"]), (1, False))
        self.assertIn("Input/output error", run.stderr)

    def test_sample_of_version_1(self):
        self.succeed(f"report {SAMPLE} --html=sheet.html")
        page = Page(self.read("sheet.html").decode())
        result = json.loads(SAMPLE.read_text())["brio"]["qualification"]
        self.assertLessEqual({"Convergence", "The write cliff"}, set(page.figures))
        self.assertLessEqual(set(result["departures"]), set(page.texts("li")))
        self.assertIn("PTS-style", page.texts("h1")[0])
        self.assertNotIn("complian", page.text)
        iops = next(cell["iops"] for cell in result["tests"][0]["cells"]
                    if (cell["bs"], cell["read_percent"]) == (4096, 65))
        self.assertEqual((page.table()[1]["IOPS"], page.table()[1]["65/35"]),
                         ("4 KiB", f"{iops / 1000:.2f}k"))

    def test_other_commands_say_what_it_is(self):
        shutil.copy(SAMPLE, self.folder / "a.json")
        self.refuse("compare a.json a.json", "qualification")
        self.refuse("report a.json --markdown=a.md", "qualification")

    def test_later_version(self):
        self.write("a.json", SAMPLE.read_text().replace('"version" : 1,', '"version" : 2,'))
        self.refuse("report a.json", "version 1")
