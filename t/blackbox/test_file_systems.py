"""Findings, eviction and the environment, on each file system that users commonly have."""

import os
import random
from pathlib import Path

from .findings import FindingsCase
from .harness import DATA, KIB, MIB, flags

MKFS = {"ext4": ["-qF", "-b4096", "-E", "nodiscard"], "xfs": ["-qfK"], "btrfs": ["-qfK"]}
LEAST_BYTES = {"ext4": 64 * MIB, "xfs": 300 * MIB, "btrfs": 128 * MIB}
JOB = "directory=fs bs=64k"
REREAD = "rw=randread bs=128k norandommap io_size=8m"
COMPRESSIBLE = "buffer_compress_percentage=70 fallocate=none"


class Matrix:
    """The tests that every file system gets. The jobs' folder is "fs"."""

    kind, options = "ext4", "rw"
    overlay_options = None  # a list puts an overlay on it
    ignores_direct = ignores_syncs = False

    def setUp(self):
        super().setUp()
        self.require_kernel_support(self.kind)
        self.disk = self.blank_disk(LEAST_BYTES[self.kind])
        self.tool(f"mkfs.{self.kind}", *MKFS[self.kind], self.disk)
        self.below = self.mounted("fs" if self.overlay_options is None else "below",
                                  "-o", self.options, self.disk)
        if self.overlay_options is not None:
            self.overlay("below", "fs", *self.overlay_options)

    def fill(self, size, name=DATA):
        """Leaves the file dirty in the cache. A quarter of each block is random."""
        draw = random.Random(name).randbytes
        (self.folder / "fs" / name).write_bytes(
            b"".join(draw(KIB) + bytes(3 * KIB) for _ in range(size // (4 * KIB))))

    def settled(self, size):
        """A file that is wholly on the disk."""
        self.fill(size)
        self.tool("sync", "--file-system", self.below)

    def bytes_read(self):
        return 512 * int(Path("/sys/block", Path(self.disk).name, "stat").read_text().split()[2])

    def test_ioscheduler_finds_the_disk(self):
        if "[" not in Path("/sys/block", Path(self.disk).name, "queue/scheduler").read_text():
            self.skipTest("needs a loop device with a scheduler")
        self.fill(64 * KIB)
        self.refuse(flags(f"{JOB} ioscheduler=steam"),
                    f"{Path(self.disk).name} has no such scheduler")

    def test_page_cache(self):
        self.settled(2 * MIB)
        self.quiet(JOB)
        self.assertEqual(self.finds("page-cache", f"{JOB} invalidate=0")["job_read_bytes"], 2 * MIB)
        self.finds("page-cache", f"{JOB} {REREAD}")
        self.quiet(f"{JOB} rw=randread")

    def test_direct_reads(self):
        self.settled(MIB)
        again = f"{JOB} direct=1 {REREAD}"
        if self.ignores_direct or "compress" in self.options:
            self.finds("page-cache", again, "ignored direct=1")
        else:
            self.quiet(again)
        self.quiet(f"{JOB} direct=1")

    def test_layout_leaves_nothing_cached(self):
        self.quiet(f"{JOB} size=2m invalidate=0 {COMPRESSIBLE}")

    def test_invalidate_drops_dirty_pages(self):
        self.fill(2 * MIB)
        self.quiet(JOB)

    def test_unwritten_extents(self):
        self.settled(MIB)
        with open(self.folder / "fs" / DATA, "r+") as file:
            os.posix_fallocate(file.fileno(), MIB, MIB)
            os.ftruncate(file.fileno(), 4 * MIB)
        self.assertEqual(self.finds("unwritten-extents", JOB),
                         {"written_share": 0.25, "range_bytes": 4 * MIB})
        self.quiet(f"{JOB} size=1m")

    def test_read_before_write(self):
        self.settled(2 * MIB)
        for size, expected in ("2k", True), ("4k", False):
            self.tool("sync", "--file-system", self.below)
            found = self.findings_of(flags(f"directory=fs rw=write bs={size} end_fsync=1"))
            self.assertEqual("read-before-write" in [each["id"] for each in found], expected)

    def test_unsynced_writes(self):
        self.require_linux(5, 14)
        writer = f"{JOB} rw=write size=2m"
        self.assertBetween(self.finds("unsynced-writes", writer)["dirty_bytes"], MIB, 2 * MIB)
        for number, sync in enumerate(["end_fsync=1", "fsync=1"]):
            if self.ignores_syncs:
                self.finds("unsynced-writes", f"{writer} filename={number} {sync}", "volatile")
            else:
                self.quiet(f"{writer} filename={number} bs=512k {sync}")
        if self.ignores_syncs:
            self.finds("unsynced-writes", f"{writer} filename=s direct=1 fsync=1", "volatile")
        else:
            self.quiet(f"{writer} filename=s bs=512k sync=1")
        if self.ignores_direct:
            self.finds("unsynced-writes", f"{writer} filename=d direct=1", "ignored direct=1")
        else:
            self.quiet(f"{writer} filename=d direct=1")

    def test_verify_reads_the_device(self):
        variants = "direct=0", "direct=1", "verify_backlog=8", "ioengine=mmap"
        for number, options in enumerate(variants):
            before = self.bytes_read()
            self.job(f"{JOB} filename={number} rw=write size=2m verify=crc32c {options}")
            self.assertGreaterEqual(self.bytes_read() - before, 2 * MIB, options)

    def test_environment(self):
        report = self.report(flags(f"{JOB} size=64k unlink=1"))
        (storage,) = report["brio"]["environment"]["storage"]
        layer = "" if self.overlay_options is None else "upper_"
        self.assertEqual(storage["file_system"], "overlay" if layer else self.kind)
        self.assertEqual(storage[f"{layer}file_system"], self.kind)
        self.assertEqual((storage["mount_point"], storage["device"]),
                         (str(self.folder / "fs"), Path(self.disk).name))
        self.assertIn(self.options, storage[f"{layer}mount_options"])
        self.assertNotIn("/", storage["mount_options"])
        self.assertEqual([disk["name"] for disk in report["disk_util"]], [Path(self.disk).name])


class Reflinks:
    def clone(self):
        self.settled(MIB)
        self.tool("cp", "--reflink=always", self.folder / "fs" / DATA, self.folder / "fs/clone")
        return "filename=fs/clone"

    def test_clone_is_read_from_the_disk(self):
        clone = self.clone()
        self.quiet(clone)
        self.finds("page-cache", f"{clone} invalidate=0")


class Ext4(Matrix, FindingsCase):
    pass


class Ext4DataJournal(Matrix, FindingsCase):
    options, ignores_direct = "data=journal", True


class Xfs(Matrix, Reflinks, FindingsCase):
    kind = "xfs"

    def test_direct_reads_of_a_clone_need_only_whole_sectors(self):
        self.require_linux(6, 14)
        job = f"{self.clone()} direct=1 size=64k"
        self.assertEqual(self.job(f"{job} rw=randread bs=512")["read"]["total_ios"], 128)
        self.assertGreater(self.job(f"{job} rw=randrw bs=512,4k")["read"]["total_ios"], 0)
        self.write("trace", "fio version 2 iolog\nfs/clone add\nfs/clone read 512 512\n")
        self.assertEqual(self.job("read_iolog=trace direct=1")["read"]["io_bytes"], 512)
        self.refuse(flags(f"{job} rw=write bs=512"), "try bs=4096")


class Btrfs(Matrix, Reflinks, FindingsCase):
    kind = "btrfs"

    def test_direct_reads_of_parts_of_a_block(self):
        self.settled(256 * KIB)
        self.finds("page-cache", "directory=fs direct=1 rw=randread bs=512 norandommap io_size=2m",
                   "ignored direct=1")
        self.quiet("directory=fs direct=1 rw=randread bs=4k norandommap io_size=512k")

    def test_subvolumes_of_one_mount_are_one_storage(self):
        self.tool("btrfs", "subvolume", "create", self.folder / "fs/sub")
        report = self.report(flags("filename=fs/sub/a:fs/b size=8k"))
        (storage,) = report["brio"]["environment"]["storage"]
        self.assertEqual(storage["device"], Path(self.disk).name)


class BtrfsCompressed(Matrix, Reflinks, FindingsCase):
    kind, options = "btrfs", "compress=zstd"

    def test_cold_pass_of_files_that_were_written_together(self):
        self.quiet(f"{JOB} size=2m numjobs=3 rw=write end_fsync=1 {COMPRESSIBLE}")
        self.quiet(f"{JOB} size=2m numjobs=3")

    def test_small_random_reads_that_each_fetch_an_extent(self):
        self.settled(2 * MIB)
        job = "directory=fs bs=4k rw=randread"
        self.finds("page-cache", f"{job} norandommap io_size=4m", "compressed")
        self.finds("page-cache", f"{job} direct=1", "ignored direct=1")
        self.quiet(job)
        self.quiet(f"{job} norandommap number_ios=1")

    def test_cold_pass_of_one_extent(self):
        self.settled(128 * KIB)
        self.quiet(JOB)
        self.finds("page-cache", f"{JOB} invalidate=0")


class OverlayOnExt4(Matrix, FindingsCase):
    overlay_options = []

    def test_file_of_the_lower_layer(self):
        self.tool("umount", self.folder / "fs")
        self.stored(MIB, "below/lowerdir/image")
        layers = ",".join(f"{key}dir={self.below / key}dir" for key in ("lower", "upper", "work"))
        self.tool("mount", "-t", "overlay", "-o", layers, "none", self.folder / "fs")
        self.finds("page-cache", "filename=fs/image invalidate=0")
        self.quiet("filename=fs/image")

    def test_without_privilege(self):
        self.require_linux(5, 14)
        (self.folder / "fs").chmod(0o777)
        nobody = self.as_nobody()
        self.finds("unsynced-writes", f"{JOB} rw=write size=2m", wrapper=nobody)
        self.finds("page-cache", f"{JOB} invalidate=0", wrapper=nobody)
        self.quiet(JOB, wrapper=nobody)

    def test_layers_out_of_sight_as_in_a_container(self):
        hidden = ["unshare", "--mount", "sh", "-c", 'umount below && exec "$0" "$@"']
        self.settled(MIB)
        self.finds("page-cache", f"{JOB} invalidate=0", wrapper=hidden)
        self.quiet(JOB, wrapper=hidden)

    def test_one_mounted_file_shows_the_device_as_in_a_container(self):
        self.stored(7 * MIB, "below/hosts")  # so that no other test's file system looks alike
        self.write("hosts", "")
        hidden = ["unshare", "--mount", "sh", "-c",
                  'mount --bind below/hosts hosts && umount below && exec "$0" "$@"']
        report = self.report(flags(f"{JOB} size=64k"), wrapper=hidden)
        (storage,) = report["brio"]["environment"]["storage"]
        self.assertEqual(storage["device"], Path(self.disk).name)


class OverlayOnBtrfsCompressed(Matrix, FindingsCase):
    kind, options, overlay_options = "btrfs", "compress=zstd", []


class VolatileOverlayOnXfs(Matrix, FindingsCase):
    kind, overlay_options, ignores_syncs = "xfs", ["volatile"], True
