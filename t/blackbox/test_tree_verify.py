"""Verify with file_ops: each fault is named, and a healthy tree raises no alarm."""

import errno
import os
import random
import shutil
import signal
from pathlib import Path

from .harness import VerifyCase, cases, flags
from .harness.trees import WAYS, entries

TREE = "nrfiles=6 dir_width=2 filesize=3000 verify=crc32c"
CHECKS = ["file_ops=read", "file_ops=read ioengine=io_uring iodepth=4", "file_ops=read iodepth=4",
          "file_ops=create verify_only=1", "file_ops=stat"]
SAMPLE = Path(__file__).parents[1] / "samples/tree-1"


class TreeVerifyCase(VerifyCase):
    def files(self):
        return entries(self.folder)

    def states(self):
        return list(self.folder.glob("tree-*-verify.state"))

    def verdicts(self, options):
        return [(os.path.basename(failure["file"]), failure["verdict"])
                for failure in self.fails(options).failures]


class Verdicts(TreeVerifyCase):
    def damage(self, fault):
        self.passes(f"{TREE} file_ops=create")
        path = self.files()[2]
        old = path.read_bytes()
        self.passes(f"{TREE} file_ops=overwrite")
        new = path.read_bytes()
        path.unlink()
        if fault != "missing":
            path.write_bytes({
                "bit": new[:2999] + bytes([new[2999] ^ 1]), "short": new[:2048], "empty": b"",
                "stamp": new[:8] + bytes([new[8] ^ 1]) + new[9:], "long": new + b"x",
                "zeros": new[:512] + bytes(512) + new[1024:], "old": old,
                "noise": random.Random(1).randbytes(3000), "half": new[:1024] + old[1024:],
                "other": self.files()[0].read_bytes(), "moved": new[:512] * 2 + new[1024:]}[fault])

    VERDICTS = {"bit": "corrupt", "stamp": "corrupt", "long": "corrupt", "short": "lost",
                "empty": "lost", "missing": "lost", "zeros": "lost", "noise": "lost",
                "other": "misdirected", "moved": "misdirected", "half": "torn"}

    @cases({**VERDICTS, "old": "stale"})
    def test_with_a_state(self, fault, verdict):
        self.damage(fault)
        self.assertEqual(self.verdicts(f"{TREE} file_ops=read"), [("f2", verdict)])

    @cases(VERDICTS)
    def test_without_a_state(self, fault, verdict):
        self.damage(fault)
        self.assertEqual(self.verdicts(f"{TREE} file_ops=read verify_state_load=0"),
                         [("f2", verdict)])

    @cases([f"{fault} {check}" for fault in ("bit", "missing") for check in CHECKS[1:]])
    def test_every_kind_of_check(self, words):
        fault, check = words.split(" ", 1)
        self.damage(fault)
        for _ in range(2):
            self.assertEqual(self.verdicts(f"{TREE} {check}"), [("f2", self.VERDICTS[fault])])

    def test_a_lost_rename(self):
        self.passes(f"{TREE} file_ops=rename")
        self.files()[2].rename(self.files()[2].with_name("f2"))
        self.assertEqual(self.verdicts(f"{TREE} file_ops=read"), [("f2", "stale")])

    def test_a_rename_that_left_both_names(self):
        self.passes(f"{TREE} file_ops=rename")
        for path in self.files():
            shutil.copy(path, path.with_name("f" + path.name[1:]))
        self.assertEqual(self.verdicts(f"{TREE} file_ops=read verify_fatal=0"),
                         [(f"f{number}", "stale") for number in range(6)])
        self.passes(f"{TREE} file_ops=create")
        self.assertEqual(len(self.files()), 6)

    def test_a_lost_delete(self):
        self.passes(f"{TREE} file_ops=create")
        path = self.files()[2]
        data = path.read_bytes()
        self.passes(f"{TREE} file_ops=delete")
        path.write_bytes(data)
        self.assertEqual(self.verdicts(f"{TREE} file_ops=delete verify_only=1"), [("f2", "stale")])

    def test_a_lost_append(self):
        self.passes(f"{TREE} file_ops=append")
        os.truncate(self.files()[2], 3000)
        self.assertEqual(self.verdicts(f"{TREE} file_ops=read"), [("f2", "lost")])

    def test_a_lost_mkdir(self):
        self.passes(f"{TREE} file_ops=mkdir")
        entries(self.folder, "m")[2].rmdir()
        self.assertEqual(self.verdicts(f"{TREE} file_ops=mkdir verify_only=1"), [("m2", "lost")])

    def test_a_job_of_directories_keeps_the_files_under_watch(self):
        self.passes(f"{TREE} file_ops=create verify_state_save=0")
        self.passes(f"{TREE} file_ops=mkdir")
        self.flip(100, self.files()[2])
        self.assertEqual(self.verdicts(f"{TREE} file_ops=read"), [("f2", "corrupt")])

    @cases([f"{fault} {way}" for fault in ("flip", "drop") for way in WAYS])
    def test_a_fault_while_writing(self, words):
        fault, way = words.split(" ", 1)
        (self.folder / "t").mkdir()
        self.faultfs(f"write,nth=3,{fault}")
        ((_, verdict),) = self.verdicts(f"{TREE} directory=mnt/t file_ops=create {way}")
        self.assertEqual(verdict, {"flip": "corrupt", "drop": "lost"}[fault])


