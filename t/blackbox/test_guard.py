"""The guard: devices in use, signatures, and mistyped paths under /dev."""

import os
import shlex
import stat
import subprocess
from pathlib import Path

from .disks import EXT4_MAGIC_OFFSET, PARTITION_STARTS, DiskCase, statistics
from .harness import ENGINES, KIB, MIB, brio_only, cases, flags, needs, settings
from .harness.trace import strace_command

WRITE = "rw=write bs=4k size=8k"


@brio_only
class InUse(DiskCase):
    def refuse_write(self, path, *mentions, options=""):
        self.refuse_untouched(path, flags(f"filename={path} {WRITE} {options}"), path, *mentions)

    def test_another_brio_tests_the_device_at_that_moment(self):
        disk = self.blank_disk()
        line = "--dry-run " + flags(f"filename={disk} {WRITE}")

        def opens(name, inject):
            self.succeed(line, wrapper=[*strace_command(self._root / name, "openat", inject),
                                        "-P", disk])
            return next(text.splitlines() for log in self._root.glob(f"{name}.*")
                        if "O_EXCL" in (text := log.read_text()))

        calls = [call for call in opens("plain", None) if "openat(" in call]
        nth = next(n for n, call in enumerate(calls, 1) if "O_EXCL" in call)
        calls = opens("busy", f"openat:error=EBUSY:when={nth}")
        self.assertRegex("\n".join(calls), "O_EXCL.*EBUSY")

    @cases([f"ioengine={engine}" for engine in ENGINES + ["raw"]]
           + [f"rw={rw}" for rw in ("randwrite", "rw", "trim", "randtrim", "trimwrite")]
           + ["rw=trim trim_with=write_zeroes", "overwrite_signature=always", "thread"])
    def test_mounted(self, options):
        disk = self.blank_disk()
        self.refuse_write(disk, f"mounted at {self.mount(disk)}", "allow_mounted_write",
                          options=options)

    def test_mount_point_with_a_space(self):
        disk = self.blank_disk()
        self.refuse_write(disk, f"mounted at {self.mount(disk, 'my data')}")

    @needs("strace")
    def test_other_mounts_are_not_touched(self):
        """A look at one would wait if it were dead, and fail an umount that came just then."""
        other, disk = self.mount(self.blank_disk(), "other"), self.blank_disk()
        self.hold(disk)
        self.refuse(flags(f"filename={disk} {WRITE}"), "held by another program",
                    wrapper=["strace", "-f", "-s999", "-e", "trace=%file", "-o", "../calls"])
        calls = (self.folder.parent / "calls").read_text()
        self.assertIn(disk, calls)
        self.assertNotIn(str(other), calls)

    def test_parent_of_a_mounted_partition(self):
        disk, _, second = self.partitioned_disk()
        self.refuse_write(disk, f"{Path(second).name} is mounted at {self.mount(second)}")

    def test_partition_beside_a_mounted_one_is_free(self):
        _, first, second = self.partitioned_disk()
        self.mount(first)
        self.refuse_write(first, "mounted at")
        self.assertEqual(self.job(f"filename={second} {WRITE}")["write"]["io_kbytes"], 8)

    @cases(["symlink", "mknod"])
    def test_alias(self, kind):
        disk, first, _ = self.partitioned_disk()
        folder, alias = self.mount(first), self.folder / "alias"
        if kind == "symlink":
            alias.symlink_to(disk)
        elif os.statvfs(self.folder).f_flag & os.ST_NODEV:
            self.skipTest("needs a scratch folder that allows device nodes")
        else:
            os.mknod(alias, stat.S_IFBLK | 0o600, os.stat(disk).st_rdev)
        self.refuse_untouched(disk, flags(f"filename=alias {WRITE}"), f"mounted at {folder}")

    @cases({"disk, disk": (0, 0), "partition, disk": (1, 0), "disk, partition": (0, 1)})
    def test_held_by_a_program(self, _, held, written):
        paths = self.partitioned_disk()
        self.hold(paths[held])
        self.refuse_write(paths[written], "held by another program")

    def test_swap(self):
        disk, first, _ = self.partitioned_disk()
        self.tool("mkswap", first)
        try:
            self.tool("swapon", first)
        except subprocess.CalledProcessError:
            self.skipTest("needs swap")
        self.addCleanup(self.tool, "swapoff", first)
        self.refuse_write(first, "swap")
        self.refuse_write(disk, Path(first).name, "swap")

    def test_no_earlier_job_starts(self):
        idle, busy = self.blank_disk(), self.blank_disk()
        self.hold(busy)
        self.refuse_untouched(idle, flags(f"filename={idle} {WRITE} name=file {WRITE} "
                                          f"name=late stonewall filename={busy} {WRITE}"),
                              "late", busy)

    def test_second_file_of_a_job(self):
        idle, busy = self.blank_disk(), self.blank_disk()
        self.hold(busy)
        self.refuse_untouched(idle, flags(f"filename={idle}:{busy} {WRITE}"), busy)

    def test_override_is_for_one_job(self):
        disk = self.blank_disk()
        self.hold(disk)
        self.refuse_write(disk, "job b",
                          options=f"allow_mounted_write=1 name=b filename={disk} {WRITE}")

    def test_override(self):
        disk = self.blank_disk()
        self.hold(disk)
        self.job(f"filename={disk} {WRITE} direct=1 buffer_pattern=0xa5 allow_mounted_write=1")
        self.assertEqual(self.read("disk0")[:8 * KIB], b"\xa5" * 8 * KIB)

    @cases(["rw=read", "rw=randread ioengine=raw", "rw=rw rwmixread=100"])
    def test_reading_is_allowed(self, options):
        disk = self.blank_disk()
        self.mount(disk)
        self.assertEqual(self.job(f"filename={disk} size=8k {options}")["read"]["io_kbytes"], 8)

    @cases(["", "thread"])
    def test_jobs_share_a_device(self, options):
        disk = self.blank_disk()
        jobs = self.jobs(f"filename={disk} {WRITE} numjobs=3 {options} "
                         f"name=b filename={disk} {WRITE}")
        self.assertEqual([job["write"]["io_kbytes"] for job in jobs], [8] * 4)


