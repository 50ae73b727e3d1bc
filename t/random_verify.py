#!/usr/bin/env python3
"""Runs random verify job files, and judges brio by a model of what each byte should hold."""

import argparse
import functools
import multiprocessing
import os
import sys
import tempfile
import time
from pathlib import Path

sys.dont_write_bytecode = True

from blackbox.harness import prerequisites, settings  # noqa: E402
from run import folder, program  # noqa: E402
from verify_model.generator import MPI_SHARE  # noqa: E402
from verify_model.seeds import run_seed  # noqa: E402
from verify_model.summary import print_summary  # noqa: E402
from verify_model.trial import CAUGHT, FAILURES  # noqa: E402

# Refusing every file would raise no false alarm and miss no fault.
LEAST_SHARE_CAUGHT = 0.25
LEAST_FILES_FOR_SHARE = 100


def seed_range(text):
    first, _, end = text.partition(":")
    seeds = range(int(first), int(end) if end else int(first) + 1)
    if not seeds:
        raise argparse.ArgumentTypeError(f"{text} holds no seed")
    return seeds


def parse_arguments():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("seeds", type=seed_range, nargs="+", help="SEED, or FIRST:END without END")
    parser.add_argument("--binary", type=program, required=True, help="the brio to test")
    parser.add_argument("--rigs", type=folder, required=True, help="the folder that holds log_io")
    parser.add_argument("--scratch", type=folder, default="/dev/shm",
                        help="where the files go, and a failure's are kept (default: %(default)s)")
    parser.add_argument("--jobs", type=int, default=3 * len(os.sched_getaffinity(0)),
                        help="how many job files run at once (default: three for each CPU)")
    parser.add_argument("--mpi-share", type=float, default=MPI_SHARE, metavar="FRACTION",
                        help="how many files run on two MPI ranks, of those that are not "
                        "interrupted (default: %(default)s)")
    parser.add_argument("--shrink", action="store_true",
                        help="drop the sections and options that a failure does not need")
    arguments = parser.parse_args()
    if not (arguments.rigs / "log_io").exists():
        parser.error(f"{arguments.rigs} holds no log_io; run make programs")
    return arguments


def main():
    arguments = parse_arguments()
    settings.binary, settings.rigs = arguments.binary, arguments.rigs
    has_mpi = prerequisites.is_met("MPI") and prerequisites.is_met("network namespaces")
    scratch = Path(tempfile.mkdtemp(prefix="brio-verify-", dir=arguments.scratch))
    seeds = sorted({seed for seeds in arguments.seeds for seed in seeds})
    work = functools.partial(run_seed, scratch=scratch, has_mpi=has_mpi,
                             mpi_share=arguments.mpi_share, shrinks=arguments.shrink)

    start = time.monotonic()
    outcomes = []
    with multiprocessing.get_context("fork").Pool(arguments.jobs) as pool:
        for outcome in pool.imap(work, seeds):
            outcomes.append(outcome)
            if outcome.result in FAILURES:
                print(f"seed {outcome.seed}: {outcome.result} in '{outcome.step}': "
                      f"{outcome.cause}; {outcome.detail}\n    {outcome.reproducer}", flush=True)
    print_summary(outcomes, time.monotonic() - start)

    if any(outcome.result in FAILURES for outcome in outcomes):
        return 1
    scratch.rmdir()
    caught = sum(outcome.result == CAUGHT for outcome in outcomes)
    if len(seeds) >= LEAST_FILES_FOR_SHARE and caught < LEAST_SHARE_CAUGHT * len(seeds):
        print(f"Fewer than {LEAST_SHARE_CAUGHT:.0%} of the files ended with a fault caught")
        return 1
    return 0


if __name__ == "__main__":
    sys.exit(main())
