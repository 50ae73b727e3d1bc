"""Holds `brio peak` to 95% of an exhaustive sweep's best, on a file on disk and on a cached one.

The sweep's runs are short, so its best are partly lucky. They are sifted in longer runs, and the
few that remain are measured against peak's choice in shuffled rounds. It takes about 7 minutes.
"""

import argparse
import json
import os
import random
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import product
from pathlib import Path
from typing import Any

GOAL = 0.95
# The job that peak starts from.
JOB = ("--name=sweep --rw=randread --bs=4k --time_based --randrepeat=0 --lat_percentiles=1"
       " --group_reporting")
TARGETS = {"disk": "--direct=1", "cached": "--direct=0 --invalidate=0"}
DEPTHS = (8, 16, 32, 64, 128, 256, 512)
PEAK_SECONDS, SWEEP_SECONDS = 5, 0.15


@dataclass(frozen=True)
class Stage:
    settings: int
    rounds: int
    seconds: float


SIFTING, RIVALRY = Stage(12, 10, 0.1), Stage(3, 60, 0.1)


def batches(depth: int) -> Iterator[str]:
    yield ""
    yield f" iodepth_batch={depth} iodepth_batch_complete_min={depth}"
    for size, limit in product((depth // 4, depth // 2), ("min", "max")):
        yield f" iodepth_batch={size} iodepth_batch_complete_{limit}={size}"


def grid(can_poll: bool) -> list[str]:
    cpus = len(os.sched_getaffinity(0))
    registered = "io_uring registerfiles=1 fixedbufs=1"
    engines = ["libaio", "io_uring", registered, f"{registered} sqthread_poll=1"]
    if can_poll:
        engines.append(f"{registered} hipri=1")
    return [f"ioengine=psync numjobs={jobs}" for jobs in sorted({1, 2, 4, 8, 16, 32, 64, cpus})] + [
        f"ioengine={engine} iodepth={depth}{batch} numjobs={jobs}"
        for engine, depth, jobs in product(engines, DEPTHS, sorted({1, cpus, 2 * cpus}))
        for batch in batches(depth)]


@dataclass(frozen=True)
class Bench:
    binary: Path
    file: Path
    options: str
    scale: float

    def report(self, words: list[str], seconds: float) -> Any:
        runtime = f"--runtime={max(1, round(seconds * self.scale * 1000))}ms"
        done = subprocess.run([self.binary, *words, *self.options.split(), runtime,
                               "--output-format=json"], cwd=self.file.parent,
                              stdout=subprocess.PIPE, check=True, timeout=600)
        return json.loads(done.stdout)

    def iops(self, setting: str, seconds: float) -> float:
        words = [*JOB.split(), f"--filename={self.file.name}",
                 *(f"--{option}" for option in setting.split())]
        return float(self.report(words, seconds)["jobs"][0]["read"]["iops"])

    def medians(self, settings: list[str], rounds: int, seconds: float) -> dict[str, float]:
        """The fastest comes first."""
        rates: dict[str, list[float]] = {setting: [] for setting in settings}
        for _ in range(rounds):
            for setting in random.sample(list(rates), len(rates)):
                rates[setting].append(self.iops(setting, seconds))
        medians = {setting: statistics.median(values) for setting, values in rates.items()}
        return dict(sorted(medians.items(), key=lambda item: -item[1]))


def judge(name: str, bench: Bench) -> float:
    start = time.monotonic()
    peak = bench.report(["peak", bench.file.name], PEAK_SECONDS)["brio"]["peak"]
    choice, reported = peak["trials"][-1]["options"], peak["trials"][-1]["iops"]
    print(f"{name}: peak took {time.monotonic() - start:.0f} s and {len(peak['trials'])} trials, "
          f"and reported {reported:,.0f} IOPS. {peak['reason']}", flush=True)
    can_poll = name == "disk" and not any("hipri" in reason for reason in peak["skipped"])
    swept = bench.medians(grid(can_poll), 1, SWEEP_SECONDS)
    sifted = bench.medians(list(swept)[:SIFTING.settings], SIFTING.rounds, SIFTING.seconds)
    rivals = list(sifted)[:RIVALRY.settings]
    rates = bench.medians([choice, *rivals], RIVALRY.rounds, RIVALRY.seconds)
    for setting, rate in rates.items():
        print(f"  {rate:>12,.0f}  {'peak ' if setting == choice else 'sweep'}  {setting}")
    ratio = rates[choice] / max(rates[rival] for rival in rivals)
    print(f"{name}: peak's choice reaches {ratio:.1%} of the best of {len(swept)} settings, by "
          f"the medians of {RIVALRY.rounds} rounds", flush=True)
    return ratio


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--binary", type=Path, default=Path(__file__).parents[2] / "brio")
    parser.add_argument("--folder", default="/var/tmp", help="on the disk to measure")
    parser.add_argument("--size", default="1g", help="of the file")
    parser.add_argument("--scale", type=float, default=1, help="multiplies every runtime")
    parser.add_argument("--only", choices=TARGETS)
    arguments = parser.parse_args()
    binary = arguments.binary.resolve()
    with tempfile.TemporaryDirectory(prefix="brio-bench-peak.", dir=arguments.folder) as folder:
        file = Path(folder, "data")
        subprocess.run([binary, "--name=fill", f"--filename={file.name}", "--rw=write", "--bs=1m",
                        f"--size={arguments.size}", "--direct=1", "--end_fsync=1"],
                       cwd=folder, stdout=subprocess.DEVNULL, check=True, timeout=600)
        ratios = [judge(name, Bench(binary, file, options, arguments.scale))
                  for name, options in TARGETS.items() if arguments.only in (None, name)]
    return 0 if min(ratios) >= GOAL else 1


if __name__ == "__main__":
    sys.exit(main())
