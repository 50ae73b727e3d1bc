#!/usr/bin/env python3
"""Runs large jobs at a tenth of their size and in full, and prints how their cost grows."""

import argparse
import json
import os
import subprocess
import sys
import tempfile
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from measure import RunFailed

BLOCK = 4096
JOB_IOS = 256
NULL_JOB = ["--ioengine=null", "--rw=randrw", f"--size={JOB_IOS * BLOCK}"]
TRACE_LINE_BYTES = 32

# Given a folder and a size, makes the input. Returns the options, and the I/Os they must do.
Setup = Callable[[Path, int], tuple[list[str], int]]


@dataclass(frozen=True)
class Row:
    name: str
    size: int
    setup: Setup
    in_memory: bool = False  # its folder is on tmpfs


@dataclass(frozen=True)
class Cost:
    user_seconds: float
    system_seconds: float
    peak_mib: float

    @property
    def seconds(self) -> float:
        return self.user_seconds + self.system_seconds

    def __str__(self) -> str:
        return f"{self.user_seconds:.2f} + {self.system_seconds:.2f} s, {self.peak_mib:.0f} MiB"


def copies(*options: str) -> Setup:
    def setup(_: Path, count: int) -> tuple[list[str], int]:
        return (["--html=report.html", "--name=a", *NULL_JOB, f"--numjobs={count}", *options],
                count * JOB_IOS)
    return setup


def sections(*options: str) -> Setup:
    def setup(folder: Path, count: int) -> tuple[list[str], int]:
        (folder / "jobs.fio").write_text("".join(f"[job{i}]\n" for i in range(count)))
        return ["--html=report.html", *NULL_JOB, *options, "jobs.fio"], count * JOB_IOS
    return setup


def chain(folder: Path, count: int) -> tuple[list[str], int]:
    (folder / "jobs.fio").write_text(
        "[job0]\n" + "".join(f"[job{i}]\nwait_for=job{i - 1}\n" for i in range(1, count)))
    return ([*NULL_JOB, "--filename=data", "--verify=crc32c", "--do_verify=0", "jobs.fio"],
            count * JOB_IOS)


def verifiers(_: Path, count: int) -> tuple[list[str], int]:
    """Each job's range overlaps those of its neighbours."""
    return (["--name=a", f"--numjobs={count}", "--filename=data", "--rw=write",
             f"--size={4 * BLOCK}", f"--offset_increment={2 * BLOCK}", "--verify=crc32c",
             "--verify_state_save=0"], count * 8)


VERIFIED = "[global]\nfilename=data\nverify=crc32c\nverify_state_save=0\nrw=write\nnumber_ios=4\n"


def nested_writers(count: int) -> str:
    """Each overlaps all the others, and no two are alike."""
    return VERIFIED + "".join(
        f"[job{i}]\noffset={i * BLOCK}\nsize={2 * (count - i + 2) * BLOCK}\n" for i in range(count))


