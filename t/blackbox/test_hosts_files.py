"""The files of many hosts: whose they are, and one host checking another's."""

import errno
import os
import shlex
import signal
import subprocess

from .disks import DiskCase, statistics
from .harness import KIB, VerifyCase, cases, flags, settings
from .harness.hosts import JSON, NULL, TWO, SshCase, column

SHARED = "filename=shared size=64k bs=16k verify=crc32c"
WRITE_OWN = f"{SHARED} rw=write offset=$rank*64k do_verify=0"
CHECK_NEXT = f"name=check stonewall {SHARED} rw=read offset=$nextrank*64k verify_this_run=1"


def verdicts(report):
    return [(failure["verdict"], failure["offset"])
            for verify in report["brio"]["verify"] for failure in verify["failures"]]


class Names(SshCase):
    @cases({"": "node1.a.0.0 node2.a.0.0", "unique_filename=0": "a.0.0", "filename=f": "f",
            "directory=. filename=f": "node1.f node2.f",
            "directory=. filename=f unique_filename=0": "f",
            "filename_format=$clientuid-$jobnum unique_filename=0": "node1-0 node2-0",
            "filename=$rank-$nextrank-$ranks": "0-1-2 1-0-2"})
    def test_files(self, options, expected):
        self.on_two(f"rw=write size=4k {options}")
        self.assertEqual(self.sizes(), {f"home/{name}": 4 * KIB for name in expected.split()})

    def test_commands_learn_their_host(self):
        self.on_two(f"{NULL} 'exec_prerun=echo $BRIO_HOST $BRIO_RANK $BRIO_RANKS'")
        self.assertEqual({path.suffix: path.read_text() for path in self.home.iterdir()},
                         {".node1": "node1 0 2\n", ".node2": "node2 1 2\n"})

    def test_each_host_draws_its_own_offsets_and_data(self):
        self.on_two("rw=randwrite size=256k write_iolog=trace")
        offsets = [[line.split()[-2] for line in self.read(f"home/trace.{host}").splitlines()
                    if b" write " in line] for host in ("node1", "node2")]
        self.assertCountEqual(*offsets)
        self.assertNotEqual(*offsets)
        blocks = [{data[at:at + 4 * KIB] for at in range(0, len(data), 4 * KIB)}
                  for data in (self.read("home/node1.a.0.0"), self.read("home/node2.a.0.0"))]
        self.assertFalse(blocks[0] & blocks[1])


class SharedFile(SshCase):
    @cases({"offset=$rank*1m size=1m": 3, "size=1m": 1,
            "offset=($rank+1)*1m size=1m": 4, "offset=1m size=1m": 2})
    def test_layout_leaves_no_hole(self, options, mib):
        self.on_two(f"filename=shared rw=read bs=64k {options}", "--client=node0")
        data = self.read("home/shared")
        self.assertEqual(len(data), mib * KIB * KIB)
        self.assertNotIn(bytes(512), data)

    def test_an_interrupted_layout_leaves_no_hole(self):
        storage = self.faultfs("write,delay_ms=100")
        run = self.start(f"{TWO} " + flags("filename=../mnt/shared offset=$rank*1g size=1g "
                                           "fallocate=none"))
        self.wait_until(lambda: {each.offset >> 30 for each in storage.requests("write")} == {0, 1},
                        "both hosts to begin")
        run.send(signal.SIGINT)
        self.assertEqual(run.finish().status, 128)
        self.assertEqual((self.folder / "shared").stat().st_size, 0)
        self.assertEqual(run.stdout.count("1 file / 1024MiB"), 2)

    def test_what_a_neighbour_will_write_is_not_laid_out_first(self):
        storage = self.faultfs()
        self.on_two("filename=../mnt/shared size=64k rw=write offset=$rank*64k name=b stonewall "
                    "filename=../mnt/shared size=64k offset=$nextrank*64k", "--client=node0")
        self.assertEqual(sum(each.size for each in storage.requests("write")), 3 * 64 * KIB)

    def test_a_later_stage_still_gets_the_file_that_it_reads(self):
        report = self.on_two("rw=write size=4k name=b stonewall filename=shared size=64k")
        self.assertEqual(column(report, "read", "io_kbytes"), [0, 0, 64, 64, 128])
        self.assertNotIn(bytes(512), self.read("home/shared"))

    def test_split_by_percent(self):
        (self.home / "shared").write_bytes(bytes(48 * KIB))
        report = self.on_two("filename=shared rw=write size=100/$ranks% offset=$rank*100/$ranks%",
                             "--client=node0")
        self.assertEqual(column(report, "write", "io_kbytes"), [16, 16, 16, 48])
        self.assertNotIn(bytes(512), self.read("home/shared"))

    def test_each_verifies_the_next(self):
        report = self.on_two(f"{WRITE_OWN} {CHECK_NEXT}", "--client=node0")
        self.assertEqual(sum(verify["verified_bytes"] for verify in report["brio"]["verify"]),
                         3 * 64 * KIB)

    def test_stale_data_of_another_host(self):
        """In the second run node2 writes elsewhere, so node1 finds what it left in the first."""
        self.on_two(WRITE_OWN)
        run = self.attempt(f"{JSON} {TWO} " + flags(f"{WRITE_OWN} offset=$rank*128k {CHECK_NEXT}"))
        self.assertBetween(run.status, 1, 123)
        self.assertRegex(run.stderr, "node1.*verify failed")
        self.assertEqual(column(run.json, "error")[:-1], [0, 0, errno.EILSEQ, 0])
        self.assertEqual(verdicts(run.json)[0], ("stale", 64 * KIB))

    def test_verify_state_is_each_hosts(self):
        self.on_two("rw=write size=16k verify=crc32c verify_state_save=1")
        self.assertEqual([name for name in self.at_home() if name.endswith(".state")],
                         ["node1-a-0-verify.state", "node2-a-0-verify.state"])
        report = self.on_two("rw=write size=16k verify=crc32c verify_only verify_state_load=1")
        self.assertEqual(column(report, "read", "io_kbytes"), [16, 16, 32])


