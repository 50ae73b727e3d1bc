"""Runs brio and fio on the same jobs, in interleaved rounds, and prints how they compare.

This is a benchmark, not a test: a missed target is printed, and only a run that fails makes the
exit status non-zero. Run it on a machine that is doing nothing else.
"""

import argparse
import os
import random
import shutil
import signal
import subprocess
import sys
import tempfile
from dataclasses import dataclass, replace
from pathlib import Path
from statistics import median

from measure import MEMORY, Run, RunFailed, run_once
from rows import ROWS, Row
from targets import compare

LEGEND = """Each figure is the median of the rounds, then their range. A ratio sets brio against the
better fio in the same round; above 1, brio did better."""


@dataclass(frozen=True)
class Tool:
    path: str
    version: str


def output_of(*command: str) -> str:
    return subprocess.check_output(command, text=True).strip()


def file_system_of(folder: Path) -> str:
    return output_of("df", "--output=fstype", "--", str(folder)).split()[-1]


def tool(name: str) -> Tool:
    path = shutil.which(os.path.expanduser(name))
    if path is None:
        raise argparse.ArgumentTypeError(f"no such program: {name}")
    return Tool(os.path.abspath(path), output_of(path, "--version"))


def positive(text: str) -> int:
    if int(text) < 1:
        raise argparse.ArgumentTypeError(f"{text} is less than 1")
    return int(text)


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        description=__doc__, epilog="rows: " + ", ".join(row.name for row in ROWS))
    parser.add_argument("names", nargs="*", metavar="ROW",
                        help="run only the rows whose names contain one of these")
    parser.add_argument("--brio", type=tool, required=True)
    parser.add_argument("--fio", type=tool, action="append", required=True,
                        help="may be repeated; each figure is set against the best")
    parser.add_argument("--rounds", type=positive, default=9, help="default %(default)s")
    parser.add_argument("--seconds", type=positive, default=2,
                        help="the length of one run; default %(default)s")
    parser.add_argument("--dir", type=Path, default=Path("."),
                        help="a folder on the disk to measure; default the current one")
    parser.add_argument("--tmpfs", type=Path, default=Path("/dev/shm"),
                        help="a folder on tmpfs, for the rows that need one; default %(default)s")
    arguments = parser.parse_args()
    for name in arguments.names:
        if not any(name in row.name for row in ROWS):
            parser.error(f"no row's name contains '{name}'; --help lists them")
    if not arguments.dir.is_dir():
        parser.error(f"--dir: {arguments.dir} is not a folder")
    if not arguments.tmpfs.is_dir() or file_system_of(arguments.tmpfs) != "tmpfs":
        parser.error(f"--tmpfs: {arguments.tmpfs} is not a folder on tmpfs")
    return arguments


def options_for(row: Row, seconds: int, folder: Path) -> list[str]:
    """Also readies the row's file, so call it before each run."""
    options = [f"--name={row.name}", *row.options.split()]
    if row.feature:
        options += row.feature.options.split()
    options += [option for metric in row.targets for option in metric.options]
    if row.file:
        options += row.file.prepare(folder)
    if row.timed:
        options += ["--time_based", f"--runtime={seconds}"]
    return options


def run_rounds(row: Row, tools: list[Tool], rounds: int, seconds: int,
               folder: Path) -> list[list[Run]]:
    """Returns each tool's runs, and then brio's without the row's feature, if it has one.

    Shuffling keeps the machine's drift from favouring one of them.
    """
    entrants = [(each, row) for each in tools]
    if row.feature:
        entrants.append((tools[0], replace(row, feature=None)))
    runs: list[list[Run]] = [[] for _ in entrants]
    for _ in range(row.rounds or rounds):
        for index in random.sample(range(len(entrants)), len(entrants)):
            each, job = entrants[index]
            runs[index].append(run_once(each.path, options_for(job, seconds, folder), folder,
                                        with_memory=MEMORY in row.targets))
    return runs


def summary(label: str, values: list[float], decimals: int) -> str:
    spread = f"({min(values):,.{decimals}f} to {max(values):,.{decimals}f})"
    return f"    {label:<22}{median(values):>10,.{decimals}f}  {spread:<24}"


def print_results(row: Row, tools: list[Tool], runs: list[list[Run]]) -> None:
    for metric, target in row.targets.items():
        figures = [[metric.read(run) for run in its_runs] for its_runs in runs]
        print(f"  {metric.name}, {metric.unit}")
        for each, values in zip(tools, figures):
            print(summary(each.version, values, 1).rstrip())
        comparison = compare(metric, figures[0], figures[1:len(tools)])
        print(summary("ratio", comparison.ratios, 2),
              f"against {tools[1 + comparison.best_fio].version};",
              f"target {target.judge(comparison)}")
        if row.feature:
            print(summary(f"no {row.feature.name}", figures[-1], 1).rstrip())
            comparison = compare(metric, figures[0], figures[-1:])
            print(summary("ratio", comparison.ratios, 2),
                  f"against brio with no {row.feature.name};",
                  f"target {row.feature.target.judge(comparison)}")


def scratch_in(folder: Path) -> tempfile.TemporaryDirectory[str]:
    return tempfile.TemporaryDirectory(prefix="brio-bench.", dir=folder.resolve())


def main() -> int:
    arguments = parse_arguments()
    tools = [arguments.brio, *arguments.fio]
    rows = [row for row in ROWS if any(name in row.name for name in arguments.names or [""])]
    status = 0
    with scratch_in(arguments.dir) as on_disk, scratch_in(arguments.tmpfs) as on_tmpfs:
        print(f"{arguments.rounds} rounds of {arguments.seconds} s; Linux {os.uname().release},",
              f"{os.cpu_count()} CPUs, files on {file_system_of(arguments.dir)}.\n{LEGEND}")
        for row in rows:
            folder = Path(on_tmpfs if row.on_tmpfs else on_disk)
            print("\n" + " ".join(options_for(row, arguments.seconds, folder)), flush=True)
            try:
                runs = run_rounds(row, tools, arguments.rounds, arguments.seconds, folder)
            except RunFailed as failure:
                print(f"{row.name}: {failure}", file=sys.stderr)
                status = 1
            else:
                print_results(row, tools, runs)
    return status


if __name__ == "__main__":
    # Leave by an exception, so that the scratch folder is removed.
    for signum in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
        signal.signal(signum, lambda number, _: sys.exit(128 + number))
    sys.exit(main())
