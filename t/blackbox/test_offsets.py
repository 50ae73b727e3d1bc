"""Where a job reads and writes, and how much."""

import statistics
from collections import Counter

from .harness import KIB, MIB, Case, brio_only, cases, flags

BLOCK = 4 * KIB


def blocks(trace):
    return [offset / BLOCK for offset in trace.offsets]


def sequential_share(ios):
    return statistics.mean(b.offset == a.offset + a.size for a, b in zip(ios, ios[1:]))


class Sequential(Case):
    @cases({
        "": [*range(16)],
        "size=16k": [0, 1, 2, 3],
        "size=25%": [0, 1, 2, 3],
        "offset=48k": [12, 13, 14, 15],
        "offset=75%": [12, 13, 14, 15],
        "offset=8k size=8k": [2, 3],
        "io_size=12k": [0, 1, 2],
        "size=32k io_size=50%": [0, 1, 2, 3],
        "size=8k io_size=20k": [0, 1, 0, 1, 0],
        "number_ios=3": [0, 1, 2],
        "size=8k number_ios=5": [0, 1],
        "size=8k loops=3": [0, 1, 0, 1, 0, 1],
        "offset=8k size=8k loops=2": [2, 3, 2, 3],
        "number_ios=2 loops=2": [0, 1, 2, 3],
        "size=20k io_size=12k loops=2": [0, 1, 2, 3, 4, 0],
        "rw=read:4k size=32k": [0, 2, 4, 6],
        "rw=read:4k io_size=16k": [0, 2, 4, 6],
        "rw=write:12k io_size=16k": [0, 4, 8, 12],
        "rw=write size=16k": [0, 1, 2, 3],
        "rw=write offset=8k size=8k": [2, 3],
        "rw=randread percentage_random=0 size=16k": [0, 1, 2, 3],
    })
    def test_blocks(self, options, expected):
        self.make_data(64 * KIB)
        trace = self.trace(options)
        self.assertEqual(blocks(trace), expected)
        counted = trace.job["write" if "write" in options else "read"]
        self.assertEqual((counted["total_ios"], counted["io_bytes"]),
                         (len(expected), len(expected) * BLOCK))

    @cases({
        "offset_increment=16k": [[0, 1], [4, 5], [8, 9]],
        "offset_increment=25%": [[0, 1], [4, 5], [8, 9]],
        "offset_increment=16k offset=4k": [[1, 2], [5, 6], [9, 10]],
    })
    def test_offset_increment(self, options, expected):
        self.make_data(64 * KIB, "x")
        ios = self.trace(f"filename=x numjobs=3 size=8k {options}").ios
        self.assertCountEqual([[io.offset / BLOCK for io in ios if io.thread == thread]
                               for thread in {io.thread for io in ios}], expected)

    def test_part_of_a_block_at_the_end_is_left(self):
        self.make_data(18 * KIB)
        self.assertEqual(blocks(self.trace("")), [0, 1, 2, 3])

    def test_offsets_past_4_gib(self):
        trace = self.trace("rw=write offset=5g size=8k fallocate=none")
        self.assertEqual(trace.offsets, [5 << 30, (5 << 30) + BLOCK])


