"""The bytes that a job writes."""

import lzma
import zlib

from .harness import KIB, MIB, Case, brio_only, cases

SECTOR = 512
LINE = 64


def cut(data, size):
    return [data[start:start + size] for start in range(0, len(data), size)]


class Contents(Case):
    def written(self, options):
        self.job(f"rw=write size=256k {options}")
        return self.read()

    def assert_incompressible(self, options):
        for block in cut(self.written(f"bs=64k {options}"), 64 * KIB):
            self.assertGreater(len(zlib.compress(block)), 0.97 * len(block))

    @cases(["scramble_buffers=0", "refill_buffers"])
    def test_blocks_do_not_compress(self, options):
        self.assert_incompressible(options)

    @brio_only
    def test_scrambled_blocks_do_not_compress(self):
        self.assert_incompressible("")

    @cases(["zero_buffers", "zero_buffers rw=randwrite", "zero_buffers bs=1000 size=256000"])
    def test_zeros(self, options):
        self.assertEqual(set(self.written(options)), {0})

    @cases({
        "0xdeadface": b"\xde\xad\xfa\xce",
        "0xab": b"\xab",
        "0xabc": b"\x0a\xbc",
        "0x010203": b"\1\2\3",
        "'\"text\"'": b"text",
        "'0xff\"ab\"0x00'": b"\xffab\0",
        "-12": (-12).to_bytes(4, "little", signed=True),
        "\"'pattern'\"": b"from a file\n",
    })
    def test_pattern_starts_afresh_in_each_block(self, text, pattern):
        self.write("pattern", "from a file\n")
        block = (pattern * 4 * KIB)[:4 * KIB]
        self.assertEqual(set(cut(self.written(f"buffer_pattern={text}"), 4 * KIB)), {block})

    @brio_only
    @cases({"buffer_pattern=0xa5": 0xa5, "zero_buffers": 0})
    def test_reads_do_not_leak_into_writes(self, option, byte):
        self.make_data(256 * KIB)
        ios = self.trace(f"rw=randrw {option}").ios
        data = self.read()
        self.assertEqual({data[io.offset:io.offset + io.size] for io in ios
                          if io.direction == "write"}, {bytes([byte]) * 4 * KIB})

    @brio_only
    def test_zeros_are_scrambled_on_request(self):
        data = self.written("zero_buffers scramble_buffers=1")
        self.assertEqual(len(set(cut(data, 4 * KIB))), 64)
        self.assertGreater(data.count(0), 0.9 * len(data))

    def test_without_scrambling_the_buffer_is_reused(self):
        self.assertEqual(len(set(cut(self.written("scramble_buffers=0"), 4 * KIB))), 1)

    def test_refill_makes_every_block_new(self):
        data = self.written("refill_buffers")
        self.assertGreater(len(lzma.compress(data, preset=1)), 0.97 * len(data))


@brio_only
class Scramble(Case):
    def stamped_lines(self, data, start=0):
        """For each sector, the number of the line that holds its offset, and that line."""
        found = []
        for number, sector in enumerate(cut(data[start:], SECTOR)):
            offset = (start + number * SECTOR).to_bytes(8, "little")
            lines = [(place, line) for place, line in enumerate(cut(sector, LINE))
                     if offset in line]
            self.assertEqual(len(lines), 1, f"sector {number}")
            found += lines
        return found

    @cases(["rw=write", "rw=randwrite", "rw=randwrite bsrange=512-16k", "rw=write bs=128k",
            "rw=randwrite ioengine=io_uring iodepth=8"])
    def test_each_sector_holds_its_offset(self, options):
        self.job(f"offset=1m size=256k {options}")
        places = [place for place, _ in self.stamped_lines(self.read(), start=MIB)]
        self.assertEqual(len(places), 512)
        self.assertGreater(len(set(places)), 1)

    def test_one_line_of_each_sector_changes_between_writes(self):
        self.job("rw=write size=64k")
        blocks = cut(self.read(), 4 * KIB)
        for earlier, later in zip(blocks, blocks[1:]):
            for old, new in zip(cut(earlier, SECTOR), cut(later, SECTOR)):
                self.assertEqual(sum(a != b for a, b in zip(cut(old, LINE), cut(new, LINE))), 1)

    def test_stamp_changes_between_writes_to_one_offset(self):
        self.job("rw=write filename=x:y filesize=4k")
        for first, second in zip(cut(self.read("x"), SECTOR), cut(self.read("y"), SECTOR)):
            self.assertNotEqual(first, second)

    @cases(["numjobs=4", "numjobs=4 thread", "numjobs=2 nrfiles=2", "numjobs=4 refill_buffers",
            "numjobs=4 randseed=1", "name=b rw=write size=256k"])
    def test_no_two_blocks_are_equal(self, options):
        self.jobs(f"rw=write size=256k {options}")
        blocks = [block for name in self.sizes() for block in cut(self.read(name), 4 * KIB)]
        self.assertGreaterEqual(len(blocks), 128)
        self.assertEqual(len(set(blocks)), len(blocks))
