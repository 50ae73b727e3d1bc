"""ioengine=io_uring_cmd. nvme-cli and the kernel's trace of commands show what it did."""

import json
import re
import shlex
from pathlib import Path

from blackbox.harness import KIB, MIB, cases, flags, needs, settings

from .case import BOTH_KERNELS, DeviceCase

ALL_CHECKS = "pi_chk=GUARD,REFTAG,APPTAG"
FILL = "rw=write buffer_pattern=0xaa"


class PassthroughCase(DeviceCase):
    def use(self, name):
        self.device = self.namespace(name)

    def line(self, options):
        return flags(f"ioengine=io_uring_cmd filename={self.device.generic} {options}")

    def run_job(self, options):
        return self.report(self.line(options))["jobs"][0]

    def nvme(self, command, options=""):
        return self.tool("nvme", command, self.device.generic, *options.split())

    def blocks(self, first, count, block_bytes, options=""):
        (self.folder / "blocks").unlink(missing_ok=True)
        self.nvme("read", f"-s {first} -c {count - 1} -z {count * block_bytes} -d blocks {options}")
        return self.read("blocks")

    def commands(self, options):
        """Runs a job, and returns the kernel's words for each of its commands but the reads."""
        self.tool("mount", "--mkdir", "-t", "tracefs", "none", "tracing")
        folder = self.folder / "tracing/instances" / Path(self.device.controller).name
        folder.mkdir()
        try:
            event = folder / "events/nvme/nvme_setup_cmd"
            (event / "filter").write_text(
                f"ctrl_id == {self.device.controller[-1]} && qid != 0 && opcode != 2")
            (event / "enable").write_text("1")
            self.run_job(options)
            return re.findall(r"cmd=\((.*)\)", (folder / "trace").read_text())
        finally:
            folder.rmdir()
            self.tool("umount", "tracing")

    def format(self, options, original):
        command = ["nvme", "format", self.device.controller, "-n", 1, "--force"]
        self.addCleanup(self.tool, *command, *original.split())
        self.tool(*command, *options.split())


class Ring(PassthroughCase):
    kernels = BOTH_KERNELS

    @cases(["iodepth=8 hipri fixedbufs registerfiles fsync=8", "nonvectored=0 force_async=2"])
    def test_verify(self, options):
        self.use("plain")
        report = self.report(self.line(f"rw=randwrite size=256k verify=crc32c {options}"))
        self.assertEqual(report["jobs"][0]["read"]["io_bytes"], 256 * KIB)
        self.assertFalse(report.get("disk_util"))
        # The block device holds the same data, at the same offsets.
        self.job(f"filename={self.device.path} direct=1 rw=read size=256k verify=crc32c")

    def test_a_large_block_is_split(self):
        self.use("fdp")
        job = self.run_job("rw=write bs=3m size=3m verify=pattern verify_pattern=0x5b")
        self.assertEqual((job["write"]["total_ios"], job["write"]["short_ios"]), (1, 1))
        self.assertEqual(self.blocks(767, 1, 4096), b"\x5b" * 4096)

    @cases({"pi16": "", "pi64": "fixedbufs"})
    def test_verify_with_protection(self, name, options):
        self.use(name)
        job = self.run_job(f"rw=randwrite bsrange=4k-16k size=128k iodepth=4 verify=crc32c "
                           f"pi_act=0 {ALL_CHECKS} {options}")
        self.assertEqual(job["read"]["io_bytes"], job["write"]["io_bytes"])


