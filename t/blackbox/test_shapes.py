"""Runs, strided zones, odd sizes and skewed files, as the system calls show them."""

from collections import Counter

from .harness import KIB, MIB, Case, VerifyCase, brio_only, cases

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
