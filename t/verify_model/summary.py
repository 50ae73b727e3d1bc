"""Prints the counts of a range of seeds."""

from collections import Counter

from .seeds import SKIPPED
from .trial import CAUGHT, ERROR, EXCUSED, FAILURES, FALSE_ALARM, MISS, NOT_OWED, PASSED, REFUSED


def print_summary(outcomes, seconds):
    ran = [outcome for outcome in outcomes if outcome.result != SKIPPED]
    results = Counter(outcome.result for outcome in ran)
    faults = Counter(outcome.result for outcome in ran if outcome.injected)

    def share(count):
        return f"{100 * count / max(len(ran), 1):.1f}%"

    failures = {}
    for outcome in ran:
        if outcome.result in FAILURES:
            kind = f"{outcome.result} in '{outcome.step}': {outcome.cause}"
            failures.setdefault(kind, []).append(outcome.seed)
    if failures:
        print("\nFailures, with their first seeds:")
    for kind, seeds in sorted(failures.items()):
        print(f"{len(seeds):6}  {kind} ({' '.join(map(str, seeds[:4]))})")

    refusals = Counter((outcome.step.partition(" ")[0], outcome.cause)
                       for outcome in ran if outcome.result == REFUSED)
    print(f"\nRefused: {results[REFUSED]} files, {share(results[REFUSED])}")
    for (step, cause), count in refusals.most_common():
        print(f"{count:6} {share(count):>6}  {step}: {cause}")

    print(f"\n{len(ran)} files ({sum(outcome.ranks > 1 for outcome in ran)} under MPI, "
          f"{len(outcomes) - len(ran)} more skipped for lack of it), "
          f"{sum(outcome.commands for outcome in ran)} commands, {seconds:.0f} s")
    print(f"{results[EXCUSED]} files ended in an alarm about bytes that brio could not know")
    print(f"{sum(faults.values())} faults injected: {faults[CAUGHT]} caught, "
          f"{faults[PASSED] + faults[NOT_OWED]} not owed ({faults[PASSED]} of them left no trace), "
          f"{faults[REFUSED]} refused, {faults[MISS]} missed, "
          f"{faults[EXCUSED] + faults[FALSE_ALARM] + faults[ERROR]} not judged")
    print(f"{results[FALSE_ALARM]} false alarms, {results[MISS]} misses, {results[ERROR]} errors")