@brio_only
class OtherNames(DiskCase):
    """Each test has the image disk0 behind its first loop device."""

    def refuse_write(self, path, *mentions):
        before = self.read("disk0")
        self.refuse(flags(f"filename={path} {WRITE} overwrite_signature=always"), *mentions)
        self.assertEqual(self.read("disk0"), before)

    @cases(["disk0", "symbolic", "hard"])
    def test_image_behind_a_mount(self, name):
        folder = self.mount(self.blank_disk())
        (self.folder / "symbolic").symlink_to("disk0")
        os.link(self.folder / "disk0", self.folder / "hard")
        self.refuse_write(name, f"mounted at {folder}")

    def test_second_loop_device_over_the_image(self):
        folder = self.mount(self.blank_disk())
        self.refuse_write(self.loop_over(self.folder / "disk0"), f"mounted at {folder}")

    def test_loop_device_over_a_mounted_device(self):
        disk = self.blank_disk()
        upper = self.loop_over(disk)
        self.refuse_write(upper, f"mounted at {self.mount(disk)}")

    def test_device_and_image_below_a_mounted_loop_device(self):
        disk = self.blank_disk()
        folder = self.mount(self.loop_over(disk))
        self.refuse_write(disk, f"mounted at {folder}")
        self.refuse_write("disk0", f"mounted at {folder}")

    def test_loop_devices_over_separate_parts_are_separate(self):
        self.blank_disk()
        image = self.folder / "disk0"
        folder = self.mount(self.loop_over(image, "--sizelimit=2M"))
        self.refuse_write(self.loop_over(image, "--offset=1M"), f"mounted at {folder}")
        beside = self.loop_over(image, "--offset=2M")
        self.job(f"filename={beside} {WRITE} overwrite_signature=always")

    @cases(["--output=disk0 --name=a", "--name=a --write_iolog=disk0"])
    def test_no_output_goes_onto_the_image(self, line):
        folder = self.mount(self.blank_disk())
        self.refuse(f"{line} --ioengine=null --size=4k", f"mounted at {folder}")

    def test_an_idle_loop_device_leaves_its_image_free(self):
        self.blank_disk()
        self.job(f"filename=disk0 {WRITE}")


class SignatureCase(DiskCase):
    def setUp(self):
        super().setUp()
        self.disk = self.blank_disk()
        if "libblkid" in self.attempt(self.line("overwrite_signature=never", "--dry-run")).stderr:
            self.skipTest("needs a build with libblkid")

    def line(self, options="", switches=""):
        return f"{switches} " + flags(f"filename={self.disk} {WRITE} direct=1 {options}")


