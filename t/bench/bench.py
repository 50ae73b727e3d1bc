"""Runs brio, fio and a bare loop on the same jobs, in interleaved rounds, and compares them.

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
from contextlib import nullcontext
from dataclasses import dataclass, field, replace
from pathlib import Path
from statistics import median

from measure import (IOPS, JOB_MEMORY, MEMORY, USER_CPU, Metric, Run, RunFailed, run_once,
                     write_blocks)
from rows import ROWS, Row
from servers import NBDKIT, Access, has_engine
from targets import Comparison, NoTarget, Target, compare

LEGEND = """Each figure is the median of the rounds, then their range. A ratio sets brio against the
better fio, or the floor, in the same round; above 1, brio did better."""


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
    parser.add_argument("--floor", type=tool, required=True, help="floor.c, built")
    parser.add_argument("--nbd-floor", type=tool, help="nbd_floor.c, built")
    parser.add_argument("--fio", type=tool, action="append", required=True,
                        help="may be repeated; each figure is set against the best")
    parser.add_argument("--rounds", type=positive, default=9, help="default %(default)s")
    parser.add_argument("--milliseconds", type=positive, default=2000,
                        help="the length of one run; default %(default)s. On a noisy machine, "
                        "many short rounds say more than a few long ones")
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


def options_for(row: Row, milliseconds: int, folder: Path) -> list[str]:
    """Also readies the row's file, so call it before each run."""
    options = [f"--name={row.name}", *row.options.split()]
    if row.feature:
        options += row.feature.options.split()
    options += [option for metric in row.targets for option in metric.options]
    if row.file:
        options += row.file.prepare(folder)
    if row.timed:
        options += ["--time_based", f"--runtime={milliseconds}ms"]
    return options


@dataclass(frozen=True)
class Entrant:
    tool: Tool
    row: Row
    runs: list[Run] = field(default_factory=list)


@dataclass(frozen=True)
class Field:
    brio: Entrant
    fios: list[Entrant]
    floor: Entrant | None
    plain: Entrant | None  # brio without the row's feature


def fios_for(row: Row, arguments: argparse.Namespace) -> list[Tool]:
    return [fio for fio in arguments.fio
            if row.with_fio and (not row.server or has_engine(fio.path, row.server.engine))]


def floor_for(row: Row, arguments: argparse.Namespace) -> Tool:
    floor: Tool = arguments.nbd_floor if row.server is NBDKIT else arguments.floor
    return floor


def lacking(row: Row, arguments: argparse.Namespace) -> str | None:
    if not row.server:
        return None
    if row.with_fio and not fios_for(row, arguments):
        return f"a fio with ioengine={row.server.engine}"
    return (row.server.lacks(arguments.brio.path)
            or (None if floor_for(row, arguments) else "--nbd-floor"))


def run_rounds(row: Row, arguments: argparse.Namespace, folder: Path, access: Access) -> Field:
    """Shuffling keeps the machine's drift from favouring one entrant."""
    f = Field(Entrant(arguments.brio, row),
              [Entrant(fio, row) for fio in fios_for(row, arguments)],
              Entrant(floor_for(row, arguments), row) if row.floor else None,
              Entrant(arguments.brio, replace(row, feature=None)) if row.feature else None)
    entrants = [each for each in (f.brio, *f.fios, f.floor, f.plain) if each]
    for _ in range(row.rounds or arguments.rounds):
        for each in random.sample(entrants, len(entrants)):
            options = [*options_for(each.row, arguments.milliseconds, folder),
                       *access.options]
            if row.tree:
                row.tree.prepare(each.tool.path, options, folder)
            if row.verifies_reads and each is not f.floor:
                write_blocks(each.tool.path, options, folder)
            each.runs.append(run_once(each.tool.path, options, folder, wrapper=access.wrapper,
                                      with_memory=bool({MEMORY, JOB_MEMORY} & set(row.targets))))
    return f


def summary(label: str, values: list[float], decimals: int) -> str:
    spread = f"({min(values):,.{decimals}f} to {max(values):,.{decimals}f})"
    return f"    {label:<22}{median(values):>10,.{decimals}f}  {spread:<24}"


def print_figures(label: str, metric: Metric, entrant: Entrant) -> list[float]:
    figures = [metric.read(run) for run in entrant.runs]
    print(summary(label, figures, 1).rstrip())
    return figures


def print_ratio(metric: Metric, brio: list[float], rivals: dict[str, Entrant],
                target: Target) -> None:
    comparison = compare(metric, brio, [print_figures(label, metric, rival)
                                        for label, rival in rivals.items()])
    print(summary("ratio", comparison.ratios, 2), f"against {list(rivals)[comparison.best_fio]};",
          f"target {target.judge(comparison)}")


def print_results(row: Row, f: Field) -> None:
    for metric, target in row.targets.items():
        print(f"  {metric.name}, {metric.unit}")
        brio = print_figures(f.brio.tool.version, metric, f.brio)
        if f.fios:
            print_ratio(metric, brio, {fio.tool.version: fio for fio in f.fios}, target)
        else:
            print(f"    target {target.judge(Comparison(brio, 0, []))}")
        if f.floor and row.floor and metric in (IOPS, USER_CPU):
            print_ratio(metric, brio, {"the floor": f.floor},
                        row.floor if metric == IOPS else NoTarget())
        if f.plain and row.feature:
            print_ratio(metric, brio, {f"no {row.feature.name}": f.plain}, row.feature.target)


def scratch_in(folder: Path) -> tempfile.TemporaryDirectory[str]:
    return tempfile.TemporaryDirectory(prefix="brio-bench.", dir=folder.resolve())


def main() -> int:
    arguments = parse_arguments()
    rows = [row for row in ROWS if any(name in row.name for name in arguments.names or [""])]
    status = 0
    with scratch_in(arguments.dir) as on_disk, scratch_in(arguments.tmpfs) as on_tmpfs:
        print(f"{arguments.rounds} rounds of {arguments.milliseconds} ms;",
              f"Linux {os.uname().release},",
              f"{os.cpu_count()} CPUs, files on {file_system_of(arguments.dir)}.\n{LEGEND}")
        for row in rows:
            folder = Path(on_tmpfs if row.on_tmpfs else on_disk)
            print("\n" + " ".join(options_for(row, arguments.milliseconds, folder)), flush=True)
            if missing := lacking(row, arguments):
                print(f"  skipped: needs {missing}")
                continue
            try:
                with (row.server.running(arguments.brio.path, folder / row.name) if row.server
                      else nullcontext(Access())) as access:
                    entrants = run_rounds(row, arguments, folder, access)
            except RunFailed as failure:
                print(f"{row.name}: {failure}", file=sys.stderr)
                status = 1
            else:
                print_results(row, entrants)
    return status


if __name__ == "__main__":
    # Leave by an exception, so that the scratch folder is removed.
    for signum in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
        signal.signal(signum, lambda number, _: sys.exit(128 + number))
    sys.exit(main())
