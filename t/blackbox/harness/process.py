"""One run of the binary: its streams, its workers and its end."""

import contextlib
import glob
import json
import os
import re
import select
import shlex
import signal
import subprocess
import tempfile
import time
from pathlib import Path

from . import settings


def wait_until(condition, what):
    """Polls until the condition returns something true, and returns that."""
    deadline = time.monotonic() + settings.TIMEOUT_SEC
    while not (value := condition()):
        if time.monotonic() > deadline:
            raise AssertionError(f"timed out waiting for {what}")
        time.sleep(0.01)
    return value


class Process:
    """After finish(), status, stdout, stderr and seconds hold the outcome."""

    def __init__(self, command, folder, environment, stdin="", terminal=False):
        self.command = [str(word) for word in command]
        self.folder = folder
        self.status = self.seconds = None
        self.closed = False
        self.output = b""
        self._errors = tempfile.TemporaryFile()
        self._reader, writer = os.openpty() if terminal else os.pipe()
        self._began = time.monotonic()
        with tempfile.TemporaryFile() as source:
            source.write(stdin.encode())
            source.seek(0)
            self._child = subprocess.Popen(self.command, cwd=folder, env=environment, stdin=source,
                                           stdout=writer, stderr=self._errors,
                                           start_new_session=True)
        os.close(writer)
        self.pid = self._child.pid

    @property
    def stdout(self):
        return self.output.decode(errors="replace")

    @property
    def stderr(self):
        return os.pread(self._errors.fileno(), 1 << 20, 0).decode(errors="replace")

    @property
    def json(self):
        """The whole of stdout, as one document."""
        return json.loads(self.stdout)

    def _read(self):
        """Takes in more of stdout. Returns false at its end."""
        left_sec = self._began + settings.TIMEOUT_SEC - time.monotonic()
        if left_sec < 0 or not select.select([self._reader], [], [], left_sec)[0]:
            raise AssertionError(f"the command took more than {settings.TIMEOUT_SEC} s")
        try:
            chunk = os.read(self._reader, 1 << 16)
        except OSError:  # how a terminal says that its last writer has gone
            return False
        self.output += chunk
        return bool(chunk)

    def read_until(self, pattern):
        while not re.search(pattern, self.stdout):
            if not self._read():
                raise AssertionError(f"stdout ended without {pattern!r}")

    def type(self, keys):
        """At the terminal of a run that has one."""
        os.write(self._reader, keys)

    def send(self, *signals):
        for number in signals:
            self._child.send_signal(number)

    def wait(self):
        """Waits for the supervisor alone; a worker may still hold stdout."""
        self.status = self._child.wait(settings.TIMEOUT_SEC)
        self.seconds = time.monotonic() - self._began
        return self.status

    def finish(self):
        while self._read():
            pass
        self.wait()
        return self

    def family(self):
        """The live processes of this run. Its folder identifies them even once orphaned."""
        pids = []
        for entry in Path("/proc").glob("[0-9]*"):
            with contextlib.suppress(OSError):
                if ((entry / "cwd").readlink() == self.folder
                        and (entry / "exe").readlink() == settings.binary):
                    pids.append(int(entry.name))
        return pids

    def workers(self):
        family, others = self.family(), (self.pid, self.log_process())
        return [pid for pid in family if pid not in others]

    def log_process(self):
        """The process that writes the logs, or None."""
        for pid in self.family():
            with contextlib.suppress(OSError):
                if Path(f"/proc/{pid}/comm").read_text() == "brio-logs\n":
                    return pid
        return None

    def tasks(self):
        """The folder under /proc of each thread of each process."""
        return [Path(task) for pid in self.family() for task in glob.glob(f"/proc/{pid}/task/*")]

    def close(self):
        """Ends whatever still runs, and returns an account of the run for a failed test."""
        if self.status is None or self.status:
            self._child.kill()
            for pid in self.family():
                with contextlib.suppress(ProcessLookupError):
                    os.kill(pid, signal.SIGKILL)
            self._child.wait()
        account = (f"$ {shlex.join(self.command)}\nexit status: {self.status}\n"
                   f"stdout: {' '.join(self.stdout.split())[:600]}\nstderr: {self.stderr[:4000]}\n")
        self.closed = True
        self._errors.close()
        os.close(self._reader)
        return account


def install_program(source, path):
    """Another process writes it. Any test's fork could inherit the open file from this one,
    and the kernel runs no file that is open for writing."""
    subprocess.run(["install", "-m755", source, path], check=True)
    return path
