"""Every command of every guide runs, shortened, and prints the lines that the guide shows.

In a guide, an `ini` block is a job file that its first line names, an `sh` block holds commands,
and a `text` block holds lines from the output of the last command. "..." stands for omitted text.
"""

import json
import os
import re

from .harness import MIB, Case, needs, settings
from .harness.hosts import SshCase, mpi_environment
from .harness.prerequisites import require
from .harness.process import Process, install_program
from .harness.servers import ServerCase
from .test_manual import BLOCK, GUIDES

SMALLER = {r"\bruntime=\w+": "runtime=20ms", r"\bsize=\w+": "size=1m", r"\bloops=\d+": "loops=2",
           r"\bnrfiles=\d+": "nrfiles=200", r"/mnt/": "./", r"/dev/": "./",
           r"brio (check|quick(?! --files))": r"\g<0> --runtime=20ms --size=4m",
           r"brio quick --files": r"\g<0> --nrfiles=200",
           r"brio peak": r"\g<0> --runtime=10ms --size=4m --ioengine=psync",
           r"brio compare": r"\g<0> --pairs=6",
           r"brio qualify": r"\g<0> --purge=none --yes --tests=latency --runtime=1ms --size=4m"}
# A command that escaped the table above fails at this size of file, or this time.
LARGEST_FILE_BYTES = 16 * MIB
LONGEST_SEC = 25
VERDICTS = 0, 2, 3
# A number with its unit, a unit in a label, or the dash that a table has for a missing number.
QUANTITY = (r"[-+]?\d+(\.\d+)?( ?([kMG]|[KMG]iB|[kMG]?B|[nuµm]?s(ec)?|min|h)\b)?"
            r"|\([num]sec\)|(?<!\S)-(?!\S)")
VERDICT = r"(?m)  (pass|regression|inconclusive|limit missed)$|^(Pass|Regression|Inconclusive):.*"


class Following:
    def follow(self, name, edits=None, varying=None, statuses=(0,), wrapper=(), **environment):
        """`edits` are more replacements in the commands and job files, after those of SMALLER.
        `varying` matches the words of the output that depend on the speed of the machine."""
        require("brio", "O_DIRECT")
        programs = self._root / "bin"
        programs.mkdir(exist_ok=True)
        for suffix in "", "-mpi":
            (programs / f"brio{suffix}").symlink_to(f"{settings.binary}{suffix}")
        environment = {**os.environ, **environment, "PATH": f"{programs}:{os.environ['PATH']}"}
        page = GUIDES[f"doc/guides/{name}.md"]
        for directory in re.findall(r"/mnt/(\w+)", page):
            (self.folder / directory).mkdir(exist_ok=True)

        for language, block in BLOCK.findall(page):
            self.assertIn(language, ("ini", "sh", "text", "yaml"))  # test_recipes.py runs the yaml
            if language == "text":
                self.assert_shows(block, varying)
                continue
            for pattern, replacement in [*SMALLER.items(), *(edits or {}).items()]:
                block = re.sub(pattern, replacement, block)
            if language == "ini":
                self.write(re.match(r"# (\S+)", block)[1], block)
            elif language == "sh":
                for command in block.replace("\\\n", "").splitlines():
                    self.assertNotRegex(command, r"[ =]/", "a command stays in the test's folder")
                    self.assertIn(self.shell(command, wrapper, environment), statuses)

    def shell(self, command, wrapper, environment):
        run = Process([*wrapper, "prlimit", f"--fsize={LARGEST_FILE_BYTES}", "sh", "-c", command],
                      self.folder, environment)
        self.addCleanup(lambda: self.transcript.insert(0, run.close()))
        self.printed = run.finish().stdout + run.stderr
        self.assertLess(run.seconds, LONGEST_SEC)
        return run.status

    def assert_shows(self, shown, varying):
        def labels(text):
            text = re.sub(r"(/mnt|\.)/", "", text)
            text = re.sub(varying, "?", text) if varying else text
            # The spaces before a number pad it to a width, so they too depend on its value.
            return " ".join(re.sub(rf" *(?:{QUANTITY})", "#", text).split())

        printed = labels(self.printed)
        for piece in shown.split("..."):
            self.assertIn(labels(piece), printed)


