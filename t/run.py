#!/usr/bin/env python3
"""Runs the black-box tests in parallel against brio or fio."""

import argparse
import concurrent.futures
import os
import shutil
import signal
import sys
import time
import unittest
from collections import Counter
from pathlib import Path

sys.dont_write_bytecode = True
HERE = Path(__file__).resolve().parent


def program(name):
    path = shutil.which(Path(name).resolve()) or shutil.which(name)
    if not path:
        raise argparse.ArgumentTypeError(f"{name} is not a program")
    return Path(path).resolve()


def folder(name):
    return Path(name).resolve()


def parse_arguments():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--binary", type=program, required=True, help="the program to test")
    parser.add_argument("--suite", choices=["blackbox", "devices"], default="blackbox",
                        help="the folder of tests; devices runs only under devices/guest.sh")
    parser.add_argument("--rigs", type=folder, help="the folder of programs built from t/rig")
    parser.add_argument("--scratch", type=folder, default="/var/tmp",
                        help="a folder on a disk file system (default: %(default)s)")
    parser.add_argument("--jobs", type=int, default=min(4 * len(os.sched_getaffinity(0)), 32),
                        help="how many tests run at once (default: %(default)s)")
    parser.add_argument("--verbose", action="store_true", help="list each test, with its time")
    parser.add_argument("patterns", nargs="*", metavar="PATTERN",
                        help="run only the tests whose names contain one of these")
    return parser.parse_args()


def flatten(suite):
    for item in suite:
        yield from flatten(item) if isinstance(item, unittest.TestSuite) else [item]


def name_of(test):
    """blackbox.test_files.Layout.test_unlink becomes files.Layout.unlink."""
    return test.id().replace(".test_", ".").partition(".")[2]


def find_tests(suite, patterns):
    loader = unittest.TestLoader()
    tests = list(flatten(loader.discover(str(HERE / suite), top_level_dir=str(HERE))))
    if loader.errors:
        sys.exit("\n".join(loader.errors))
    for pattern in patterns:
        if not any(pattern in name_of(test) for test in tests):
            sys.exit(f"no test's name contains {pattern}")
    return [test for test in tests if not patterns or any(p in name_of(test) for p in patterns)]


def run_test(test):
    """Returns the verdict, its explanation, and the seconds taken."""
    result = unittest.TestResult()
    began = time.monotonic()
    test.run(result)
    seconds = time.monotonic() - began
    if not result.wasSuccessful():
        problems = [text for _, text in result.errors + result.failures]
        return "failed", "".join(problems + test.transcript), seconds
    if result.skipped:
        return "skipped", result.skipped[0][1], seconds
    return "passed", "", seconds


def main():
    arguments = parse_arguments()
    from blackbox.harness import settings
    settings.binary = arguments.binary
    settings.rigs = arguments.rigs
    settings.scratch = arguments.scratch

    # A handler also keeps the commands from inheriting a background shell's ignored SIGINT.
    for number in signal.SIGINT, signal.SIGTERM, signal.SIGHUP:
        signal.signal(number, signal.default_int_handler)

    verdicts, skips = Counter(), Counter()
    with concurrent.futures.ThreadPoolExecutor(arguments.jobs) as pool:
        names = {pool.submit(run_test, test): name_of(test)
                 for test in find_tests(arguments.suite, arguments.patterns)}
        try:
            for future in concurrent.futures.as_completed(names):
                verdict, explanation, seconds = future.result()
                verdicts[verdict] += 1
                if verdict == "skipped":
                    skips[explanation] += 1
                if verdict == "failed":
                    print(f"FAILED {names[future]}\n{explanation}", flush=True)
                elif arguments.verbose:
                    print(f"{verdict:7} {seconds:5.2f}s {names[future]} {explanation}".rstrip())
        except KeyboardInterrupt:
            pool.shutdown(cancel_futures=True)
            sys.exit("interrupted")
    for reason, count in sorted(skips.items()):
        print(f"skipped {count}: {reason}")
    print(", ".join(f"{verdicts[word]} {word}" for word in ("passed", "failed", "skipped")))
    return 1 if verdicts["failed"] else 0


if __name__ == "__main__":
    sys.exit(main())
