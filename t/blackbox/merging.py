"""What must hold of a merged result, whichever transport carried it."""

import math
from collections import Counter

from .harness import KIB, MS
from .harness.hosts import ALL, column

# Rank R reads 100 * (R + 1) blocks, from a file of its own.
UNEQUAL = "rw=randread size=$rank*400k+400k"
SKEW_ATTEMPTS = 20


class Merging:
    def assert_merged(self, report, hosts):
        """For UNEQUAL, reported as json+."""
        ios = [100 * (rank + 1) for rank in range(len(hosts))]
        self.assertNotIn("jobs", report)
        self.assertEqual(column(report, "jobname"), ["a"] * len(hosts) + [ALL])
        self.assertEqual(column(report, "hostname")[:-1], hosts)
        self.assertEqual(column(report, "read", "total_ios"), [*ios, sum(ios)])
        self.assertEqual(column(report, "read", "io_bytes"),
                         [4 * KIB * count for count in (*ios, sum(ios))])
        self.assertEqual([(host["host"], host["rank"], host["lost"])
                          for host in report["brio"]["hosts"]],
                         [(host, rank, False) for rank, host in enumerate(hosts)])

        *parts, whole = column(report, "read", "clat_ns")
        bins = sum((Counter(part["bins"]) for part in parts), Counter())
        self.assertEqual(whole["bins"], dict(bins))
        samples = sorted(map(int, bins.elements()))
        self.assertEqual((whole["N"], len(samples)), (sum(ios), sum(ios)))
        self.assertEqual(whole["min"], min(part["min"] for part in parts))
        self.assertEqual(whole["max"], max(part["max"] for part in parts))
        self.assertAlmostEqual(whole["mean"], sum(part["mean"] * part["N"] for part in parts)
                               / sum(ios), delta=0.01)
        self.assertIn("99.000000", whole["percentile"])
        for percent, value in whole["percentile"].items():
            sample = samples[math.ceil(round(float(percent) * len(samples) / 100, 6)) - 1]
            self.assertIn(value, (sample, min(max(sample, whole["min"]), whole["max"])), percent)

    def assert_starts_together(self, run):
        """The hosts share a wall clock, so job_start is a witness that the report's skew does not
        use. A busy machine can hold any one start up. Returns the report that passed."""
        skews = []
        for _ in range(SKEW_ATTEMPTS):
            report = run()
            starts = column(report, "job_start")[:-1]
            skews.append((report["brio"]["start_skew_ns"] / MS, max(starts) - min(starts)))
            self.assertGreater(min(starts), 0)
            if max(skews[-1]) < 20:
                return report
        self.fail(f"the skews in ms, as reported and by job_start: {skews}")
