"""The manual is true: its commands and job files run, and its links lead somewhere."""

import os
import re
import shutil
import subprocess
import unittest
from pathlib import Path

from .harness import Case, brio_only, cases, needs, settings
from .harness.hosts import MpiCase, SshCase, mpi_environment
from .harness.prerequisites import require
from .harness.process import Process
from .test_examples import shortened

ROOT = Path(__file__).parents[2]
PAGES = {str(path.relative_to(ROOT)): path.read_text()
         for path in [ROOT / "README.md", ROOT / "t/README.md", *sorted(ROOT.glob("doc/*.md"))]}
# test_guides.py runs their commands.
GUIDES = {str(path.relative_to(ROOT)): path.read_text()
          for path in sorted(ROOT.glob("doc/guides/*.md"))}
BLOCK = re.compile(r"(?ms)^```(\w*)\n(.*?)^```")
COMMAND = re.compile(r"(?m)^(?:\$ )?((?:\./brio|brio|jq) .*)")
# Each command runs as it stands, but for less time, on less data, and inside the test's folder.
SMALLER = {r"--runtime=\S+": "--runtime=100ms", r"--size=\d+[mg]": "--size=1m",
           r"--nrfiles=\d+": "--nrfiles=10", r"--repeat=\d+": "--repeat=3",
           r"--pairs=\d+": "--pairs=5", r"\.\.\d+": "..4", r"/(mnt|other)/": "./",
           r"brio check": "brio check --runtime=50ms --size=4m",
           r"brio peak": "brio peak --runtime=10ms --size=1m",
           r"brio quick": "brio quick --runtime=50ms --size=4m"}
OWN_JOB = "[db]\nsize=64k\nrw=randread\n"
VERDICTS = (0, 2, 3)


def commands_of(page):
    return [command for language, block in BLOCK.findall(page) if not language
            for command in COMMAND.findall(block.replace("\\\n", " "))]


@brio_only
class Commands(Case):
    def furnish(self):
        for name in "db", "old", "new", "job":
            self.write(f"{name}.fio", OWN_JOB)
        for path in ROOT.glob("examples/*.fio"):
            self.write(f"examples/{path.name}",
                       shortened(path.read_text()).replace("300ms", "50ms"))
        for name in "old", "new", "disk":
            (self.folder / name).mkdir()
        (self.folder / "brio").symlink_to(settings.binary)

    def shell(self, command):
        run = Process(["bash", "-o", "pipefail", "-c", command], self.folder,
                      {**os.environ, "PATH": f"{self.folder}:{os.environ['PATH']}"})
        self.addCleanup(lambda: self.transcript.insert(0, run.close()))
        return run.finish()

    @needs("O_DIRECT")
    @cases({name: page for name, page in PAGES.items() if commands_of(page)})
    def test_run_in_order(self, _, page):
        self.furnish()
        for command in commands_of(page):
            self.require_implied(command)
            if ".json " in command + " " and re.search("compare|report", command):
                require("Jansson")
            if "brio record" in command:
                require("strace")
            if not shutil.which(command.split()[0].removeprefix("./"), path=f"{self.folder}:"
                                + os.environ["PATH"]):
                raise unittest.SkipTest(f"needs {command.split()[0]}")
            for pattern, smaller in SMALLER.items():
                command = re.sub(pattern, smaller, command)
            self.assertNotRegex(command, r"[ =]/", "a command stays inside the test's folder")
            judges = re.search("compare|brio check|(--sweep|brio peak).*--fail-if", command)
            self.assertIn(self.shell(command).status, VERDICTS if judges else [0])

    @cases({f"{name} {number}": block for name, page in PAGES.items()
            for number, (language, block) in enumerate(BLOCK.findall(page)) if language == "ini"})
    def test_job_file(self, _, text):
        self.write("a.fio", shortened(text))
        self.assertGreater(len(self.report("a.fio")["jobs"]), 1)


def launches(program):
    """The lines of the sh blocks that start this program."""
    return {f"{name} {line}": line for name, page in PAGES.items()
            for language, block in BLOCK.findall(page) if language == "sh"
            for line in block.splitlines() if re.match(program, line)}


class Launching:
    def assert_runs_on_two(self, command, programs, environment):
        self.write("job.fio", OWN_JOB)
        run = Process(["sh", "-c", command], self.folder,
                      {**os.environ, **environment, "PATH": f"{programs}:{os.environ['PATH']}"})
        self.addCleanup(lambda: self.transcript.insert(0, run.close()))
        self.assertEqual(run.finish().status, 0)
        self.assertRegex(run.stdout, r"(?s)All clients.*io=128KiB")


class OverSsh(Launching, SshCase):
    @cases(launches("brio .*--client"))
    def test_command(self, _, command):
        """The ssh on the PATH is the real one, with the test's configuration."""
        ssh = self.ssh.own / "bin/ssh"
        subprocess.run(["install", "/dev/stdin", ssh], text=True, check=True,
                       input=f'#!/bin/sh\nexec {self.ssh.command} "$@"\n')
        self.assert_runs_on_two(command, ssh.parent, {})


class UnderMpi(Launching, MpiCase):
    @cases(launches("mpirun "))
    def test_command(self, _, command):
        (self.folder / "brio-mpi").symlink_to(f"{settings.binary}-mpi")
        self.assert_runs_on_two(command, self.folder, mpi_environment(self._root))


def anchors_of(page):
    return {re.sub(r"[^\w\- ]", "", title.lower()).replace(" ", "-")
            for title in re.findall(r"(?m)^#+ (.*)", BLOCK.sub("", page))}


class Links(Case):
    @cases({**PAGES, **GUIDES})
    def test_lead_somewhere(self, name, page):
        for target in re.findall(r"\]\((?!https?:)(.*?)\)", page):
            path, _, anchor = target.partition("#")
            file = (ROOT / name).parent / path if path else ROOT / name
            self.assertTrue(file.exists(), target)
            if anchor:
                self.assertIn(anchor, anchors_of(file.read_text()), target)

    def test_the_readme_lists_every_page(self):
        self.assertEqual([name for name in (*PAGES, *GUIDES)
                          if f"]({name})" not in PAGES["README.md"]],
                         ["README.md"])
