"""--dry-run: what it says is what a real run does, and it does none of it."""

import re

from .disks import DiskCase, statistics
from .harness import DATA, KIB, brio_only, cases, flags


@brio_only
class DryRun(DiskCase):
    def plan(self, options):
        return self.succeed("--dry-run " + flags(options)).stdout

    def foretold_and_written(self, options, verb):
        """Two sets of the numbers of 512-byte sectors."""
        self.make_data(64 * KIB)
        ((first, last),) = re.findall(rf"{verb} {DATA}: bytes (\d+) to (\d+)", self.plan(options))
        ios = [io for io in self.trace(options).ios if io.direction == "write"]
        return (set(range(int(first) // 512, (int(last) + 1) // 512)),
                {at // 512 for io in ios for at in range(io.offset, io.offset + io.size, 512)})

    @cases(["", "offset=8k size=16k", "offset=25% size=50%", "bs=12k", "io_size=10k",
            "io_size=200k", "number_ios=3", "number_ios=3 loops=2", "io_size=8k loops=3",
            "size=10k loops=3", "rw=randwrite", "rw=randwrite bs=12k", "rw=trimwrite io_size=16k",
            "rw=trimwrite number_ios=3", "time_based runtime=100ms io_size=8k size=16k"])
    def test_exact_range(self, options):
        foretold, written = self.foretold_and_written(f"rw=write {options}", "would write")
        self.assertEqual(foretold, written)

    @cases(["rw=randwrite number_ios=3", "rw=randwrite norandommap", "rw=write:4k", "rw=randrw",
            "rw=rw io_size=32k", "rw=write bsrange=1k-7k", "rw=randwrite percentage_random=50"])
    def test_range_with_gaps(self, options):
        foretold, written = self.foretold_and_written(options, "would write within")
        self.assertTrue(written)
        self.assertLessEqual(written, foretold)

    def test_logs(self):
        self.assertIn("would log to l_bw.1.log", self.plan("size=8k write_bw_log=l"))
        self.assertEqual(self.sizes(), {})

    def test_copies(self):
        text = self.plan("filename=f rw=write size=8k numjobs=2 offset_increment=16k")
        self.assertEqual(re.findall(r"would write f: bytes (\d+) to (\d+)", text),
                         [("0", "8191"), ("16384", "24575")])

    def test_layout_of_a_read_job(self):
        self.make_data(4 * KIB)
        self.assertIn(f"to lay out {DATA}: bytes 4096 to 16383", self.plan("rw=read size=16k"))

    @cases(["rw=read", "rw=trimwrite verify=crc32c verify_only"])
    def test_job_that_changes_nothing(self, options):
        self.make_data(8 * KIB)
        self.assertEqual(re.findall(r"would (\w+)", self.plan(options)), ["read"])

    def test_origins(self):
        self.write("a.fio", "[global]\nbs=8k\nsize=64k\n[a]\nbs=16k\n")
        text = self.succeed("--dry-run --iodepth=2 a.fio").stdout
        origins = dict(re.findall(r"(?m)^ +(\S+) +# (.*)", text))
        self.assertLessEqual({"bs=8k": "a.fio:2, overridden", "bs=16k": "a.fio:5",
                              "size=64k": "a.fio:3", "iodepth=2": "command line",
                              "ioengine=psync": "default"}.items(), origins.items())

    def test_touches_nothing(self):
        data = self.make_data(8 * KIB)
        text = self.succeed("--dry-run --output=report " + flags(
            "rw=write size=16k unlink=1 verify=crc32c mem=mmapshared:buffers "
            "name=b filename=new/file size=8k")).stdout
        for effect in f"would remove {DATA}", "would create new/file", "would save", "in buffers":
            self.assertIn(effect, text)
        self.assertEqual([path.name for path in self.folder.iterdir()], [DATA])
        self.assertEqual(self.read(), data)

    def test_device(self):
        disk = self.blank_disk(64 * KIB)
        before = statistics(disk)
        self.assertIn(f"would trim {disk}: bytes 0 to 65535", self.plan(f"filename={disk} rw=trim"))
        self.assertEqual(statistics(disk), before)

    def test_fails_where_the_guard_would(self):
        disk = self.blank_disk()
        self.hold(disk)
        run = self.refuse("--dry-run " + flags(f"filename={disk} rw=write"), "held by")
        self.assertIn(f"would write {disk}", run.stdout)
