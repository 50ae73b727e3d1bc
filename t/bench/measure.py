"""Runs one tool once on one job, and reads figures from the run."""

import json
import os
import shutil
import subprocess
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

MIB = 1 << 20


class RunFailed(Exception):
    pass


@dataclass(frozen=True)
class DataFile:
    """A file of written, incompressible blocks, which every tool uses in turn."""

    mib: int
    cached: bool

    def prepare(self, folder: Path) -> list[str]:
        """Makes the file ready for one run, and returns the options that select it."""
        path = folder / f"{'cached' if self.cached else 'data'}-{self.mib}m"
        if not path.exists():
            with path.open("wb") as file:
                for _ in range(self.mib):
                    file.write(os.urandom(MIB))
                file.flush()
                os.fsync(file.fileno())
        options = [f"--filename={path.name}", f"--size={self.mib}m"]
        if self.cached:
            with path.open("rb") as source:
                while source.read(MIB):
                    pass
            options.append("--invalidate=0")
        return options


def write_blocks(program: str, options: list[str], folder: Path) -> None:
    """Fills the file of a job that verifies its reads. Each tool checks its own kind of block."""
    run_once(program, [*options, "--rw=write", "--do_verify=0", "--time_based=0", "--runtime=0"],
             folder, with_memory=False)


@dataclass(frozen=True)
class Tree:
    """A tree of small files. Each tool has names of its own, so it makes its own."""

    filled: bool  # the job needs its files to exist

    def prepare(self, program: str, options: list[str], folder: Path) -> None:
        shutil.rmtree(folder / "tree", ignore_errors=True)
        (folder / "tree").mkdir()
        if self.filled:
            run_once(program, [*options, "--file_ops=create"], folder, with_memory=False)


@dataclass(frozen=True)
class Run:
    jobs: list[dict[str, Any]]  # as in the JSON report
    wall_seconds: float
    peak_kib: int | None

    def total(self, field: str) -> float:
        return float(sum(job[ddir][field] for job in self.jobs for ddir in ("read", "write")))


@dataclass(frozen=True)
class Metric:
    name: str
    unit: str
    read: Callable[[Run], float]
    higher_is_better: bool = False
    options: tuple[str, ...] = ()  # what the job needs in order to report it


def median_read_latency_us(run: Run) -> float:
    return float(run.jobs[0]["read"]["lat_ns"]["percentile"]["50.000000"]) / 1000


def peak_mib(run: Run) -> float:
    assert run.peak_kib is not None
    return run.peak_kib / 1024


def user_ns_per_io(run: Run) -> float:
    return float(sum(job["usr_cpu"] for job in run.jobs)) * 1e7 / run.total("iops")


def cpu_us_per_io(run: Run) -> float:
    return float(sum(job["usr_cpu"] + job["sys_cpu"] for job in run.jobs)) * 1e4 / run.total("iops")


IOPS = Metric("rate", "kIOPS", lambda run: run.total("iops") / 1000, higher_is_better=True)
# Total latency, so that no tool gains by moving time from completion to submission.
LATENCY = Metric("median latency", "us", median_read_latency_us, options=("--lat_percentiles=1",))
USER_CPU = Metric("user CPU", "ns an I/O", user_ns_per_io)
TOTAL_CPU = Metric("user and system CPU", "us an I/O", cpu_us_per_io)
WALL_TIME = Metric("wall time", "ms", lambda run: run.wall_seconds * 1000)
OUTSIDE = Metric("time outside the measured phase", "ms",
                 lambda run: (run.wall_seconds - run.total("total_ios") / run.total("iops")) * 1000)
# The kernel reports the largest process, not the sum, so the whole run must be one process.
MEMORY = Metric("peak RSS", "MiB", peak_mib, options=("--thread",))
# A job on a server is always a process.
JOB_MEMORY = Metric("peak RSS of the largest process", "MiB", peak_mib)


def run_once(program: str, options: list[str], folder: Path, with_memory: bool,
             wrapper: tuple[str, ...] = ()) -> Run:
    report, peak = folder / "report.json", folder / "peak"
    report.unlink(missing_ok=True)
    command = [program, "--output-format=json", f"--output={report.name}", *options]
    if with_memory:
        # A child of Python inherits Python's own peak; a child of GNU time starts small.
        command = ["time", "--format=%M", f"--output={peak.name}", *command]

    start = time.perf_counter()
    done = subprocess.run([*wrapper, *command], cwd=folder, stdin=subprocess.DEVNULL,
                          capture_output=True, text=True, errors="replace")
    wall_seconds = time.perf_counter() - start
    if done.returncode:
        raise RunFailed(f"{program} exited with {done.returncode}: {done.stderr.strip()}")

    # fio may put notes before the JSON.
    _, brace, rest = report.read_text().partition("{")
    run = Run(json.loads(brace + rest)["jobs"], wall_seconds,
              int(peak.read_text()) if with_memory else None)
    if any(job["error"] for job in run.jobs) or not run.total("total_ios"):
        raise RunFailed(f"{program} reported an error, or no I/O: {done.stderr.strip()}")
    return run
