#!/usr/bin/env python3
"""Has the controller merge and report on many simulated hosts, and prints how its cost grows."""

import argparse
import json
import shlex
import subprocess
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path

from measure import RunFailed
from scale import Cost, cheapest, cost_of, full_path, make_parser

COUNTS = (100, 1000, 10000)
# Each host puts its rank in place of the mark, so that no two have the same options.
JOB = ["--name=db", "--filename=data.@RANK", "--size=8m", "--rw=randwrite", "--verify=crc32c",
       "--iodepth=4", "--rate_iops=1000", "--unlink=1"]
SWEEP = "--sweep=randseed=1,2"
OUTPUTS = ["--output-format=json,normal", "--html=report.html"]

# Given the arguments, a folder and a number of hosts, gives the cost of one command.
Step = Callable[[argparse.Namespace, Path, int], Cost]


def record(brio: str, folder: Path, name: str, *options: str) -> None:
    """Keeps what a real agent says in a real run."""
    agent = f"{shlex.quote(brio)} --agent | tee {name}; :"
    subprocess.run([brio, "--client=node", f"--ssh-command={agent}", "--output=recorded", *options,
                    *JOB], cwd=folder, check=True)


def check_writes(folder: Path, transcript: str, report: str, copies: int) -> None:
    """The entries of the JSON report must add up to this many transcripts' writes."""
    messages = map(json.loads, (folder / transcript).read_text().strip().splitlines())
    each = sum(job["write"]["total_ios"] for message in messages if message["type"] == "result"
               for job in message["report"]["jobs"])
    total, is_write = 0, False
    with (folder / report).open() as file:
        for line in file:
            if is_write and '"total_ios"' in line:
                total += int(line.split(":")[1].strip(" ,\n"))
            is_write = '"write" : {' in line or (is_write and '"total_ios"' not in line)
    if not each or total != each * copies:
        raise RunFailed(f"{report} has {total} writes, and not {copies} times {each}")


def control(args: argparse.Namespace, folder: Path, hosts: int, name: str, *options: str) -> Cost:
    return cost_of([args.controller, str(hosts), name, "--host-timeout=1h", *OUTPUTS,
                    f"--output={name}.{hosts}.json", *options, *JOB], folder)


def run(args: argparse.Namespace, folder: Path, hosts: int) -> Cost:
    cost = control(args, folder, hosts, "run")
    check_writes(folder, "run", f"run.{hosts}.json", 2 * hosts)  # with "All clients"
    return cost


def sweep(args: argparse.Namespace, folder: Path, hosts: int) -> Cost:
    cost = control(args, folder, hosts, "sweep", SWEEP)
    check_writes(folder, "sweep", f"sweep.{hosts}.json", hosts)
    return cost


def saved(args: argparse.Namespace, folder: Path, hosts: int) -> str:
    if not (folder / f"run.{hosts}.json").exists():
        run(args, folder, hosts)
    return f"run.{hosts}.json"


def report(args: argparse.Namespace, folder: Path, hosts: int) -> Cost:
    cost = cost_of([args.brio, "report", saved(args, folder, hosts), "--html=again.html",
                    "--output=again"], folder)
    if f"{hosts} hosts, with" not in (folder / "again.html").read_text():
        raise RunFailed(f"the page does not tell of {hosts} hosts")
    return cost


def compare(args: argparse.Namespace, folder: Path, hosts: int) -> Cost:
    result = saved(args, folder, hosts)
    cost = cost_of([args.brio, "compare", result, result, "--trust-single-runs", *OUTPUTS,
                    "--output=again"], folder)
    check_writes(folder, "run", "again", 4 * hosts)
    return cost


ROWS: dict[str, Step] = {
    "hosts, one run": run,
    "hosts, a sweep of two points": sweep,
    "hosts, `brio report` of the run": report,
    "hosts, `brio compare` of it with itself": compare,
}


def print_row(args: argparse.Namespace, folder: Path, name: str) -> None:
    costs = [cheapest([ROWS[name](args, folder, hosts) for _ in range(args.rounds)])
             for hosts in COUNTS]
    print(f"| {name} | {' | '.join(map(str, costs))} | {costs[-1].seconds / costs[-2].seconds:.1f} "
          f"| {costs[-1].peak_mib / costs[-2].peak_mib:.1f} |", flush=True)


def main() -> int:
    parser = make_parser(__doc__)
    parser.add_argument("--controller", required=True, type=full_path)
    args = parser.parse_args()
    names = [name for name in ROWS if any(pattern in name for pattern in args.patterns or [""])]
    if not names:
        return 0

    print(f"\n| Command | {' | '.join(f'{hosts:,}' for hosts in COUNTS)} | CPU time grew "
          "| Memory grew |\n|" + "---|" * 6)
    with tempfile.TemporaryDirectory(prefix="brio-scale-", dir=args.scratch) as folder:
        record(args.brio, Path(folder), "run")
        record(args.brio, Path(folder), "sweep", SWEEP)
        try:
            for name in names:
                print_row(args, Path(folder), name)
        except RunFailed as failure:
            print(failure, file=sys.stderr)
            return 1
    return 0


if __name__ == "__main__":
    sys.exit(main())
