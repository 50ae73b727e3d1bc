"""The ordinary engines on NVMe namespaces and null_blk."""

from blackbox.disks import counted_since, statistics
from blackbox.harness import KIB, cases, flags

from .case import BOTH_KERNELS, DeviceCase


class Engines(DeviceCase):
    kernels = BOTH_KERNELS

    def write_and_verify(self, path, options):
        before = statistics(path)
        job = self.job(f"filename={path} direct=1 rw=randwrite size=256k verify=crc32c {options}")
        self.assertEqual(job["read"]["io_bytes"], 256 * KIB)
        self.assertEqual(counted_since(before, path)["write_sectors"], 512)

    @cases(["ioengine=psync", "ioengine=libaio iodepth=8",
            "ioengine=io_uring iodepth=8 hipri=1 fixedbufs=1"])
    def test_nvme(self, options):
        self.write_and_verify(self.namespace("plain").path, options)

    def test_null_blk(self):
        self.write_and_verify(self.null_blk(), "ioengine=io_uring iodepth=8")

    def test_sectors_with_protection_information(self):
        """The kernel makes and checks it."""
        path = self.namespace("pi16").path
        self.write_and_verify(path, "ioengine=libaio iodepth=8")
        self.refuse(flags(f"filename={path} direct=1 size=64k bs=512"), "bs", "4096")

    @cases(["psync", "io_uring"])
    def test_trim(self, engine):
        path = self.namespace("plain").path
        self.job(f"filename={path} direct=1 rw=write bs=64k size=128k buffer_pattern=0xa5")
        self.job(f"filename={path} direct=1 rw=trim bs=16k size=64k ioengine={engine}")
        self.tool("dd", f"if={path}", "of=copy", "iflag=direct", "bs=128k", "count=1")
        self.assertEqual(self.read("copy"), bytes(64 * KIB) + b"\xa5" * 64 * KIB)
