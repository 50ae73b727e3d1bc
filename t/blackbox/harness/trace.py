"""The system calls of one run, as strace saw them."""

import os
import re
from pathlib import Path
from typing import NamedTuple

from .prerequisites import require

LINE = re.compile(r"([\d.]+) (\w+)\((.*)\) += (-?\w+)(?:<(.*?)>)?")
DESCRIPTOR = re.compile(r"\d+<(.*?)>")
DIRECTIONS = {"pread64": "read", "pwrite64": "write"}


class Call(NamedTuple):
    time: float
    thread: int
    name: str
    arguments: list
    result: int
    file: str  # the scratch file that it acted on or opened, relative to the folder; or None


class IO(NamedTuple):
    direction: str
    offset: int
    size: int
    file: str
    time: float
    thread: int


def strace_command(prefix, names, inject):
    require("strace")
    # The leak checker needs ptrace for itself.
    sanitizer = f"ASAN_OPTIONS={os.environ.get('ASAN_OPTIONS', '')}:detect_leaks=0"
    command = ["strace", "-ff", "-qq", "-ttt", "-y", "-s0", "-o", prefix, "-E", sanitizer,
               "-e", "signal=none", "-e", "trace=" + ",".join([*DIRECTIONS, *names.split()])]
    return command + (["-e", f"inject={inject}"] if inject else ["--seccomp-bpf"])


def parse_call(line, thread, folder):
    match = LINE.match(line)
    if not match:
        return None
    time, name, arguments, result, opened = match.groups()
    descriptor = DESCRIPTOR.match(arguments)
    path = Path(opened or (descriptor[1] if descriptor else "/"))
    file = str(path.relative_to(folder)) if folder in path.parents else None
    return Call(float(time), thread, name, arguments.split(", "), int(result, 0), file)


class Trace:
    """report is the run's JSON, and ios are the psync engine's reads and writes, in order."""

    def __init__(self, prefix, folder, report):
        self.report = report
        self.job = report["jobs"][0]
        calls = (parse_call(line, int(log.suffix[1:]), folder)
                 for log in prefix.parent.glob(f"{prefix.name}.*")
                 for line in log.read_text().splitlines())
        self._calls = sorted(filter(None, calls), key=lambda call: call.time)
        self.ios = [IO(DIRECTIONS[call.name], int(call.arguments[3]), call.result, call.file,
                       call.time, call.thread) for call in self.file_calls(*DIRECTIONS)]
        self.offsets = [io.offset for io in self.ios]

    def calls(self, *names):
        return [call for call in self._calls if call.name in names]

    def file_calls(self, *names):
        """Only the calls on scratch files."""
        return [call for call in self.calls(*names) if call.file]
