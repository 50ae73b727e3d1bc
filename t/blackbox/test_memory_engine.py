"""The core over an engine that has no paths and no descriptors: t/engine/memory.c."""

from pathlib import Path

from .disks import DiskCase
from .harness import KIB, MIB, VerifyCase, cases, flags, settings

MEMORY = "ioengine=memory filename=object"
VERIFIED = f"{MEMORY} size=1m verify=crc32c verify_state_save=0"


class MemoryCase(VerifyCase):
    def binary(self):
        return str(Path(settings.rigs) / "brio-memory")

    def objects_stayed_in_memory(self):
        self.assertEqual(list(self.folder.iterdir()), [])


class Layout(MemoryCase):
    @cases(["rw=read", "rw=randread thread", "rw=read filename=no/such/folder/object"])
    def test_a_reader_gets_an_object(self, options):
        job = self.job(f"ioengine=memory size=1m {options}")
        self.assertEqual(job["read"]["io_bytes"], MIB)
        self.objects_stayed_in_memory()

    def test_the_size_comes_from_the_probe(self):
        self.assertEqual(self.job(f"{MEMORY} memory_preset=256k")["read"]["io_bytes"], 256 * KIB)

    def test_removal_frees_the_objects(self):
        """The engine holds eight."""
        job = "ioengine=memory rw=write size=64k nrfiles=8 create_on_open=1 unlink=1"
        jobs = self.jobs(f"{job} name=b stonewall {job}")
        self.assertEqual([job["write"]["io_bytes"] for job in jobs], [64 * KIB] * 2)

    def test_a_local_file_of_that_name_is_another_target(self):
        data = self.make_data(8 * KIB, "object", is_brios=False)
        self.job(f"{MEMORY} rw=write size=64k fsync=4 end_fsync=1 unlink=1")
        self.assertEqual(self.read("object"), data)


class Verify(MemoryCase):
    @cases(["rw=write", "rw=randwrite norandommap io_size=4m", "rw=randrw", "rw=write numjobs=2",
            "rw=write trim_percentage=50 trim_backlog=4", "rw=write verify_async=2"])
    def test_healthy(self, options):
        self.assertGreater(self.passes(f"{VERIFIED} {options}").verified, 0)
        self.objects_stayed_in_memory()

    @cases(["flip", "drop", "misdirect"])
    def test_fault(self, fault):
        outcome = self.fails(f"{VERIFIED} rw=write memory_fault={fault} memory_fault_offset=9000")
        self.assertTrue(outcome.blames("object", 9000))

    @cases([f"size={size} {content}" for size in ("4k", "64k")
            for content in ("", "verify_pattern=0x55", "buffer_compress_percentage=50")])
    def test_a_read_that_moves_nothing(self, options):
        """The buffer last held the same block or, in the larger object, another."""
        job = f"{VERIFIED} {options}"
        outcome = self.fails(f"{job} rw=write do_verify=0 name=b stonewall {job} rw=read loops=2 "
                             "memory_fault=unread")
        self.assertEqual(outcome.verdicts, [("lost", 0)])

    def test_a_later_reader_knows_the_object_under_another_name(self):
        writer = f"{VERIFIED} rw=write do_verify=0"
        outcome = self.fails(f"{writer} name=b stonewall {writer} memory_fault=drop "
                             f"name=c stonewall {VERIFIED.replace('object', 'OBJECT')} rw=read")
        self.assertEqual(outcome.verdicts, [("stale", 0)])


class Guard(MemoryCase, DiskCase):
    def test_two_names_of_one_object(self):
        line = f"{VERIFIED} rw=write name=b ioengine=memory rw=write size=1m filename="
        self.refuse(flags(line + "OBJECT"), "job b")
        self.passes(line + "other")

    @cases({"unlink=1": "refusing to remove object", "size=1m": "refusing to extend object"})
    def test_a_reader_leaves_other_data_alone(self, options, message):
        self.refuse(flags(f"{MEMORY} memory_preset=64k {options}"), message)

    def test_the_device_behind_the_target(self):
        disk = self.blank_disk()
        line = flags(f"{MEMORY} memory_preset=64k memory_device={disk} rw=write")
        self.succeed(line)
        self.refuse(line, f"mounted at {self.mount(disk)}")

    def test_a_file_system_behind_the_target(self):
        disk = self.make_ext4(self.blank_disk())
        self.refuse(flags(f"{MEMORY} memory_preset=64k memory_device={disk} rw=write"), "ext4")


class Options(MemoryCase):
    def test_its_options_are_listed(self):
        self.assertIn("memory_fault_offset", self.succeed("--enghelp=memory").stdout)

    def test_its_check(self):
        self.refuse(flags(f"{MEMORY} memory_device=x"), "memory_device", "set memory_preset")

    def test_its_words_for_an_error(self):
        self.refuse(flags(f"{MEMORY} rw=write size=4k memory_fault=error"),
                    "memory_fault asked for this")
