"""Data that compresses or deduplicates by as much as was asked."""

import zlib
from collections import Counter

from .harness import DATA, KIB, Case, brio_only, cases

BLOCK = 4 * KIB


class Reducible(Case):
    def blocks(self, name=DATA):
        data = self.read(name)
        return [data[start:start + BLOCK] for start in range(0, len(data), BLOCK)]

    def saving(self):
        """In percent, with each block compressed alone, as a device would."""
        sizes = [len(zlib.compress(block)) for block in self.blocks()]
        return 100 - 100 * sum(sizes) / (len(sizes) * BLOCK)

    @staticmethod
    def duplicates(blocks):
        return 100 - 100 * len(set(blocks)) / len(blocks)

    @cases([10, 50, 90])
    def test_compression(self, percent):
        self.job(f"rw=write size=256k refill_buffers buffer_compress_percentage={percent}")
        self.assertBetween(self.saving(), percent - 4, percent + 1)

    @brio_only
    @cases([25, 75])
    def test_compression_under_verify(self, percent):
        self.job(f"rw=write size=256k verify=crc32c buffer_compress_percentage={percent}")
        self.assertBetween(self.saving(), percent - 8, percent + 1)

    @cases([512, 2048, BLOCK])
    def test_chunk(self, chunk):
        self.job("rw=write size=16k refill_buffers buffer_compress_percentage=50 "
                 f"buffer_compress_chunk={chunk}")
        data = self.read()
        self.assertEqual([any(data[at:at + chunk // 2]) for at in range(0, len(data), chunk // 2)],
                         [True, False] * (len(data) // chunk))

    @brio_only
    def test_layout_is_as_reducible_as_the_writes(self):
        self.job("rw=read size=8m dedupe_percentage=80 buffer_compress_percentage=50 "
                 "buffer_compress_chunk=0")
        self.assertBetween(self.duplicates(self.blocks()), 76, 84)
        self.assertBetween(self.saving(), 46, 51)

    @cases([0, 30, 80])
    def test_dedupe(self, percent):
        self.job(f"rw=write size=8m refill_buffers dedupe_percentage={percent}")
        self.assertBetween(self.duplicates(self.blocks()), percent - 4, percent + 4)

    def test_both(self):
        self.job("rw=write size=8m dedupe_percentage=40 buffer_compress_percentage=60")
        self.assertBetween(self.duplicates(self.blocks()), 36, 44)
        self.assertBetween(self.saving(), 56, 61)

    def test_repeat_mode_repeats_the_block_before(self):
        self.job("rw=write size=2m dedupe_percentage=50")
        blocks = self.blocks()
        self.assertEqual(sum(a == b for a, b in zip(blocks, blocks[1:])),
                         len(blocks) - len(set(blocks)))

    def test_working_set(self):
        self.job("rw=write size=8m dedupe_percentage=50 dedupe_mode=working_set "
                 "dedupe_working_set_percentage=2")
        blocks = self.blocks()
        self.assertBetween(self.duplicates(blocks), 44, 54)
        self.assertBetween(sum(count > 1 for count in Counter(blocks).values()), 35, 41)

    @cases({"dedupe_global=0": False, "dedupe_global=1": True})
    def test_global(self, option, shared):
        self.jobs("rw=write size=2m numjobs=2 dedupe_percentage=50 dedupe_mode=working_set "
                  f"dedupe_working_set_percentage=5 {option}")
        self.assertEqual(bool(set(self.blocks()) & set(self.blocks("a.1.0"))), shared)