class Commands(PassthroughCase):
    def test_fua_and_flush(self):
        self.use("plain")
        self.assertEqual(
            [re.sub(r", dsmgmt.*| cdw.*", "", command) for command in
             self.commands("rw=write offset=8k size=4k writefua=1 end_fsync=1")],
            ["nvme_cmd_write slba=16, len=7, ctrl=0x4000", "nvme_cmd_flush"])

    @cases(["rw=write write_mode=zeroes", "rw=trim trim_with=write_zeroes", "rw=trim"])
    def test_a_large_block_is_cleared_to_its_end(self, options):
        self.use("plain")
        self.run_job(f"{FILL} offset={64 * MIB - 4 * KIB} size=8k")
        self.run_job(f"{options} bs=64m size=64m")
        self.assertEqual(self.blocks(128 * KIB - 1, 2, 512), bytes(512) + b"\xaa" * 512)

    def test_ranges(self):
        self.use("fdp")
        self.run_job(f"{FILL} bs=80k size=80k")
        sent = self.commands("rw=trim:4k size=80k io_size=40k num_range=4 iodepth=2")
        self.assertEqual([re.search(r"dsm nr=(\d+)", command)[1] for command in sent],
                         ["3", "3", "1"])
        self.assertEqual(self.blocks(0, 20, 4096), (bytes(4096) + b"\xaa" * 4096) * 10)
        job = self.run_job("rw=randtrim size=1m num_range=8 number_ios=3")
        self.assertEqual((job["trim"]["total_ios"], job["trim"]["io_kbytes"]), (3, 96))

    @cases(["plain", "pi64"])
    def test_compare(self, name):
        self.use(name)
        pattern = "size=8k verify=pattern verify_mode=compare verify_pattern="
        sent = self.commands(f"rw=write {pattern}0x0102")
        self.assertEqual([command.split()[0] for command in sent[:4]],
                         ["nvme_cmd_write"] * 2 + ["nvme_cmd_compare"] * 2)
        self.assertIn("Compare Failure", self.attempt(self.line(f"rw=read {pattern}0x0103")).stderr)

    def test_a_status_is_named(self):
        self.use("plain")
        self.refuse(self.line("rw=write size=4k write_mode=uncor"), "Invalid Command Opcode")

    @cases({"bs=1000": "multiple of 512", "pi_chk=GUARD": "protection information",
            "fdp=1": "no placement identifiers", "dataplacement=streams plids=1": "no streams",
            "ioengine=psync": "use ioengine=io_uring_cmd"})
    def test_refused(self, options, words):
        self.use("plain")
        self.refuse(self.line(f"rw=write size=8k {options}"), words)


class Protection(PassthroughCase):
    def test_tuples_and_their_checks(self):
        self.use("pi16")
        self.run_job(f"{FILL} offset=20k size=4k pi_act=0 apptag=0xbeef")
        self.blocks(5, 1, 4096, "-y 8 -M tuple -p 7 -r 5 -a 0xbeef -m 0xffff")
        self.assertEqual(self.read("tuple")[2:], bytes.fromhex("beef00000005"))
        self.run_job(f"offset=20k size=4k {ALL_CHECKS} apptag=0xbe00 apptag_mask=0xff00")
        self.refuse(self.line(f"offset=20k size=4k {ALL_CHECKS}"), "Application Tag Check Error")
        self.write("tuple", "12345678")
        self.nvme("write", "-s 5 -c 0 -z 4096 -d blocks -y 8 -M tuple")
        self.refuse(self.line("rw=write write_mode=verify offset=20k size=4k pi_chk=GUARD"),
                    "Guard Check Error")
        self.refuse(self.line("bs=16k size=16k pi_act=0 md_per_io_size=8"), "32 bytes of metadata")

    # By QEMU's list of formats: 1 is 512+8 bytes, 3 is 512+64, and 7 is 4096+64.
    @cases({"-l 1 -m 1 -i 0": "", "-l 3 -m 0 -i 0": "", "-l 7 -m 1 -i 2 -p 1": ALL_CHECKS,
            "-l 3 -m 0 -i 3 -p 0": f"pi_act=0 {ALL_CHECKS}"})
    def test_verify_on_other_formats(self, format_options, options):
        self.use("pi16")
        self.format(format_options, "-l 5 -m 0 -i 1 -p 0")
        job = self.run_job(f"rw=write bs=8k size=32k verify=crc32c {options}")
        self.assertEqual(job["read"]["io_kbytes"], 32)

    @needs("a fio with protection information")
    @cases({"pi16": "bs=8k size=32k offset=8k md_per_io_size=16",
            "pi64": "bs=8224 size=32896 offset=8224"})
    def test_exchange_with_fio(self, name, sizes):
        self.use(name)
        both = f"{sizes} pi_act=0 {ALL_CHECKS} cmd_type=nvme"
        self.run_job(f"rw=write {both} apptag=0x0a0a")
        self.tool(settings.fio, *shlex.split(self.line(f"rw=read {both} apptag=0x0a0a")))
        self.tool(settings.fio, *shlex.split(self.line(f"{FILL} {both} apptag=0x0b0b")))
        job = self.run_job(f"rw=read {both} apptag=0x0b0b verify=pattern verify_pattern=0xaa")
        self.assertEqual((job["read"]["total_ios"], job["read"]["io_kbytes"]), (4, 32))


