"""Sizes and offsets that direct I/O or a discard would fail on are refused before any I/O."""

import re

from .disks import DiskCase
from .harness import ENGINES, KIB, brio_only, cases, flags


@brio_only
class Alignment(DiskCase):
    def refuse_on_4k_sectors(self, options, *mentions):
        path = self.loop_device(256 * KIB, sector_size=4096).path
        self.refuse_untouched(path, flags(f"filename={path} rw=write {options}"), path, *mentions)
        return path

    @cases(ENGINES + ["raw"])
    def test_every_engine(self, engine):
        self.refuse_on_4k_sectors(f"ioengine={engine} direct=1 bs=512", "bs=512", "try bs=4096")

    @cases({"bs=6k": ("try bs=8192", "bs=8192"),
            "rw=rw bs=4k,1k": ("try bs=4096", "bs=4096"),
            "bsrange=1k-16k": ("a range from 4096", "bsrange=4096-16k"),
            "bssplit=4k/50:5k/50": ("a size of 8192", "bssplit=4k/50:8192/50"),
            "offset=512": ("try offset=4096", "offset=4096"),
            "numjobs=2 offset_increment=1k": ("try offset_increment=4096", "offset_increment=4096"),
            "rw=randwrite ba=512": ("try ba=4096", "ba=4096"),
            "rw=write:1k": ("a skip of 4096", "rw=write:4096"),
            "rw=write:-7k": ("a skip of -8192", "rw=write:-8192"),
            "rw=write:-8k size=63k": ("a size of 65536", "size=65536"),
            "bs=16k raw_split=6k": ("try raw_split=8192", "raw_split=8192"),
            "iomem_align=1": ("try iomem_align=", "iomem_align=4096")})
    def test_advice_works(self, options, advice, mended):
        path = self.refuse_on_4k_sectors(f"ioengine=raw {options}", advice)
        jobs = self.jobs(f"filename={path} rw=write ioengine=raw {options} {mended}")
        self.assertGreater(jobs[0]["write"]["io_bytes"], 0)

    @cases(["rw=trim", "rw=trimwrite", "verify=crc32c trim_percentage=50"])
    def test_buffered_discard(self, options):
        self.refuse_on_4k_sectors(f"bs=1k {options}", "a discard", "try bs=4096")

    @cases(["bs=1000 offset=3", "direct=1 bs=512,4k", "direct=1 size=10001", "direct=1 offset=33%"])
    def test_what_does_no_harm_is_allowed(self, options):
        path = self.loop_device(256 * KIB, sector_size=4096).path
        self.assertGreater(self.job(f"filename={path} rw=write {options}")["write"]["io_bytes"], 0)

    @cases(["new", "existing"])
    def test_file(self, kind):
        if kind == "existing":
            self.make_data(64 * KIB)
        run = self.refuse(flags("direct=1 size=64k bs=1000"), "bs=1000")
        advice = re.search(r"try (bs=\d+)", run.stderr)[1]
        self.assertGreater(self.job(f"direct=1 size=64k {advice}")["read"]["io_bytes"], 0)