@brio_only
class Signatures(SignatureCase):
    def overwritten(self, options="", answer="always"):
        report = self.report(self.line(options), env={"BRIO_OVERWRITE_SIGNATURE": answer})
        findings = report["brio"]["findings"]
        return [(finding["evidence"]["type"], finding["evidence"]["offset"])
                for finding in findings if finding["id"] == "overwrote-signature"]

    @cases({"variable": ("", "always"), "option": ("overwrite_signature=always", ""),
            "option first": ("overwrite_signature=always", "never"), "trim": ("rw=trim", "always")})
    def test_consent_goes_on_and_is_told(self, _, options, answer):
        self.make_ext4(self.disk)
        self.assertEqual(self.overwritten(options, answer), [("ext4", EXT4_MAGIC_OFFSET)])
        self.assertEqual(self.overwritten(options, ""), [], "the first run destroyed it")

    @cases({"": "", "overwrite_signature=ask": "", "offset=1m": "", "rw=trim": "--dry-run"})
    def test_a_script_is_refused(self, options, switches):
        self.make_ext4(self.disk)
        self.refuse_untouched(self.disk, self.line(options, switches), "ext4",
                              "overwrite_signature=always", "BRIO_OVERWRITE_SIGNATURE=always")

    def test_the_variable_does_not_override_never(self):
        self.make_ext4(self.disk)
        self.refuse_untouched(self.disk, self.line("overwrite_signature=never"), "ext4",
                              env={"BRIO_OVERWRITE_SIGNATURE": "always"})

    def test_a_mistyped_variable(self):
        self.refuse(self.line(), "BRIO_OVERWRITE_SIGNATURE=yes", "always",
                    env={"BRIO_OVERWRITE_SIGNATURE": "yes"})

    @cases({"ext4": "mkfs.ext4 -q", "xfs": "mkfs.xfs -q", "btrfs": "mkfs.btrfs -q",
            "swap": "mkswap", "vfat": "mkfs.vfat", "minix": "mkfs.minix"})
    def test_image_file(self, kind, command):
        image = self.folder / "image"
        image.touch(0o600)
        os.truncate(image, (300 if kind in ("xfs", "btrfs") else 16) * MIB)
        self.tool(*command.split(), image)
        before = image.stat().st_mtime_ns
        self.refuse(flags(f"filename=image {WRITE} offset=8m"), f"signature {kind}")
        self.assertEqual(image.stat().st_mtime_ns, before)

    def test_swap_area(self):
        self.tool("mkswap", self.disk)
        self.assertEqual(self.overwritten("size=64k"), [("swap", os.sysconf("SC_PAGESIZE") - 10)])

    def test_partition_table(self):
        self.disk, _, _ = self.partitioned_disk()
        self.assertEqual(self.overwritten(), [("dos", 510)])

    def test_file_system_inside_a_partition(self):
        self.disk, _, second = self.partitioned_disk()
        self.make_ext4(second)
        self.assertEqual(self.overwritten("offset=1m"), [("dos", 510)])
        self.assertEqual(self.overwritten("offset=4m"),
                         [("ext4", PARTITION_STARTS[1] + EXT4_MAGIC_OFFSET)])

    def test_a_loop_device_too_short_to_show_the_signature(self):
        self.make_ext4(self.disk)
        self.disk = self.loop_over(self.folder / "disk0", "--sizelimit=1024")
        self.refuse_untouched(self.disk, self.line("bs=512 size=1k"), "ext4", "disk0")

    def test_a_loop_device_that_starts_before_a_file_system(self):
        _, _, second = self.partitioned_disk()
        self.make_ext4(second)
        self.disk = self.loop_over(self.folder / "disk1", f"--offset={PARTITION_STARTS[1] - MIB}")
        self.assertEqual(self.overwritten("overwrite_signature=never"), [])
        self.refuse_untouched(self.disk, self.line("offset=1m"), "ext4", "disk1")

    def test_never_holds_for_an_image_under_a_generated_name(self):
        self.make_ext4(self.disk)
        image = self.folder / "a.0.0"
        image.write_bytes(self.read("disk0"))
        self.refuse(flags(f"{WRITE} overwrite_signature=never"), "signature ext4")
        self.assertEqual(image.read_bytes(), self.read("disk0"))

    def test_an_empty_partition_is_free(self):
        _, self.disk, second = self.partitioned_disk()
        self.make_ext4(second)
        self.assertEqual(self.overwritten("overwrite_signature=never"), [])

    def test_reading_needs_no_consent(self):
        self.make_ext4(self.disk)
        self.assertEqual(self.overwritten("overwrite_signature=never rw=read"), [])

    @cases(["", "rw=trim", "offset=1m", "bs=512 number_ios=1", "rw=randwrite number_ios=1"])
    def test_never(self, options):
        self.make_ext4(self.disk)
        self.refuse_untouched(self.disk, self.line(f"overwrite_signature=never {options}"),
                              self.disk, "ext4", "overwrite_signature=never")

    def test_never_holds_on_a_device_in_use(self):
        self.mount(self.disk)
        self.refuse_untouched(self.disk,
                              self.line("overwrite_signature=never allow_mounted_write=1"), "ext4")