class Healthy(TreeVerifyCase):
    @cases([str(seed) for seed in range(int(os.environ.get("TREE_SEEDS", "12")))])
    def test_random_commands(self, seed):
        draw = random.Random(seed)
        tree = " ".join(map(draw.choice, [
            ["nrfiles=3", "nrfiles=20"], ["", "dir_width=3", "dir_depth=2 dir_width=2"],
            ["filesize=1-40", "filesize=500-9000", "filesize=4k", "filesize_split=0/30:5000/70"],
            ["", "numjobs=2", "numjobs=2 shared_tree=1"], ["verify=crc32c"]]))
        for _ in range(4):
            ops = draw.sample(["create", "read", "overwrite", "append", "stat", "rename", "delete",
                               "mkdir", "rmdir"], draw.choice([1, 1, 2, 4, 9]))
            # Only a job that makes the files anew can do without knowing which were deleted.
            loads = set(ops) <= {"read", "stat", "mkdir", "rmdir"}
            self.passes(f"{tree} file_ops={':'.join(ops)} " + " ".join(map(draw.choice, [
                WAYS, ["", "bs=512", "bs=64k", "direct=1"], ["", "rw=randrw", "do_verify=0"],
                ["", "loops=3", "number_ios=2", "number_ios=150", "time_based runtime=30ms"],
                ["", "", "random_distribution=zipf:1.2", f"verify_state_load={int(loads)}"]])))
        self.passes(f"{tree} file_ops=read")
        self.assertEqual(self.passes(f"{tree} file_ops=read verify_only=1").verified,
                         sum(path.stat().st_size for path in self.files()))

    def test_a_failed_write_is_no_alarm_later(self):
        (self.folder / "t").mkdir()
        self.faultfs(f"write,nth=3,errno={errno.EIO}")
        self.assertEqual(self.attempt(flags(f"{TREE} directory=mnt/t file_ops=create")).status, 1)
        self.assertEqual(self.passes(f"{TREE} directory=mnt/t file_ops=read").verified, 18000)


class States(TreeVerifyCase):
    def stopped_by(self, number):
        run = self.start(flags(f"{TREE} file_ops=rename:append:create:delete iodepth=4 time_based"
                               " runtime=1h rate_iops=500"))
        self.wait_until(lambda: any(self.folder.glob("*/r*")), "a rename")
        run.send(number)
        run.finish()

    def test_after_an_interrupt(self):
        self.stopped_by(signal.SIGINT)
        self.assertGreaterEqual(self.passes(f"{TREE} file_ops=read").verified, 18000)

    def test_a_job_that_never_ended(self):
        run = self.start(flags(f"{TREE} file_ops=rename time_based runtime=1h rate_iops=9 thread"))
        self.wait_until(lambda: any(self.folder.glob("*/r*")), "a rename")
        run.send(signal.SIGKILL)
        run.finish()
        self.refuse(flags(f"{TREE} file_ops=read"), "never ended")
        self.assertEqual(self.passes(f"{TREE} file_ops=read verify_state_load=0").verified, 18000)

    def test_a_damaged_state(self):
        self.passes(f"{TREE} file_ops=create")
        self.flip(50, self.states()[0])
        self.refuse(flags(f"{TREE} file_ops=read"), "damaged")

    def test_a_change_without_verify_removes_the_state(self):
        self.passes(f"{TREE} file_ops=create")
        self.assertEqual(len(self.states()), 1)
        self.job(f"{TREE} file_ops=rename verify=0")
        self.assertEqual(self.states(), [])

    def test_readonly(self):
        self.passes(f"{TREE} file_ops=create")
        report = self.report("--readonly " + flags(f"{TREE} file_ops=create verify_only=1"))
        self.assertEqual(report["brio"]["verify"][0]["verified_bytes"], 18000)

    def test_the_sample_of_version_1(self):
        tree = "nrfiles=4 dir_width=2 filesize=20-1100 verify=crc32c"
        self.passes(f"{tree} file_ops=create")
        (state,) = self.states()  # its name depends on the folder
        for leaf in self.folder.glob("brio-*"):
            shutil.rmtree(leaf)
        shutil.copytree(SAMPLE, self.folder, dirs_exist_ok=True)
        (self.folder / "verify.state").rename(state)
        check = f"{tree} file_ops=read verify_only=1"
        self.assertEqual(self.passes(check).verified,
                         sum(path.stat().st_size for path in entries(SAMPLE)))
        self.files()[0].unlink()
        self.assertEqual([verdict for _, verdict in self.verdicts(check)], ["lost"])
