"""brio quick: the built-in profile, and its scratch file."""

import os
import re
from pathlib import Path
from signal import SIGINT, SIGKILL

from .disks import DiskCase
from .harness import Case, brio_only, cases, needs

PROFILE = Path(__file__).parents[2] / "examples" / "quick.fio"
SHORT = "--runtime=100ms --size=8m"


@brio_only
@needs("O_DIRECT")
class Quick(Case):
    def test_one_table(self):
        run = self.succeed(f"quick {SHORT}")
        self.assertEqual(re.findall(r"(?m)^(\S+) +(?:read|write) ", run.stdout),
                         re.findall(r"(?m)^\[(?!global)(.*)\]", PROFILE.read_text()))
        self.assertRegex(run.stdout, r"(?m)^commit-4k +sync ")
        self.assertEqual(self.sizes(), {})

    def test_the_report_names_the_folder(self):
        run = self.succeed(f"quick . {SHORT} --section=rand-read-4k-qd32 --direct=0"
                           " --output-format=json")
        self.assertRegex(run.json["brio"]["environment"]["storage"][0]["path"], r"^\./brio-quick")
        self.assertNotIn("/proc/self", run.stdout)

    def test_it_is_the_example(self):
        self.assertEqual(self.succeed("quick --showcmd").stdout,
                         self.succeed(f"{PROFILE} --showcmd").stdout)

    def test_leaves_a_namesake_alone(self):
        data = self.make_data(100, "quick.dat")
        self.succeed(f"quick {SHORT} --section=commit-4k")
        self.assertEqual((self.read("quick.dat"), len(self.sizes())), (data, 1))

    @cases({"interrupted": SIGINT, "killed": SIGKILL})
    def test_scratch_file_is_in_the_folder_and_never_stays(self, _, signal):
        (self.folder / "there").mkdir()
        run = self.start("quick there --size=8m --runtime=1h", terminal=True)
        run.read_until(r"\d+s left")
        self.assertIn(f"{self.folder}/there/brio-quick", os.readlink(f"/proc/{run.pid}/fd/3"))
        run.send(signal)
        run.finish()
        self.assertEqual(self.sizes(), {})

    @cases({"nowhere": "nowhere", "a b": "one directory", "--filename=x": "--filename",
            "--name=x": "--name", "--readonly": "readonly", "''": "empty",
            "--sweep=directory=.": "--directory"})
    def test_refused(self, line, mention):
        self.refuse(f"quick {line}", mention)


@brio_only
class BlockDevice(DiskCase):
    def test_a_mounted_device_is_only_read(self):
        disk = self.blank_disk()
        self.mount(disk)
        image = self.read("disk0")
        jobs = self.report(f"quick {disk} --runtime=100ms")["jobs"]
        self.assertEqual([job["read"]["total_ios"] > 0 for job in jobs], [True] * 4)
        self.assertTrue(self.read("disk0") == image)

    @cases({"--rw=randrw": "--rw", "--sweep=rw=read,trim": "--rw=trim",
            "--section=commit-4k": "--section"})
    def test_writes_are_refused(self, line, mention):
        disk = self.blank_disk()
        self.refuse_untouched(disk, f"quick {disk} {line}", mention, "only reads")
