"""The ordinary engines on NVMe namespaces and null_blk."""

from blackbox.disks import counted_since, statistics
from blackbox.harness import KIB, cases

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