class Local(Following, Case):
    def test_every_guide_has_a_test(self):
        tests = [name for case in (Local, ObjectStorage, ManyHosts) for name in vars(case)]
        for path in GUIDES:
            self.assertIn("test_" + os.path.basename(path)[:-3].replace("-", "_"), tests)

    def test_good_enough(self):
        """Jobs that must show a sync count their I/Os: in 20 ms a busy disk may make only one."""
        self.follow("good-enough",
                    {"check --runtime=20ms": "check --time_based=0 --number_ios=101",
                     "quick --runtime=20ms": "quick --time_based=0 --number_ios=4"},
                    rf"{VERDICT}|(?s:(Fit|Not fit) for etcd: .*?source: .*)", VERDICTS)

    def test_peak(self):
        self.follow("peak", varying=r"(?s)(?<=IOPS)( with .*?)?, measured|(?<=trials\.)\n.*",
                    statuses=VERDICTS)
        self.assertIn(b"rw=randread", self.read("peak.fio"))

    @needs("Jansson")
    def test_qualify(self):
        self.make_data(4 * MIB, "nvme1n1")
        self.follow("qualify", varying=r"\S*(loop2|nvme1n1)|(?<=Latency: )(not )?steady.*"
                                       r"|(?<=in sectors of).*")

    def test_latency_spike(self):
        self.faultfs("fsync,nth=15,delay_ms=1000")
        self.follow("latency-spike",
                    {r"\./disk": "mnt", r"--time_based --runtime=\w+": "--number_ios=30"},
                    r"(?s)(?<=into its run: ).*")

    def test_compare_file_systems(self):
        self.follow("compare-file-systems", {r"time_based\nruntime=\w+": "number_ios=8"},
                    VERDICT, VERDICTS)

    @needs("Jansson")
    def test_ci(self):
        night = self.report("--name=reads --ioengine=null --size=1m")
        for number, iops in enumerate([2000, 2010, 1990] * 2 + [1000, 1010, 990] * 2):
            night["timestamp_ms"] = (20_000 + number) * 86_400_000
            night["jobs"][0]["read"].update(iops=iops, bw_bytes=iops * 4096)
            self.write(f"nights/2024-10-{10 + number}.json", json.dumps(night))
        self.follow("ci", varying=VERDICT, statuses=VERDICTS)

    def test_burn_in(self):
        damage = "dd if=../zeros of=disk/power.0.0 bs=4k seek=100 conv=notrunc"
        (self._root / "zeros").write_bytes(bytes(4096))
        self.follow("burn-in", {r"brio .*--verify_only.*": rf"\g<0> && {damage} && ! \g<0>"})

    def test_small_files(self):
        self.follow("small-files", {r"--time_based --runtime=\w+": "--number_ios=300"},
                    VERDICT, VERDICTS)

    def test_from_fio(self):
        self.follow("from-fio")


class ObjectStorage(Following, ServerCase):
    def test_object_storage(self):
        server = self.nginx("location = /bench { return 200 '<ListBucketResult/>'; }", tls=True)
        self.follow("object-storage", {r"s3\.example\.com": server.host},
                    wrapper=self.namespace.wrapper(keep=["AWS_CA_BUNDLE"]),
                    AWS_CA_BUNDLE=str(server.certificate))
        self.assertLessEqual({"PUT", "GET", "DELETE"}, {method for method, *_ in server.requests()})
        self.assertEqual([path for path in server.root.rglob("*") if path.is_file()], [])


class ManyHosts(Following, SshCase):
    @needs("MPI")
    def test_many_hosts(self):
        """The ssh on the PATH is the real one, with the test's configuration."""
        (self.home / "disk").mkdir()
        (self._root / "bin").mkdir()
        self.write("ssh", f'#!/bin/sh\nexec {self.ssh.command} "$@"\n')
        install_program(self.folder / "ssh", self._root / "bin/ssh")
        self.follow("many-hosts", **mpi_environment(self._root))
        self.assertIn("All clients", self.printed)
