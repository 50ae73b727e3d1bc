"""Holds the instructions of planning in proportion to the job, for the shapes that strain it.

Each job file is planned by --dry-run at one size and at four times that. A cost for each pair of
jobs would grow 16 times.
"""

import re
import sys
import tempfile
from pathlib import Path

from cost import run
from scale import PLANNED

FEW_JOBS = 500
MOST_GROWTH = 5.0


def instructions(brio: str, text: str) -> int:
    with tempfile.TemporaryDirectory(prefix="brio-growth.") as name:
        folder = Path(name)
        (folder / "jobs.fio").write_text(text)
        output = run(["valgrind", "--tool=callgrind", "--callgrind-out-file=/dev/null",
                      brio, "--dry-run", "jobs.fio"], folder)
    return int(re.findall(r"Collected : (\d+)", output)[0])


def main(brio: str) -> int:
    status = 0
    for name, job_file in PLANNED.items():
        few, many = (instructions(brio, job_file(count)) for count in (FEW_JOBS, 4 * FEW_JOBS))
        within = many <= MOST_GROWTH * few
        print(f"{name:<40}grew {many / few:.2f} times of {MOST_GROWTH}  "
              f"{'ok' if within else 'OVER BUDGET'}", flush=True)
        status |= not within
    return status


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
