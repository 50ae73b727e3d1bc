"""Runs, strided zones, odd sizes and skewed files, as the system calls show them."""

from collections import Counter

from .harness import KIB, MIB, Case, VerifyCase, brio_only, cases, flags

BLOCK = 4 * KIB


class Shapes(Case):
    def test_identical_runs_stay_in_place(self):
        self.make_data(MIB)
        offsets = self.trace("rw=randread:4 rw_sequencer=identical number_ios=41").offsets
        self.assertGreater(len(set(offsets)), 8)
        self.assertGreaterEqual(sum(a == b for a, b in zip(offsets, offsets[1:])), 29)

    @cases({
        "zonesize=8k zoneskip=8k": [0, 1, 4, 5, 8, 9],
        "zonesize=10k zoneskip=6k": [0, 1, 4, 5, 8, 9],
        "zonerange=16k zonesize=4k": [0, 4, 8, 12, 0, 4],
        "zonerange=8k zonesize=12k zoneskip=4k": [0, 1, 0, 3, 4, 3],
    })
    @brio_only
    def test_strided(self, options, expected):
        self.make_data(64 * KIB)
        offsets = self.trace(f"zonemode=strided number_ios=6 {options}").offsets
        self.assertEqual([offset // BLOCK for offset in offsets], expected)

    def test_random_io_stays_in_its_zone(self):
        self.make_data(MIB)
        offsets = self.trace("rw=randread zonemode=strided zonerange=64k zonesize=16k "
                             "number_ios=32").offsets
        self.assertEqual([offset // (64 * KIB) for offset in offsets], [n // 4 for n in range(32)])

    def test_unaligned_sizes(self):
        self.make_data(MIB)
        sizes = [io.size for io in self.trace("bsrange=4k-16k bs_unaligned").ios]
        self.assertGreater(sum(size % BLOCK > 0 for size in sizes), len(sizes) / 2)
        self.assertBetween(max(sizes), 12 * KIB, 16 * KIB)

    @cases({"rw=read": {8 * KIB}, "rw=randread norandommap": {2 * KIB}})
    def test_sizes_by_pattern(self, options, expected):
        self.make_data(MIB)
        ios = self.trace(f"bs=8k,2k bs_is_seq_rand=1 number_ios=40 {options}").ios
        self.assertEqual({io.size for io in ios}, expected)

    def test_sizes_by_jump(self):
        self.make_data(16 * MIB)
        ios = self.trace("rw=randread percentage_random=50 bs=8k,2k bs_is_seq_rand=1 "
                         "number_ios=100").ios
        sizes = Counter((b.offset == a.offset + a.size, b.size) for a, b in zip(ios, ios[1:]))
        self.assertEqual({kind for kind, count in sizes.items() if count > 3},
                         {(True, 8 * KIB), (False, 2 * KIB)})

    def test_zoned(self):
        self.make_data(4 * MIB)
        offsets = self.trace("rw=randread random_distribution=zoned:80/10:20/90").offsets
        self.assertBetween(sum(offset < 0.4 * MIB for offset in offsets) / len(offsets), 0.74, 0.86)

    @brio_only
    @cases({"zipf:1.5": 0, "pareto:0.1": 0, "normal:5": 4, "zipf:1.5:1": 8})
    def test_skewed_files(self, service, likeliest):
        ios = self.trace(f"nrfiles=9 filesize=256k openfiles=3 file_service_type={service}").ios
        ios = [io for io in ios if io.direction == "read"]
        (file, count), = Counter(io.file for io in ios).most_common(1)
        self.assertEqual((file, len(ios)), (f"a.0.{likeliest}", 9 * 64))
        self.assertGreater(count, len(ios) / 3)

    @brio_only
    @cases(["random_distribution=pareto:1", "random_distribution=zoned:50/50",
            "random_distribution=zipf:1:2", "zonemode=strided", "zonemode=zbd",
            "random_distribution=zoned_abs:60/1m:40/100m"])
    def test_refusal(self, option):
        self.refuse(f"--name=a --size=1m --rw=randread --{option}", option)


class Holes(Case):
    """The job's region ends where its file does."""

    @cases({
        "rw=read:2k size=20k": [0, 6, 12],
        "rw=write:2k size=20k": [0, 6, 12],
        "rw=read:4k size=20k": [0, 8, 16],
        "rw=read:4k size=16k": [0, 8, 0, 8],
        "rw=read:3k size=12k": [0, 7, 0],
        "rw=read:4k size=16k offset=4k": [4, 12],
        "rw=read:2k size=20k loops=2": [0, 6, 12] * 2,
        "rw=read:2k size=20k io_size=36k": [0, 6, 12] * 3,
        "rw=read:2k size=40k nrfiles=2": [0, 0, 6, 6, 12, 12],
        "rw=read:2k size=800k": list(range(0, 797, 6)),
    })
    def test_offsets(self, options, expected_kib):
        self.jobs(f"{options} create_only=1")
        self.assertEqual([offset / KIB for offset in self.trace(options).offsets], expected_kib)

    def test_time_based_wraps(self):
        self.make_data(20 * KIB)
        offsets = self.trace("rw=read:2k time_based runtime=1 thinktime=10ms").offsets
        self.assertEqual([offset / KIB for offset in offsets[:5]], [0, 6, 12, 0, 6])

    @brio_only
    def test_a_whole_lap_follows_a_ramp(self):
        job = self.job("ioengine=null rw=read:2k size=800k ramp_time=20ms thinktime=100us")
        self.assertEqual(job["read"]["total_ios"], 133)


class Normal(Case):
    def test_hot_blocks_are_scattered(self):
        self.make_data(4 * MIB)
        offsets = self.trace("rw=randread random_distribution=normal:1").offsets
        self.assertEqual(len({offset // (256 * KIB) for offset in offsets}), 16)

    @brio_only
    @cases({"": 50, ":0": 0, ":0.25": 25, ":1": 100})
    def test_the_bell_keeps_its_shape_around_the_centre(self, centre, likeliest):
        self.make_data(101 * BLOCK)
        counts = Counter(self.trace("rw=randread bs=4k loops=10 "
                                    f"random_distribution=normal:0.5{centre}").offsets)
        (offset, count), = counts.most_common(1)
        self.assertEqual(offset // BLOCK, likeliest)
        self.assertBetween(count / 1010, 0.62, 0.74)  # one deviation on each side


@brio_only
class Sequence(Case):
    @cases({
        "": [2, 0, 1] * 3,
        "random_sequence_stride=1": [2, 0, 1, 5, 3, 4, 8, 6, 7],
        "random_sequence_stride=1 size=16k io_size=16k": [2, 0, 1, 1],
        "random_sequence_stride=1 offset=12k": [5, 3, 4, 8, 6, 7],
        "rw=randwrite bs=12k": [6, 0, 3],
        "random_distribution=sequence:7 number_ios=2": [7, 7],
    })
    def test_blocks(self, options, expected):
        self.make_data(9 * BLOCK)
        offsets = self.trace(f"rw=randread random_distribution=sequence:2,0,1 {options}").offsets
        self.assertEqual([offset / BLOCK for offset in offsets], expected)

    @cases({"sequence": "missing", "sequence:1,,2": "missing", "sequence:-1": "negative",
            "sequence:0,256": "no block 256", "sequence:" + "0," * 64 + "0": "64"})
    def test_refusal(self, value, cause):
        self.refuse(f"--name=a --size=1m --rw=randread --random_distribution={value}", cause)

    def test_a_stride_alone_is_warned_of(self):
        self.refuse("--warnings-fatal --name=a --size=1m --random_sequence_stride=1", "no effect")


class Flushes(Case):
    def test_an_fsync_serves_an_fdatasync_that_is_due_with_it(self):
        trace = self.trace("rw=write size=44k fsync=2 fdatasync=3", "fsync fdatasync")
        letters = {"pwrite64": "w", "fsync": "F", "fdatasync": "D"}
        calls = "".join(letters[call.name] for call in trace.file_calls(*letters))
        self.assertEqual(calls.strip("F"), "wwFwDwFwwFwwFwDwFw")


class Verified(VerifyCase):
    @cases(["rw=write", "rw=randwrite loops=2", "rw=randwrite verify_pattern=0xab verify_offset=99",
            "rw=randrw verify_backlog=5 norandommap=0"])
    def test_unaligned_sizes(self, options):
        job = f"size=256k bsrange=1000-9000 bs_unaligned verify=crc32c {options}"
        for line in job, f"{job} verify_only":
            self.assertGreater(self.passes(line).verified, 50 * KIB)
        data = self.folder / "a.0.0"
        data.write_bytes(bytes(byte ^ (at % 700 == 1) for at, byte in enumerate(data.read_bytes())))
        self.assertTrue(self.fails(f"{job} verify_only").failures)

    @cases(["", "iodepth=8 ioengine=libaio", "nrfiles=2"])
    def test_holes_after_a_ramp(self, options):
        job = f"rw=write:2k size=800k ramp_time=20ms thinktime=100us verify=crc32c {options}"
        for line in job, f"{job} verify_only verify_state_load=1":
            self.assertGreater(self.passes(line).verified, 500 * KIB)

    @cases(["random_distribution=sequence:2,1,0", "random_sequence_stride=1"])
    def test_a_state_is_of_one_sequence(self, other):
        job = "rw=randwrite size=32k verify=crc32c random_distribution=sequence:2,0,1"
        self.passes(job)
        self.refuse(flags(f"{job} verify_only verify_state_load=1 {other}"), "other")