class Placement(PassthroughCase):
    def blocks_left(self):
        """In the reclaim unit of each placement identifier. A unit has 32."""
        return [handle["ruamw"] for handle in json.loads(
            self.tool("nvme", "fdp", "status", self.device.generic, "-o", "json"))["ruhss"]]

    @cases({"fdp=1": [1, 1, 1, 1, 1, 1, 0, 0],
            "dataplacement=fdp plids=1,4-5": [0, 2, 0, 0, 2, 2, 0, 0],
            "fdp=1 fdp_pli=7 fdp_pli_select=random": [0, 0, 0, 0, 0, 0, 0, 6],
            "fdp=1 plid_select=scheme dp_scheme=scheme": [1, 0, 3, 2, 0, 0, 0, 0]})
    def test_fdp(self, options, expected):
        self.use("fdp")
        self.write("scheme", "\ufeff0, 8192, 3\r\n\r\n0, 20k, 2\r\n")
        before = self.blocks_left()
        self.run_job(f"rw=write size=24k {options}")
        self.assertEqual([(old - new) % 32 for old, new in zip(before, self.blocks_left())],
                         expected)

    def test_an_index_beyond_the_list(self):
        self.use("fdp")
        self.refuse(self.line("rw=write size=4k fdp=1 plids=8"), "indices 0 to 7")


class Zones(PassthroughCase):
    def test_verify_across_resets(self):
        self.use("zns")
        options = "zonemode=zbd rw=write bs=256k size=8m iodepth=4 verify=crc32c"
        self.run_job(f"{options} io_size=1m")
        job = self.run_job(f"{options} loops=2")
        self.assertGreaterEqual(job["read"]["io_bytes"], 6 * MIB)
        zones = json.loads(self.tool("nvme", "zns", "report-zones", self.device.generic, "-d", 3,
                                     "-o", "json"))["zone_list"]
        self.assertEqual([zone["state"] for zone in zones], ["FULL", "FULL", "EMPTY"])
        self.refuse(self.line("rw=write size=4k"), "zonemode=zbd")

    def test_one_run_changes_zones_through_one_name(self):
        self.use("zns")
        shared = "--zonemode=zbd --direct=1 --size=1z --io_size=8k --stonewall"
        generic = f"--name=a --ioengine=io_uring_cmd --filename={self.device.generic} --rw=write"
        block = f"--name=b --filename={self.device.path}"
        self.refuse(f"{shared} {generic} {block} --rw=write", "job b", "block layer")
        self.refuse(f"{shared} {block} --rw=trim --bs=4m --io_size=4m {generic}", "block layer")
        jobs = self.report(f"{shared} {generic} {block} --rw=read")["jobs"]
        self.assertEqual((jobs[0]["write"]["io_kbytes"], jobs[1]["read"]["io_kbytes"]), (8, 8))


class Guard(PassthroughCase):
    kernels = BOTH_KERNELS

    def test_a_mounted_partition_and_its_signature(self):
        self.use("plain")
        disk = self.device.path
        self.tool("modprobe", "-a", "crc32c", "ext4")
        self.addCleanup(self.tool, "blkdiscard", "--force", "--length", "16m", disk)
        self.tool("addpart", disk, 1, 0, 8192)
        self.addCleanup(self.tool, "delpart", disk, 1)
        self.tool("mkfs.ext4", "-qF", "-O", "^has_journal", f"{disk}p1")
        before = self.blocks(0, 8, 512)
        self.refuse(self.line("rw=write size=4k"), "ext4")
        self.tool("mount", "-o", "ro", "--mkdir", f"{disk}p1", "data")
        self.addCleanup(self.tool, "umount", "data")
        self.refuse(self.line("rw=trim size=4k overwrite_signature=always"), "nvme0n1p1 is mounted")
        self.assertEqual(self.blocks(0, 8, 512), before)


class Cost(PassthroughCase):
    IOS = 1000

    def instructions(self, engine, path):
        """For each I/O, in the job's loop."""
        output = self.attempt(
            flags(f"thread ioengine={engine} filename={path} direct=1 rw=randread iodepth=4 "
                  f"size=16m number_ios={self.IOS}"),
            wrapper=["valgrind", "--tool=callgrind", "--toggle-collect=loop_run",
                     "--callgrind-out-file=/dev/null"],
            env={"LD_BIND_NOW": "1"})
        self.assertEqual(output.status, 0)
        # A process that is forked later starts with the same count.
        return max(map(int, re.findall(r"Collected : (\d+)", output.stderr))) / self.IOS

    def test_within_a_fifth_of_io_uring(self):
        self.use("fdp")
        block = self.instructions("io_uring", self.device.path)
        passthrough = self.instructions("io_uring_cmd", self.device.generic)
        self.assertBetween(passthrough, 100, 1.2 * block)
