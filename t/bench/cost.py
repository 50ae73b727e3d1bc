"""Holds the instructions and system calls of each I/O to a budget. Unlike time, they are steady.

Each job runs twice, the second time with twice the I/Os, so that set-up cancels out.
"""

import os
import platform
import re
import subprocess
import sys
import tempfile
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
from pathlib import Path

from measure import write_blocks
from rows import ROWS

# A worker also makes a few calls by the clock, such as to read its CPU time.
SPARE_CALLS = 0.02
JUDGES_INSTRUCTIONS = platform.machine() == "x86_64"


@dataclass(frozen=True)
class Budget:
    row: str
    # 7% to 15% above gcc 12's on x86-64 with AVX2, under the default flags; more if it may wait.
    instructions: int
    calls: float
    ios: int = 20_000
    may_wait: bool = False  # for the device, with a call of its own

    @property
    def most_calls(self) -> float:
        return self.calls + self.may_wait


BUDGETS = [
    Budget("null-write", 165, 0),
    Budget("null-randread", 165, 0),
    Budget("null-zipf-mix", 415, 0),
    Budget("null-pattern", 1020, 0),
    Budget("null-refill", 30_000, 0, ios=2000),
    Budget("null-compressible", 31_000, 0, ios=2000),
    Budget("null-crc32c", 43_000, 0, ios=2000),
    Budget("null-averaged-logs", 165, 0),
    Budget("null-each-io-log", 510, 0),
    Budget("null-many-files", 250, 0),
    Budget("null-fsync", 315, 0),
    Budget("null-mixed", 270, 0),
    Budget("null-batches", 132, 0),
    Budget("null-rate", 370, 0),
    Budget("null-lat-percentiles", 285, 0),
    Budget("null-trimwrite", 360, 0),
    Budget("null-max-latency", 250, 0),
    Budget("null-latency-target", 280, 0),
    Budget("null-polled", 255, 0),
    Budget("null-poisson", 480, 0),
    Budget("null-flow", 310, 0),
    Budget("null-trace", 650, 0),
    Budget("null-zoned", 280, 0),
    Budget("null-zoned-queue", 760, 0),
    Budget("cached-batches-512", 158, 1 / 32, ios=8000),
    Budget("cached-batches-4k", 158, 1 / 32, ios=8000),
    Budget("cached-io_uring", 395, 1, ios=8000),
    Budget("cached-libaio", 405, 1, ios=8000),
    Budget("cached-psync", 250, 1, ios=8000),
    Budget("verified-4k", 4600, 1, ios=4000),
    Budget("verified-128k", 91_000, 1, ios=250),
    Budget("tmpfs-pattern", 1180, 1, ios=2000),
    Budget("direct-cpu", 560, 1, ios=8000, may_wait=True),
    Budget("tree-stat", 295, 1, ios=4000),
]

Counter = Callable[[list[str], Path], int]


def run(command: list[str], folder: Path) -> str:
    done = subprocess.run(command, cwd=folder, capture_output=True, text=True)
    if done.returncode:
        sys.exit(f"{' '.join(command)} exited with {done.returncode}:\n{done.stderr}")
    return done.stderr


def instructions(command: list[str], folder: Path) -> int:
    """Of the loop and the log rows: the supervisor's share grows with valgrind's time."""
    output = run(["valgrind", "--tool=callgrind", "--toggle-collect=loop_run",
                  "--toggle-collect=empty_ring", "--callgrind-out-file=/dev/null", *command],
                 folder)
    return sum(map(int, re.findall(r"Collected : (\d+)", output)))


def calls(command: list[str], folder: Path) -> int:
    """All but the first task's: the supervisor samples by the clock, and never sees an I/O."""
    # A worker calls sigpending after any I/O that was slow, so that count follows the load.
    run(["strace", "-f", "-qq", "-e", "trace=!rt_sigpending", "-e", "verbose=none", "-s0",
         "-o", "calls", *command], folder)
    tasks = re.findall(r"^(\d+) +\w+\(", (folder / "calls").read_text(), re.MULTILINE)
    return len(tasks) - tasks.count(tasks[0])


def for_each_io(count: Counter, brio: str, budget: Budget) -> float:
    (row,) = (row for row in ROWS if row.name == budget.row)
    file = row.file and replace(row.file, mib=min(row.file.mib, 256))
    with tempfile.TemporaryDirectory(prefix="brio-cost.", dir="/var/tmp") as name:
        folder = Path(name)
        command = [brio, "--name=a", "--thread", *row.options.split(),
                   *(row.feature.options.split() if row.feature else []),
                   *(file.prepare(folder) if file else [])]
        if row.tree:
            command.append(f"--nrfiles={2 * budget.ios}")
            row.tree.prepare(brio, command[1:], folder)
        if row.verifies_reads:
            write_blocks(brio, command[1:], folder)
        few, many = (count([*command, f"--number_ios={ios}"], folder)
                     for ios in (budget.ios, 2 * budget.ios))
    return (many - few) / budget.ios


def check(brio: str, budget: Budget) -> bool:
    used, made = (for_each_io(count, brio, budget) for count in (instructions, calls))
    # Nothing at all would mean that the wrong thing was counted.
    within = 0 < used and budget.calls - SPARE_CALLS <= made <= budget.most_calls + SPARE_CALLS
    within &= used <= budget.instructions or not JUDGES_INSTRUCTIONS
    print(f"{budget.row:<20}{used:>8,.0f} instructions of {budget.instructions:<8,}"
          f"{made:>5.2f} calls of {budget.most_calls:<4.2g}  {'ok' if within else 'OVER BUDGET'}"
          f"{'' if JUDGES_INSTRUCTIONS else '; instructions are not judged here'}", flush=True)
    return within


def main(brio: str) -> int:
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        return 0 if all(list(pool.map(lambda budget: check(brio, budget), BUDGETS))) else 1


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
