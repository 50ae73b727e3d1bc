"""Block devices, checked against the kernel's own counters."""

from .harness import BLOCKING_ENGINES, KIB, MIB, Case, brio_only, cases, flags


class Devices(Case):
    @cases(BLOCKING_ENGINES + ["libaio iodepth=8", "io_uring iodepth=8"])
    def test_device_counts_the_same_writes(self, engine):
        device = self.loop_device(MIB)
        write = self.job(f"filename={device.path} direct=1 rw=randwrite buffer_pattern=0xa5 "
                         f"ioengine={engine}")["write"]
        self.assertEqual((write["total_ios"], write["io_bytes"]), (256, MIB))
        self.assertEqual(device.counters("write").bytes, MIB)
        self.assertEqual(self.read("image"), b"\xa5" * MIB)

    @cases(["psync", "libaio iodepth=8", "io_uring iodepth=8"])
    def test_device_counts_the_reads(self, engine):
        device = self.loop_device(MIB)
        before = self.read("image")
        read = self.job(f"filename={device.path} direct=1 rw=randread ioengine={engine}")["read"]
        self.assertEqual(read["total_ios"], 256)
        # udev may read a new device too.
        self.assertGreaterEqual(device.counters("read").ios, 256)
        self.assertEqual(self.read("image"), before)

    @cases({"": 1024, "size=50%": 512, "offset=256k": 768, "size=200%": 1024,
            "size=200% offset=256k": 768})
    def test_size_comes_from_the_device(self, options, kib):
        device = self.loop_device(MIB)
        job = self.job(f"filename={device.path} bs=64k {options}")
        self.assertEqual(job["read"]["io_kbytes"], kib)

    @cases({"bs=4k": 0, "bs=512": 1})
    def test_direct_io_keeps_to_the_sector_size(self, option, status):
        device = self.loop_device(64 * KIB, sector_size=4096)
        run = self.attempt(flags(f"filename={device.path} direct=1 {option}"))
        self.assertEqual(run.status, status)

    def test_disk_util(self):
        device = self.loop_device(MIB)
        report = self.report(flags(f"filename={device.path} direct=1 rw=write rate_iops=400"))
        (disk,) = report["disk_util"]
        self.assertEqual(disk["name"], device.name)
        self.assertBetween(disk["write_ios"], 1, 256)
        self.assertBetween(disk["util"], 0, 100)

    @brio_only
    def test_disk_util_of_a_short_run_is_exact(self):
        device = self.loop_device(MIB)
        (disk,) = self.report(flags(f"filename={device.path} direct=1 rw=write"))["disk_util"]
        self.assertEqual((disk["write_ios"], disk["write_sectors"]), (256, MIB // 512))

    def test_disk_util_off(self):
        device = self.loop_device(MIB)
        self.assertFalse(self.report(flags(f"filename={device.path} disk_util=0")).get("disk_util"))