class Local(VerifyCase):
    def test_keywords(self):
        self.job("rw=write size=4k filename_format=f$clientuid-$rank-$nextrank-$ranks")
        self.assertEqual(os.listdir(self.folder), ["f-0-0-1"])

    def test_this_run(self):
        self.assertEqual(self.passes(f"{WRITE_OWN} {CHECK_NEXT}").verified, 64 * KIB)
        self.assertEqual(self.fails(CHECK_NEXT.removeprefix("name=check")).verdicts[0],
                         ("stale", 0))
        self.assertEqual(self.passes(f"{SHARED} rw=read").verified, 64 * KIB)

    @cases(["rw=read", "rw=write", "rw=read verify=pattern verify_pattern=0x11"])
    def test_this_run_needs_a_header(self, options):
        self.make_data(4 * KIB)
        self.refuse(flags(f"size=4k verify_this_run=1 {options}"), "verify_this_run", "header")


class Guard(SshCase, DiskCase):
    def line(self, disk, options=""):
        self.write("harmless.fio", "[a]\nrw=write\nsize=4k\n")
        self.write("disk.fio", f"[a]\nrw=write\nsize=4k\nfilename={disk}\n{options}\n")
        return "--client=node1 harmless.fio --client=node2 disk.fio"

    def test_device_in_use(self):
        disk = self.blank_disk()
        self.hold(disk)
        self.refuse_untouched(disk, self.line(disk), "node2", disk, "held by another program")

    def test_signature(self):
        disk = self.make_ext4(self.blank_disk())
        self.refuse_untouched(disk, self.line(disk, "overwrite_signature=never"), "node2", "ext4")

    @cases({"yes": (b"y\n", True), "no": (b"n\n", False)})
    def test_the_controllers_terminal_is_asked(self, _, typed, goes_on):
        disk = self.make_ext4(self.blank_disk())
        before = statistics(disk)
        keyboard, terminal = os.openpty()
        self.addCleanup(os.close, keyboard)
        self.addCleanup(os.close, terminal)
        os.write(keyboard, typed)
        run = subprocess.run(
            [settings.binary, f"--ssh-command={self.ssh.command}", *shlex.split(self.line(disk))],
            cwd=self.folder, stdin=terminal, stderr=terminal, stdout=subprocess.DEVNULL,
            timeout=settings.TIMEOUT_SEC)
        self.assertEqual((run.returncode, statistics(disk) != before, bool(self.at_home())),
                         (int(not goes_on), goes_on, goes_on))
        os.write(terminal, b"<end>")
        shown = b""
        while b"<end>" not in shown:
            shown += os.read(keyboard, 4096)
        self.assertRegex(shown, rb"(?s)node2.*ext4.*\(y,N\)")
