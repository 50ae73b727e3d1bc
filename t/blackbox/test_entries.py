"""brio.entries: the histograms and timelines that make a saved result whole."""

import json
import re

from .harness import Case, brio_only, cases, flags

PACED = "ioengine=null size=1g rate_iops=1000 time_based"
MS = 1000000


class Entries(Case):
    def entry(self, line):
        report = self.report(line)
        return report["jobs"][0], report["brio"]["entries"][0]

    @brio_only
    @cases({
        "ioengine=null size=4k": "read",
        f"{PACED} runtime=450ms ramp_time=300ms": "read",
        f"{PACED} runtime=450ms numjobs=3 group_reporting": "read",
        f"{PACED} runtime=450ms rw=rw unified_rw_reporting=mixed": "mixed",
        "ioengine=libaio size=256k iodepth=4 rw=write": "write",
    })
    def test_timeline_ends_at_the_totals(self, options, direction):
        job, entry = self.entry(flags(options))
        (own,) = entry["directions"]
        progress, io = own["progress"], job[direction]
        for column in progress.values():
            self.assertEqual(column, sorted(column))
            self.assertEqual(len(column), len(set(progress["at_ns"])))
        self.assertEqual(progress["ops"][-1], io["total_ios"])
        self.assertEqual(progress["bytes"][-1], io["io_bytes"])
        self.assertAlmostEqual(progress["waited_ns"][-1] / io["total_ios"],
                               io["lat_ns"]["mean"], places=3)

    @brio_only
    def test_nothing_is_from_the_ramp(self):
        _, entry = self.entry(flags(f"{PACED} runtime=1500ms ramp_time=500ms"))
        progress = entry["directions"][0]["progress"]
        self.assertBetween(len(progress["at_ns"]), 3, 40)
        self.assertEqual(progress["at_ns"][-1], entry["busy_ns"])
        for at_ns, ops in zip(progress["at_ns"], progress["ops"]):
            self.assertLessEqual(ops, at_ns / MS + 250)

    @brio_only
    def test_a_late_member_starts_late(self):
        _, entry = self.entry("--ioengine=null --size=1g --group_reporting --rate_iops=1000 "
                              "--runtime=300ms --name=a --rw=read --name=b --rw=write "
                              "--startdelay=1500ms")
        writes = entry["directions"][1]["progress"]
        self.assertEqual(writes["ops"][0], 0)
        self.assertGreater(writes["at_ns"][0], 500 * MS)

    @brio_only
    def test_a_long_run_is_thinned(self):
        _, entry = self.entry(flags("ioengine=null size=1g rate_iops=10 runtime=14"))
        self.assertBetween(len(entry["directions"][0]["progress"]["at_ns"]), 50, 129)

    @brio_only
    def test_histograms_are_the_bins(self):
        options = "ioengine=libaio rw=write size=256k fsync=4 lat_percentiles=1 slat_percentiles=1"
        report = self.succeed("--output-format=json+ " + flags(options)).json
        job, entry = report["jobs"][0], report["brio"]["entries"][0]
        (own,) = entry["directions"]
        for pairs, latency in ((own["submit_histogram"], job["write"]["slat_ns"]),
                               (own["completion_histogram"], job["write"]["clat_ns"]),
                               (own["total_histogram"], job["write"]["lat_ns"]),
                               (entry["flush_histogram"], job["sync"]["lat_ns"])):
            self.assertEqual(dict(zip(map(str, pairs[::2]), pairs[1::2])), latency["bins"])
            self.assertEqual(sum(pairs[1::2]), latency["N"])

    @brio_only
    def test_scripts_that_grep_find_nothing_here(self):
        _, entry = self.entry(flags(f"{PACED} runtime=50ms rw=rw lat_percentiles=1"))
        self.assertEqual(re.findall("read|write|bw|iops|lat|time|name|err|mean|min|max|bins|io_",
                                    json.dumps(entry)), [])