@brio_only
class Question(SignatureCase):
    def at_a_terminal(self, line, typed):
        """The exit status, and the number of questions that were asked."""
        keyboard, terminal = os.openpty()
        with open(keyboard, "r+b", buffering=0) as screen:
            screen.write(typed)
            with open(terminal, "rb") as stream:
                run = subprocess.run([settings.binary, *shlex.split(line)], cwd=self.folder,
                                     stdin=stream, stderr=subprocess.DEVNULL,
                                     stdout=subprocess.DEVNULL,
                                     timeout=settings.TIMEOUT_SEC)
                os.write(terminal, b"<end>")
                shown = b""
                while b"<end>" not in shown:
                    shown += screen.read(4096)
        return run.returncode, shown.count(b"(y,N)")

    @cases({"y": (b"y\n", True), "Yes": (b"Yes\n", True), "n": (b"n\n", False),
            "return": (b"\n", False), "end of input": (b"\x04", False)})
    def test_answer(self, _, typed, goes_on):
        before = statistics(self.make_ext4(self.disk))
        self.assertEqual(self.at_a_terminal(self.line("numjobs=2"), typed), (int(not goes_on), 1))
        self.assertEqual(statistics(self.disk) != before, goes_on)

    @cases({"always": ("overwrite_signature=always", "", 0), "dry run": ("", "--dry-run", 0),
            "never": ("overwrite_signature=never", "", 1), "reading": ("rw=read", "", 0)})
    def test_no_question(self, _, options, switches, status):
        self.make_ext4(self.disk)
        self.assertEqual(self.at_a_terminal(self.line(options, switches), b"y\n"), (status, 0))

    def test_each_device_needs_its_own_answer(self):
        before = statistics(self.make_ext4(self.disk))
        line = self.line(f"name=b filename={self.make_ext4(self.blank_disk())} {WRITE}")
        self.assertEqual(self.at_a_terminal(line, b"y" * 40 + b"\nn\n"), (1, 2))
        self.assertEqual(statistics(self.disk), before)

    def test_no_question_when_a_later_job_is_refused(self):
        self.make_ext4(self.disk)
        line = self.line(f"name=b filename={self.disk} {WRITE} overwrite_signature=never")
        self.assertEqual(self.at_a_terminal(line, b"y\n"), (1, 0))


@brio_only
class MistypedPath(DiskCase):
    """With --dry-run, so that a fault in the guard leaves nothing under /dev."""

    @cases(["filename=/dev/brio-typo", "filename=/dev/disk/by-id/brio-typo", "directory=/dev",
            "filename=//dev/./brio-typo", "filename=link", "filename=devices/brio-typo",
            "filename=/dev/brio-typo rw=read"])
    def test_is_an_error(self, options):
        (self.folder / "link").symlink_to("/dev/brio-typo")
        (self.folder / "devices").symlink_to("/dev")
        self.refuse("--dry-run " + flags(f"{WRITE} {options}"), "is not a device")

    def test_shared_memory_is_no_device(self):
        if not os.path.ismount("/dev/shm"):
            self.skipTest("needs /dev/shm")
        run = self.succeed("--dry-run " + flags(f"{WRITE} filename=/dev/shm/brio-file"))
        self.assertIn("would create /dev/shm/brio-file", run.stdout)