def readers_over_writers(count: int) -> str:
    """A first job writes what the readers read, which lies before the other writers' ranges."""
    return (VERIFIED + f"[first]\nsize={4 * BLOCK}\n[global]\nwait_for=first\n" + "".join(
        f"[reader{i}]\nrw=read\nsize={(4 * count + i) * BLOCK}\nio_size={4 * BLOCK}\n"
        f"[writer{i}]\noffset={4 * (i + 1) * BLOCK}\nsize={4 * BLOCK}\n"
        for i in range(count // 2)))


def globals_between(count: int) -> str:
    return "".join(
        f"[global]\nioengine=null\nrw=randrw\nsize={4 * BLOCK}\nrandseed={i}\n[job{i}]\n"
        for i in range(count))


# Job files of a given number of jobs.
PLANNED = {
    "a global section before each job": globals_between,
}


def job_file(text: Callable[[int], str], ios: Callable[[int], int]) -> Setup:
    def setup(folder: Path, count: int) -> tuple[list[str], int]:
        (folder / "jobs.fio").write_text(text(count))
        return ["jobs.fio"], ios(count)
    return setup


def files(*options: str) -> Setup:
    def setup(_: Path, count: int) -> tuple[list[str], int]:
        return (["--name=a", f"--nrfiles={count}", "--filesize=512", "--bs=512", "--openfiles=64",
                 *options], count)
    return setup


def jobs_with_files(_: Path, count: int) -> tuple[list[str], int]:
    return (["--name=a", "--ioengine=null", f"--numjobs={count}", "--nrfiles=1000",
             "--filesize=4k"], count * 1000)


def points(_: Path, count: int) -> tuple[list[str], int]:
    seeds = ",".join(map(str, range(count)))
    return [f"--sweep=randseed={seeds}", "--name=a", *NULL_JOB], count * JOB_IOS


def log(_: Path, rows: int) -> tuple[list[str], int]:
    return (["--name=a", "--ioengine=null", f"--size={rows * BLOCK}", "--write_iops_log=a"], rows)


def trace(folder: Path, size: int) -> tuple[list[str], int]:
    lines = [f"data read {10**15 + i * BLOCK} {BLOCK}\n"
             for i in range(1024)]
    assert len(lines[0]) == TRACE_LINE_BYTES
    stretch = "".join(lines)
    with (folder / "trace").open("w") as file:
        file.write("fio version 2 iolog\ndata add\ndata open\n")
        for _ in range(size // len(stretch)):
            file.write(stretch)
    return (["--name=a", "--ioengine=null", "--read_iolog=trace"],
            size // len(stretch) * len(lines))


ROWS = [
    Row("numjobs, processes", 1000, copies()),
    Row("numjobs, threads", 1000, copies("--thread")),
    Row("sections, processes", 1000, sections()),
    Row("sections, threads", 1000, sections("--thread")),
    Row("many processes", 10**4, copies("--group_reporting")),
    Row("jobs that log each I/O", 10**4, copies("--group_reporting", "--write_iops_log=a")),
    # Grows faster than its size: the jobs take turns, and a context switch costs about twice as
    # much among 5,000 processes as among 500.
    Row("jobs in one flow", 5000, copies("--group_reporting", "--flow=1")),
    # These jobs are compared in pairs, so part of the cost is quadratic.
    Row("jobs that verify one file", 10**4, verifiers, in_memory=True),
    Row("jobs in a chain of wait_for", 10**4, chain),
    Row("jobs that all overlap, and verify", 10**4, job_file(nested_writers, lambda n: 8 * n),
        in_memory=True),
    Row("readers over writers", 10**4, job_file(readers_over_writers, lambda n: 6 * n + 8),
        in_memory=True),
    Row("a global section before each job", 10**4, job_file(globals_between, lambda n: 4 * n)),
    Row("files, null engine", 10**6, files("--ioengine=null")),
    Row("files, written on tmpfs", 10**6, files("--rw=write", "--unlink=1"), in_memory=True),
    Row("files, open and flushed", 10**6,
        files("--ioengine=null", "--rw=write", "--openfiles=0", "--fsync=1", "--fdatasync=1")),
    Row("jobs of 1,000 files each", 1000, jobs_with_files),
    Row("points of a sweep", 1000, points),
    Row("log rows", 10**8, log),
    Row("trace bytes", 1 << 30, trace),
]


def cost_of(command: list[str], folder: Path) -> Cost:
    """CPU time is that of all the processes, and memory that of the largest."""
    child = subprocess.Popen(["time", "--format=%M", "--output=peak", *command], cwd=folder,
                             stdin=subprocess.DEVNULL)
    _, status, usage = os.wait4(child.pid, 0)
    child.returncode = os.waitstatus_to_exitcode(status)
    if child.returncode:
        raise RunFailed(f"{command} exited with {child.returncode}")
    return Cost(usage.ru_utime, usage.ru_stime, int((folder / "peak").read_text()) / 1024)


def run(brio: str, options: list[str], ios: int, folder: Path) -> Cost:
    cost = cost_of([brio, "--output-format=json", "--output=report.json", *options], folder)
    jobs = json.loads((folder / "report.json").read_text())["jobs"]
    done = sum(job[ddir]["total_ios"] for job in jobs for ddir in ("read", "write"))
    if done != ios:
        raise RunFailed(f"{options} did {done} I/Os, and not {ios}")
    logs = list(folder.glob("*.log"))
    rows = sum(int(subprocess.check_output(["wc", "-l", path]).split()[0]) for path in logs)
    if logs and rows != ios:
        raise RunFailed(f"{options} logged {rows} rows, and not {ios}")
    return cost


def measure(row: Row, size: int, args: argparse.Namespace) -> Cost:
    with tempfile.TemporaryDirectory(prefix="brio-scale-",
                                     dir=args.tmpfs if row.in_memory else args.scratch) as name:
        options, ios = row.setup(Path(name), size)
        return run(args.brio, options, ios, Path(name))


def cheapest(costs: list[Cost]) -> Cost:
    return min(costs, key=lambda cost: cost.seconds)


def full_path(text: str) -> str:
    return str(Path(text).resolve())


def make_parser(description: str | None) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("--brio", required=True, type=full_path)
    parser.add_argument("--scratch", default="/var/tmp", help="a folder with 3 GiB free")
    parser.add_argument("--tmpfs", default="/dev/shm", help="one with 4 GiB and a million inodes")
    parser.add_argument("--rounds", type=int, default=3, help="the cheapest of these is shown")
    parser.add_argument("patterns", nargs="*", help="run only the rows whose names contain one")
    return parser


def main() -> int:
    args = make_parser(__doc__).parse_args()

    print("| Job | Size | A tenth | In full | CPU time grew | Memory grew |\n|" + "---|" * 6)
    for row in ROWS:
        if args.patterns and not any(pattern in row.name for pattern in args.patterns):
            continue
        try:
            rounds = [[measure(row, size, args) for size in (row.size // 10, row.size)]
                      for _ in range(args.rounds)]
        except RunFailed as failure:
            print(f"{row.name}: {failure}", file=sys.stderr)
            return 1
        tenth, full = (cheapest([costs[i] for costs in rounds]) for i in (0, 1))
        print(f"| {row.name} | {row.size:,} | {tenth} | {full} "
              f"| {full.seconds / tenth.seconds:.1f} | {full.peak_mib / tenth.peak_mib:.1f} |",
              flush=True)
    return 0


if __name__ == "__main__":
    sys.exit(main())
