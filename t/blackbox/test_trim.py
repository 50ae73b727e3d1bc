"""Trims: rw=trim and its kin, trim_with, and the trim_* options of verify."""

from .disks import DiskCase, counted_since, statistics
from .harness import DATA, ENGINES, KIB, MIB, Case, brio_only, cases, flags

BLOCK = 4 * KIB
VERIFY = "rw=write size=1m verify=crc32c"


def zero_blocks(data):
    return [at for at in range(0, len(data), BLOCK) if data[at:at + BLOCK] == bytes(BLOCK)]


class OnDevices(DiskCase):
    def counted(self, options):
        """The job's JSON, and what the kernel counted meanwhile."""
        device = self.loop_device(MIB)
        before = statistics(device.path)
        job = self.job(f"filename={device.path} direct=1 {options}")
        return job, counted_since(before, device.path)

    @cases(["rw=trim", "rw=randtrim"])
    def test_discards_the_region(self, rw):
        data = self.make_data(MIB, "image")
        job, counts = self.counted(f"{rw} bs=64k offset=256k size=512k")
        self.assertEqual((job["trim"]["total_ios"], job["trim"]["clat_ns"]["N"]), (8, 8))
        self.assertEqual((counts["discard_sectors"], counts["write_sectors"]), (1024, 0))
        self.assertEqual(self.read("image"), data[:256 * KIB] + bytes(512 * KIB) + data[768 * KIB:])

    @brio_only
    @cases([f"{engine} iodepth=4" for engine in ENGINES] + ["raw"])
    def test_each_write_follows_its_trim(self, engine):
        job, counts = self.counted(f"rw=randtrimwrite bs=64k buffer_pattern=0xa5 ioengine={engine}")
        self.assertEqual((job["trim"]["io_bytes"], job["write"]["io_bytes"]), (MIB, MIB))
        self.assertEqual((counts["discard_sectors"], counts["write_sectors"]), (2048, 2048))
        self.assertEqual(self.read("image"), b"\xa5" * MIB)

    @brio_only
    def test_write_zeroes(self):
        job, counts = self.counted("ioengine=raw rw=trim bs=256k trim_with=write_zeroes")
        self.assertEqual(job["trim"]["clat_ns"]["N"], 4)
        self.assertEqual((counts["discard_sectors"], counts["write_sectors"]), (0, 2048))
        self.assertEqual(self.read("image"), bytes(MIB))

    @brio_only
    def test_verify_trims_a_share(self):
        job, counts = self.counted(f"{VERIFY} trim_percentage=50")
        self.assertEqual(counts["discard_sectors"] * 512, job["trim"]["io_bytes"])
        self.assertEqual(len(zero_blocks(self.read("image"))), job["trim"]["total_ios"])
        self.assertBetween(job["trim"]["total_ios"], 96, 160)

    @brio_only
    def test_readonly_forbids_it(self):
        disk = self.blank_disk()
        self.refuse_untouched(disk, "--readonly " + flags(f"filename={disk} rw=trim"), "--readonly")


@brio_only
class OnFiles(Case):
    @cases({"discard": "PUNCH_HOLE", "write_zeroes": "ZERO_RANGE"})
    def test_keeps_the_size(self, kind, mode):
        data = self.make_data(16 * KIB)
        trace = self.trace(f"rw=trim offset=4k size=8k trim_with={kind}", "fallocate")
        self.assertEqual([mode in call.arguments[1] for call in trace.file_calls("fallocate")],
                         [True] * 2)
        self.assertEqual(self.read(), data[:BLOCK] + bytes(2 * BLOCK) + data[3 * BLOCK:])

    def test_trimwrite_pairs(self):
        self.make_data(64 * KIB)
        calls = self.trace("rw=trimwrite bsrange=4k-16k", "fallocate").file_calls("fallocate",
                                                                                  "pwrite64")
        self.assertEqual([call.arguments[2:] for call in calls[::2]],
                         [call.arguments[:1:-1] for call in calls[1::2]])
        self.assertEqual({call.name for call in calls[::2]}, {"fallocate"})

    def test_failure_names_the_trim(self):
        self.make_data(8 * KIB)
        self.refuse(flags("rw=trim"), DATA, "trim of 4096 bytes at offset 0", "not supported",
                    wrapper=self.injecting("fallocate:error=EOPNOTSUPP"))


@brio_only
class WithVerify(Case):
    @cases({0: (0, 0), 25: (40, 88), 100: (256, 256)})
    def test_percentage(self, percent, low, high):
        job = self.job(f"{VERIFY} trim_percentage={percent}")
        self.assertBetween(job["trim"]["total_ios"], low, high)
        self.assertEqual(len(zero_blocks(self.read())), job["trim"]["total_ios"])
        self.assertEqual(job["read"]["total_ios"], 256)

    @cases(["rw=randwrite loops=2", "rw=randrw", "rw=randwrite norandommap", "rw=randtrimwrite",
            "bsrange=4k-16k", "nrfiles=4", "trim_backlog=8 trim_backlog_batch=2 verify_backlog=16",
            "rw=randwrite ioengine=io_uring iodepth=16 trim_backlog=8 verify_backlog=5",
            "ioengine=libaio iodepth=8 verify_async=2"])
    def test_no_false_alarm(self, options):
        job = self.job(f"{VERIFY} trim_percentage=40 {options}")
        self.assertGreater(min(job["trim"]["total_ios"], job["read"]["total_ios"]), 0)

    @cases({"": "wwwwwwwwtttttttt", "trim_backlog=4": "wwwwttttwwwwtttt",
            "trim_backlog=4 trim_backlog_batch=1": "wwwwtwwwwttttttt"})
    def test_backlog(self, options, order):
        self.make_data(32 * KIB)
        trace = self.trace(f"{VERIFY} size=32k trim_percentage=100 {options}", "fallocate")
        self.assertEqual("".join("w" if call.name == "pwrite64" else "t"
                                 for call in trace.file_calls("pwrite64", "fallocate")), order)

    @cases({"": 1, "trim_verify_zero=0": 0})
    def test_trim_that_leaves_the_data(self, options, status):
        self.make_data(16 * KIB)
        run = self.attempt(flags(f"{VERIFY} size=16k trim_percentage=100 {options}"),
                           wrapper=self.injecting("fallocate:retval=0"))
        self.assertEqual((run.status, "trim_verify_zero=0" in run.stdout + run.stderr),
                         (status, bool(status)))

    def test_a_later_run_checks_the_same_blocks(self):
        self.job(f"{VERIFY} trim_percentage=50")
        job = self.job(f"{VERIFY} trim_percentage=50 verify_only")
        self.assertEqual((job["read"]["total_ios"], job["trim"]["total_ios"]), (256, 0))
        self.assertEqual(self.attempt(flags(f"{VERIFY} verify_only")).status, 1)