class Random(Case):
    def setUp(self):
        super().setUp()
        self.make_data(MIB)

    @cases({
        "rw=randread": range(256),
        "rw=randwrite": range(256),
        "rw=randrw": range(256),
        "rw=randread size=404k": range(101),
        "rw=randread offset=256k size=512k": range(64, 192),
        "rw=randread random_generator=lfsr": range(256),
        "rw=randread random_generator=tausworthe": range(256),
        "rw=randread random_generator=tausworthe64": range(256),
        "rw=randread loops=2": [*range(256)] * 2,
    })
    def test_every_block_once(self, options, expected):
        trace = self.trace(options)
        self.assertCountEqual(blocks(trace), expected)
        self.assertLess(sequential_share(trace.ios), 0.5)

    @brio_only
    @cases(["bsrange=4k-32k", "bsrange=512-8k", "bssplit=4k/50:16k/30:64k/20",
            "bsrange=4k-32k random_generator=lfsr", "rw=randrw bsrange=4k-32k"])
    def test_every_byte_once_with_mixed_sizes(self, options):
        ios = self.trace(f"rw=randwrite {options}").ios
        self.assertGreater(len({io.size for io in ios}), 1)
        self.assertLess(sequential_share(ios), 0.5)
        covered = 0
        for io in sorted(ios, key=lambda io: io.offset):
            self.assertEqual(io.offset, covered)
            covered += io.size
        self.assertEqual(covered, MIB)

    @brio_only
    @cases({"bs=4k,64k": (4, 64), "bs=16k,4k": (16, 4), "bs=12k,8k": (12, 8),
            "bsrange=4k-8k,32k-96k": (4, 32), "bs=4k,16k rate_iops=50000": (4, 16)})
    def test_each_direction_is_aligned_and_has_no_repeats(self, options, read_kib, write_kib):
        ios = self.trace(f"rw=randrw {options}").ios
        for direction, kib in ("read", read_kib), ("write", write_kib):
            own = [io for io in ios if io.direction == direction]
            self.assertEqual({io.offset % (kib * KIB) for io in own}, {0})
            self.assertLess(sequential_share(own), 0.5)
            covered = [at for io in own for at in range(io.offset, io.offset + io.size, BLOCK)]
            self.assertEqual(len(covered), len(set(covered)))

    @cases({"": True, "randrepeat=0": False, "norandommap": False})
    def test_second_loop_repeats_the_first(self, option, same):
        offsets = self.trace(f"rw=randread loops=2 {option}").offsets
        self.assertEqual(len(offsets), 512)
        self.assertEqual(offsets[:256] == offsets[256:], same)

    def test_start_of_a_pass_is_spread_over_the_file(self):
        quarters = Counter(block // 64 for block in blocks(self.trace("rw=randread io_size=512k")))
        for quarter in range(4):
            self.assertBetween(quarters[quarter], 16, 48)

    def test_norandommap_draws_with_replacement(self):
        drawn = blocks(self.trace("rw=randread norandommap"))
        self.assertEqual(len(drawn), 256)
        self.assertLessEqual(set(drawn), set(range(256)))
        self.assertBetween(len(set(drawn)), 135, 190)  # 256 * (1 - 1/e) is 162

    @cases({
        "both default": ("", "", True),
        "one seed": ("randseed=7", "randseed=7", True),
        "two seeds": ("randseed=7", "randseed=8", False),
        "no repeat": ("randrepeat=0", "randrepeat=0", False),
        "a seed without repeat": ("randrepeat=0 randseed=7", "randrepeat=0 randseed=7", True),
    })
    def test_two_runs(self, _, first, second, same):
        one, two = (self.trace(f"rw=randread io_size=128k {seed}").offsets
                    for seed in (first, second))
        self.assertEqual(one == two, same)

    def test_clones_take_different_paths(self):
        ios = self.trace("rw=randread io_size=128k numjobs=2 filename=a.0.0").ios
        one, two = ([io.offset for io in ios if io.thread == thread]
                    for thread in {io.thread for io in ios})
        self.assertNotEqual(one, two)

    @cases({20: (0.65, 0.92), 80: (0.08, 0.35)})
    def test_percentage_random(self, percent, low, high):
        trace = self.trace(f"rw=randread bs=1k io_size=512k norandommap "
                           f"percentage_random={percent}")
        self.assertBetween(sequential_share(trace.ios), low, high)

    def test_percentage_random_for_each_direction(self):
        ios = self.trace("rw=randrw norandommap percentage_random=100,0").ios
        self.assertLess(sequential_share([io for io in ios if io.direction == "read"]), 0.2)
        self.assertGreater(sequential_share([io for io in ios if io.direction == "write"]), 0.9)

    def test_runs_between_random_offsets(self):
        ios = self.trace("rw=randread:4 norandommap io_size=512k").ios
        self.assertBetween(sequential_share(ios), 0.70, 0.80)


SPANS = ["size=16m loops=1000", "size=1100k io_size=16g", "size=16g nrfiles=2000",
         "filesize=64k-4m nrfiles=200 loops=40",
         "filesize=64k-4m nrfiles=200 loops=40 file_service_type=zipf:0.8",
         "size=10000000 zonemode=strided zonesize=1m io_size=16g",
         "size=4m loops=4000 trim_percentage=10"]


class Mix(Case):
    @cases({
        "rw=read": 100, "rw=randread": 100, "rw=write": 0, "rw=randwrite": 0,
        "rw=rw": 50, "rw=readwrite": 50, "rw=randrw": 50,
        "rw=randrw rwmixread=80": 80, "rw=randrw rwmixwrite=80": 20, "rw=rw rwmixread=25": 25,
        "rw=randrw rwmixread=100": 100, "rw=randrw rwmixread=0": 0,
        "rw=randrw rwmixread=90 rwmixwrite=70": 30,
    })
    def test_share_of_reads(self, options, percent):
        self.make_data(256 * KIB)
        trace = self.trace(f"bs=512 {options}")
        issued = Counter(io.direction for io in trace.ios)
        self.assertEqual(len(trace.ios), 512)
        self.assertAlmostEqual(issued["read"] / 5.12, percent, delta=8 if 0 < percent < 100 else 0)
        for direction in "read", "write":
            self.assertEqual(trace.job[direction]["total_ios"], issued[direction])

    @brio_only
    @cases([f"{sizes} {order} {span}"
            for sizes in ("bs=4k,1m", "bs=1m,4k", "bsrange=4k-8k,512k-1m")
            for order in ("rw=rw", "rw=randrw", "rw=randrw norandommap")
            for span in SPANS])
    def test_share_of_reads_when_the_sizes_differ(self, options):
        job = self.report(flags(f"ioengine=null rwmixread=70 {options}"))["jobs"][0]
        reads, writes = (job[direction]["total_ios"] for direction in ("read", "write"))
        self.assertAlmostEqual(100 * reads / (reads + writes), 70, delta=1)

    @brio_only
    def test_the_end_of_a_file_does_not_overrule_the_rates(self):
        job = self.report(flags("ioengine=null rw=randrw bs=4k,1m size=8m nrfiles=4 io_size=400m"
                                " rate_iops=1,100000"))["jobs"][0]
        self.assertLessEqual(job["read"]["total_ios"], 2 + job["job_runtime"] // 1000)
        self.assertGreater(job["write"]["total_ios"], 390)

    @brio_only
    @cases(["rw=rw", "rw=randrw"])
    def test_a_pass_ends_within_one_block_of_its_size(self, rw):
        self.make_data(MIB)
        self.assertBetween(sum(io.size for io in self.trace(f"{rw} bs=4k,64k").ios),
                           MIB - 64 * KIB + 1, MIB)

    @brio_only
    @cases(["bs=4k,128k size=64k", "bs=128k,4k size=64k",
            "bs=4k,128k size=1m zonemode=strided zonesize=64k"])
    def test_a_direction_that_never_fits_is_refused(self, options):
        self.refuse(flags(f"rw=randrw {options}"), "block")

    def test_sequential_mix_is_sequential_in_each_direction(self):
        self.make_data(256 * KIB)
        ios = self.trace("rw=rw").ios
        for direction in "read", "write":
            self.assertEqual(sequential_share([io for io in ios if io.direction == direction]), 1)
