"""The base of every test: a scratch folder, and ways to run the binary in it."""

import contextlib
import os
import random
import shlex
import shutil
import tempfile
import textwrap
import unittest
from pathlib import Path

from . import settings, tables
from .prerequisites import require
from .process import Process, wait_until
from .rigs import FaultFS, LoopDevice
from .trace import Trace, strace_command

# The file of the job that flags() starts, unless its options name another.
DATA = "a.0.0"

# A command line or job file that holds one of these needs the prerequisite.
IMPLIED = {"ioengine=io_uring": "io_uring", "direct=1": "O_DIRECT", "buffered=0": "O_DIRECT",
           "verify=md5": "OpenSSL", "verify=sha": "OpenSSL", "verify=xxhash": "xxHash"}


def flags(options):
    """Turns "rw=write size=4k" into the flags of a job named a. name=b starts a second job."""
    return shlex.join(["--name=a", *(f"--{option}" for option in shlex.split(options))])


def steady_findings(added):
    """Of a report's "brio", the findings that a busy machine cannot cause."""
    return [finding for finding in added["findings"]
            if finding["id"] not in ("cpu-bound", "stall", "rate-dropped", "noisy-repetitions")]


class Case(unittest.TestCase):
    maxDiff = 2000
    wait_until = staticmethod(wait_until)

    def __init_subclass__(cls):
        super().__init_subclass__()
        tables.expand(cls)

    def __init__(self, name):
        super().__init__(name)
        self.transcript = []

    def setUp(self):
        self._root = Path(tempfile.mkdtemp(prefix="brio-test-", dir=settings.scratch))
        self.addCleanup(shutil.rmtree, self._root)
        self.folder = self._root / "work"
        self.folder.mkdir()

    # Files

    def write(self, name, text):
        path = self.folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(textwrap.dedent(text).lstrip("\n"))

    def make_data(self, size, name=DATA, is_brios=True):
        """Makes a file of random bytes, so that a job needs no layout, and returns them."""
        data = random.Random(name).randbytes(size)
        (self.folder / name).write_bytes(data)
        if is_brios:
            with contextlib.suppress(OSError):
                os.setxattr(self.folder / name, "user.brio", data[:8])
        return data

    def read(self, name=DATA):
        return (self.folder / name).read_bytes()

    def sizes(self):
        """The size of every file in the scratch folder, by name."""
        return {str(path.relative_to(self.folder)): path.stat().st_size
                for path in self.folder.rglob("*") if path.is_file()}

    # Rigs

    def faultfs(self, *rules, cached=False):
        """Jobs reach the faults through directory=mnt."""
        require("FUSE")
        return self._closing(FaultFS(self.folder, rules, cached))

    def loop_device(self, size, sector_size=512):
        """A device over the file "image", which holds random bytes."""
        require("loop devices")
        self.make_data(size, "image")
        return self._closing(LoopDevice(self.folder / "image", sector_size))

    def _closing(self, rig):
        self.addCleanup(rig.close)
        return rig

    # Commands. Each takes a command line, as typed after the program's name.

    def binary(self):
        return settings.binary

    def require_implied(self, text):
        require(*(name for word, name in IMPLIED.items() if word in text))

    def start(self, line, wrapper=(), env=None, **streams):
        self.require_implied(line)
        process = Process([*wrapper, self.binary(), *shlex.split(line)], self.folder,
                          {**os.environ, "LC_ALL": "C", **(env or {})}, **streams)
        self.addCleanup(lambda: process.closed or self.transcript.insert(0, process.close()))
        return process

    def forget(self, process):
        """Closes a run that has passed, and keeps it out of the transcript."""
        process.close()

    def attempt(self, line, **how):
        return self.start(line, **how).finish()

    def succeed(self, line, **how):
        """Also holds every successful run to an empty stderr."""
        run = self.attempt(line, **how)
        self.assertEqual((run.status, run.stderr), (0, ""))
        return run

    def refuse(self, line, *mentions, **how):
        """The command fails, mentions each text on stderr, and leaves the files as they were."""
        before = self.sizes()
        run = self.attempt(line, **how)
        self.assertBetween(run.status, 1, 123)
        for text in mentions:
            self.assertIn(text, run.stderr)
        self.assertEqual(self.sizes(), before)
        return run

    def report(self, line, **how):
        return self.succeed(f"--output-format=json {line}", **how).json

    # Jobs. Each takes options in the form that flags() does.

    def jobs(self, options, **how):
        return self.report(flags(options), **how)["jobs"]

    def job(self, options, **how):
        (job,) = self.jobs(options, **how)
        return job

    def trace(self, options, calls="", inject=None):
        """Runs the job under strace, which records pread64, pwrite64 and the named calls."""
        prefix = Path(tempfile.mkdtemp(dir=self._root), "calls")
        report = self.report(flags(options), wrapper=strace_command(prefix, calls, inject))
        return Trace(prefix, self.folder, report)

    def injecting(self, fault):
        """A wrapper that tampers with a system call, as strace's -e inject describes."""
        return strace_command(self._root / "calls", fault.partition(":")[0], fault)

    def assertBetween(self, value, low, high):
        self.assertTrue(low <= value <= high, f"{value} is not between {low} and {high}")
