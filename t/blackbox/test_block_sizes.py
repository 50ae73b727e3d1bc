"""The sizes and alignment of the I/O that a job issues."""

from collections import Counter

from .harness import KIB, MIB, Case, brio_only, cases, flags


class BlockSizes(Case):
    def issued(self, options):
        self.make_data(4 * MIB)
        trace = self.trace(options)
        self.assertEqual(sum(io.size for io in trace.ios),
                         trace.job["read"]["io_bytes"] + trace.job["write"]["io_bytes"])
        return trace.ios

    @cases({
        "": ({4}, {4}),
        "bs=16k": ({16}, {16}),
        "bs=8k,32k": ({8}, {32}),
        "bs=,8k": ({4}, {8}),
        "bs=8k,32k,64k": ({8}, {32}),
        "bsrange=4k-16k": ({4, 8, 12, 16}, {4, 8, 12, 16}),
        "bsrange=8k:4k": ({4, 8}, {4, 8}),
        "bs=4k-64k": ({4}, {64}),
        "bs=4k:64k": ({4}, {64}),
        "bsrange=1k-2k,8k-16k": ({1, 2}, {8, 16}),
        "bssplit=4k/50:12k/50": ({4, 12}, {4, 12}),
        "bssplit=8k/40:24k-40k/60": ({8, 24}, {8, 24}),
        "bssplit=2k/50:4k/50,8k/50:16k/50": ({2, 4}, {8, 16}),
    })
    def test_sizes_by_direction(self, options, read_kib, write_kib):
        ios = self.issued(f"rw=rw number_ios=100 {options}")
        for direction, expected in ("read", read_kib), ("write", write_kib):
            self.assertEqual({io.size / KIB for io in ios if io.direction == direction}, expected)

    @brio_only
    def test_bsrange_replaces_an_earlier_bssplit(self):
        ios = self.issued("number_ios=100 bssplit=1k/50:2k/50 bsrange=8k-16k")
        self.assertEqual({io.size / KIB for io in ios}, {8, 16})

    @brio_only
    def test_bs_that_looks_like_a_range_is_warned_of(self):
        self.refuse("--warnings-fatal " + flags("size=1m bs=4k-64k"), "bsrange")

    @brio_only
    def test_a_range_in_bssplit_is_warned_of(self):
        self.refuse("--warnings-fatal " + flags("size=1m bssplit=8k/40:24k-40k/60"), "lower end")

    @cases({
        "bssplit=1k/70:2k/20:4k/10": {1: 70, 2: 20, 4: 10},
        "bssplit=1k/60:2k/:4k/": {1: 60, 2: 20, 4: 20},
        "bssplit=1k/70:2k/20:4k/10 rw=randread norandommap": {1: 70, 2: 20, 4: 10},
        "bssplit=1k/70:2k/20:4k/10 rw=randread": {1: 70, 2: 20, 4: 10},
        "bsrange=1k-4k": {1: 25, 2: 25, 3: 25, 4: 25},
    })
    def test_shares(self, options, percent_by_kib):
        counts = Counter(io.size / KIB for io in self.issued(f"number_ios=500 {options}"))
        for kib, percent in percent_by_kib.items():
            self.assertAlmostEqual(counts[kib] / 5, percent, delta=8)

    @cases({"bs=8k": 8 * KIB, "bs=3000": 3000, "bs=4k blockalign=512 norandommap": 512,
            "bs=4k blockalign=64k norandommap": 64 * KIB})
    def test_random_offsets_are_aligned(self, options, alignment):
        ios = self.issued(f"rw=randread number_ios=48 {options}")
        self.assertEqual({io.offset % (2 * alignment) for io in ios}, {0, alignment})
        self.assertLessEqual(max(io.offset + io.size for io in ios), 4 * MIB)
