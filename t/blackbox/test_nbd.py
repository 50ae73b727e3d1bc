"""ioengine=nbd, against nbdkit."""

import errno
import json
import re
import signal
import subprocess
from pathlib import Path

from .harness import KIB, MIB, cases, flags
from .harness.hosts import TWO, column
from .harness.pages import Page
from .harness.process import install_program
from .harness.servers import ServerCase, ServerSshCase

NBD = "ioengine=nbd uri=nbd://127.0.0.1"
VERIFY = f"{NBD} rw=write bs=4k size=64k iodepth=4 verify=crc32c"
ENDLESS = f"{NBD} rw=randwrite iodepth=4 time_based runtime=1h rate_iops=200"
JSON = "--output-format=json"
REQUEST = re.compile(r"connection=\d+ (Read|Write|Trim|Zero|Flush) id=\d+"
                     r"(?: offset=(\w+) count=(\w+))?(.*)")


class NbdCase(ServerCase):
    def serve(self, *parameters, filters="", size=MIB):
        """Exports the file "disk", which holds random bytes unless it exists already."""
        if not (self.folder / "disk").exists():
            self.make_data(size, "disk")
        self.log = self._root / "requests"
        return self.nbdkit(*(word for word in parameters if word.startswith("--")), "--filter=log",
                           *(f"--filter={name}" for name in filters.split()), "file",
                           self.folder / "disk", f"logfile={self.log}",
                           *(word for word in parameters if not word.startswith("--")))

    def requests(self, kind):
        """The offset and length of each, and whether it had FUA."""
        return [(int(offset or "0", 16), int(count or "0", 16), "fua=1" in rest)
                for name, offset, count, rest in REQUEST.findall(self.log.read_text())
                if name == kind]

    def findings(self, options):
        return {found["id"]: found for found in self.report(flags(options))["brio"]["findings"]}


class Requests(NbdCase):
    @cases({"read": "Read", "write": "Write", "trim": "Trim"})
    def test_each_io_is_one_request(self, rw, kind):
        self.serve()
        job = self.job(f"{NBD} rw={rw} bs=8k offset=16k size=24k")
        self.assertEqual(job[rw]["io_bytes"], 24 * KIB)
        self.assertEqual(self.requests(kind), [(at * KIB, 8 * KIB, False) for at in (16, 24, 32)])

    def test_a_write_changes_only_its_range(self):
        self.serve()
        before = self.read("disk")
        self.job(f"{NBD} rw=write offset=8k size=8k buffer_pattern=0x5a")
        self.assertEqual(self.read("disk"), before[:8 * KIB] + b"Z" * 8 * KIB + before[16 * KIB:])

    def test_the_size_is_the_exports(self):
        self.serve()
        self.assertEqual(self.job(f"{NBD} bs=64k")["read"]["io_bytes"], MIB)

    @cases({"fsync=2": 3, "fdatasync=2": 3, "end_fsync=1": 1, "iodepth=4 fsync=4": 1, "": 0})
    def test_flushes(self, options, least):
        self.serve()
        self.job(f"{NBD} rw=write size=32k {options}")
        self.assertBetween(len(self.requests("Flush")), least, least + bool(least))

    def test_sync_sets_fua(self):
        self.serve()
        self.job(f"{NBD} rw=write size=8k sync=1")
        self.assertEqual([fua for _, _, fua in self.requests("Write")], [True, True])

    def test_sync_file_range_is_refused(self):
        self.refuse(flags(f"{NBD} rw=write sync_file_range=write:4"), "sync_file_range", "fsync")

    def test_sync_needs_fua(self):
        self.serve(filters="fua")
        self.refuse(flags(f"{NBD} rw=write size=8k sync=1"), "FUA")

    @cases([1, 8])
    def test_the_server_sees_the_depth(self, depth):
        self.serve("rdelay=100ms", filters="delay")
        self.job(f"{NBD} iodepth={depth} size={8 * depth}k")
        now = most = 0
        for dots in re.findall(r" (\.*)Read id=", self.log.read_text()):
            now += -1 if dots else 1
            most = max(most, now)
        self.assertEqual(most, depth)

    def test_a_block_over_the_servers_limit_is_split(self):
        self.serve("blocksize-maximum=64K", "blocksize-error-policy=error",
                   filters="blocksize-policy")
        outcome = self.passes(f"{NBD} rw=write bs=256k iodepth=2 verify=crc32c")
        self.assertEqual(outcome.verified, MIB)
        self.assertEqual(outcome.jobs[0]["write"]["total_ios"], 4)
        self.assertEqual([count for _, count, _ in self.requests("Write")], [64 * KIB] * 16)

    def test_a_block_over_the_protocols_limit(self):
        self.nbdkit("null", "64M")
        self.assertEqual(self.job(f"{NBD} bs=64m")["read"]["io_bytes"], 64 * MIB)

    @cases({"bs=512": "bs", "offset=512 size=8k": "offset", "rw=trim bs=6k": "bs"})
    def test_unaligned_io_is_refused(self, options, blamed):
        self.serve("blocksize-minimum=4096", filters="blocksize-policy")
        self.refuse(flags(f"{NBD} {options}"), blamed, "4096")
        self.assertEqual(self.requests("Read") + self.requests("Trim"), [])

    def test_a_range_past_the_end_is_refused(self):
        self.serve()
        self.refuse(flags(f"{NBD} rw=write offset=2m size=8k"), "offset")
        self.assertEqual(self.requests("Write"), [])

    def test_unlink_leaves_the_export(self):
        self.serve()
        before = self.read("disk")
        self.job(f"{NBD} size=8k unlink=1")
        self.assertEqual(self.read("disk"), before)


class Verify(NbdCase):
    def check(self):
        return self.fails(f"{VERIFY} verify_only").verdicts

    def test_a_later_check_passes(self):
        self.serve()
        self.assertEqual(self.passes(VERIFY).verified, 64 * KIB)
        self.assertEqual(self.passes(f"{VERIFY} verify_only").verified, 64 * KIB)
        self.assertEqual(len(self.requests("Write")), 16)

    @cases(["corrupt", "lost", "misdirected", "stale", "torn"])
    def test_verdicts(self, verdict):
        self.serve()
        self.passes(VERIFY)
        old = self.read("disk")[8 * KIB:12 * KIB]
        self.passes(VERIFY)
        new = self.read("disk")
        self.patch(8 * KIB, {"corrupt": new[8 * KIB:9 * KIB] + bytes([new[9 * KIB] ^ 1]),
                             "lost": bytes(4 * KIB), "misdirected": new[:4 * KIB], "stale": old,
                             "torn": new[8 * KIB:10 * KIB] + old[2 * KIB:]}[verdict], "disk")
        self.assertEqual(self.check(), [(verdict, 8 * KIB)])


class Studies(NbdCase):
    def test_a_rate(self):
        self.serve()
        read = self.job(f"{NBD} iodepth=4 size=84k rate_iops=100")["read"]
        self.assertEqual(read["total_ios"], 21)
        self.assertGreaterEqual(read["runtime"], 195)

    def test_a_sweep(self):
        self.serve()
        report = self.report("--sweep=bs=4k,16k " + flags(f"{NBD} size=32k"))
        self.assertEqual([job["read"]["total_ios"] for job in report["jobs"]], [8, 2])

    def test_compare_finds_the_slower_server(self):
        self.serve()
        slow = self.nbdkit("--filter=delay", "null", "1M", "rdelay=100ms")
        run = self.attempt(f"compare --b=uri={slow.uri} --pairs=6 '--fail-if=read.iops<-50%' "
                           + flags(f"{NBD} size=4k"))
        self.assertEqual((run.status, run.stderr), (2, ""))

    def test_reports_name_the_export(self):
        self.serve()
        self.succeed(f"{JSON} --output=a.json --html=a.html " + flags(f"{NBD} size=8k"))
        name = "nbd://127.0.0.1 (nbd)"
        self.assertIn(name, Page(self.read("a.html").decode()).texts("dd"))
        self.assertIn(f"Storage: {name}", self.succeed("report a.json").stdout)


class Hosts(NbdCase, ServerSshCase):
    def test_two_hosts_verify_their_halves(self):
        self.serve()
        report = self.report(f"{TWO} " + flags(f"{VERIFY} offset=$rank*64k"))
        self.assertEqual(column(report, "read", "io_kbytes"), [64, 64, 128])
        self.assertEqual(sorted(offset for offset, _, _ in self.requests("Write")),
                         list(range(0, 128 * KIB, 4 * KIB)))


class Safety(NbdCase):
    def make_file_system(self):
        (self.folder / "disk").write_bytes(bytes(16 * MIB))
        subprocess.run(["/sbin/mkfs.ext4", "-q", self.folder / "disk"], check=True)

    def make_partition_table(self):
        entry = b"\0\0\0\0\x83\0\0\0" + (2048).to_bytes(4, "little") + (4096).to_bytes(4, "little")
        (self.folder / "disk").write_bytes(
            (bytes(446) + entry + bytes(48) + b"\x55\xaa").ljust(16 * MIB, b"\0"))

    @cases({"rw=write": "ext4", "rw=trim": "ext4", "rw=write offset=8m": "ext4",
            "rw=randwrite": "partition table"})
    def test_the_guard(self, options, found):
        self.make_file_system() if found == "ext4" else self.make_partition_table()
        self.serve()
        self.refuse(flags(f"{NBD} size=8k {options}"), "nbd://127.0.0.1", "signature")
        self.assertEqual(self.requests("Write") + self.requests("Trim"), [])
        self.job(f"{NBD} size=8k")
        self.job(f"{NBD} size=8k {options} overwrite_signature=always")
        self.assertEqual(len(self.requests("Write") + self.requests("Trim")), 2)

    def test_an_export_that_cannot_be_read_is_not_overwritten(self):
        self.serve("error-pread-rate=100%", filters="error")
        self.refuse(flags(f"{NBD} rw=write size=8k"), "signature")
        self.assertEqual(self.requests("Write"), [])

    def test_readonly(self):
        self.serve()
        self.refuse("--readonly " + flags(f"{NBD} rw=write"), "readonly")
        self.succeed("--readonly " + flags(f"{NBD} size=8k"))
        self.assertEqual(self.requests("Write"), [])

    def test_a_read_only_export(self):
        self.serve("--readonly")
        self.refuse(flags(f"{NBD} rw=write"), "read-only")
        self.job(f"{NBD} size=8k")

    def test_unwritten_extents(self):
        self.nbdkit("memory", "1M")
        self.job(f"{NBD} rw=write bs=64k size=256k")
        evidence = self.findings(f"{NBD} bs=64k")["unwritten-extents"]["evidence"]
        self.assertEqual(evidence["written_share"], 0.25)
        self.assertNotIn("unwritten-extents", self.findings(f"{NBD} bs=64k size=256k"))


class Failures(NbdCase):
    def failed_job(self, run):
        self.assertBetween(run.finish().status, 1, 123)
        (job,) = run.json["jobs"]
        return job

    def start_endless(self, options=""):
        run = self.start(f"{JSON} " + flags(f"{ENDLESS} {options}"))
        self.wait_until(lambda: len(self.requests("Write")) > 4, "the first writes")
        return run

    @cases({"read": errno.EIO, "write": errno.ENOSPC, "trim": errno.EPERM})
    def test_the_servers_error_is_the_jobs(self, rw, code):
        call = "trim" if rw == "trim" else f"p{rw}"
        self.serve(f"error={errno.errorcode[code]}", f"error-{call}-rate=100%", filters="error")
        run = self.start(f"{JSON} " + flags(f"{NBD} rw={rw} iodepth=4"))
        job = self.failed_job(run)
        self.assertEqual((job["error"], job[rw]["io_bytes"]), (code, 0))
        self.assertIn("nbd://127.0.0.1", run.stderr)

    def test_continue_on_error(self):
        self.serve("error-pread-rate=50%", filters="error")
        run = self.attempt(f"{JSON} " + flags(f"{NBD} iodepth=4 continue_on_error=read"))
        (job,) = run.json["jobs"]
        failed = len(re.findall(r"\.\.\.Read id=\d+ return=-1", self.log.read_text()))
        self.assertGreater(failed, 0)
        self.assertEqual((job["total_err"], job["read"]["io_kbytes"]),
                         (failed, 4 * (256 - failed)))

    def test_no_server(self):
        self.nbdkit("null").kill()
        self.refuse(flags(NBD), "nbd://127.0.0.1", "refused")

    def test_no_uri(self):
        self.refuse(flags("ioengine=nbd"), "uri=")

    def test_a_server_that_hangs_in_the_probe(self):
        self.serve().freeze()
        self.refuse(flags(f"{NBD} io_timeout=300ms"), "nbd://127.0.0.1", "io_timeout")

    def test_ctrl_c_in_the_probe(self):
        self.serve().freeze()
        run = self.start(flags(f"{NBD} io_timeout=0"))
        self.wait_until(lambda: len(run.family()) > 1, "the probe")
        run.send(signal.SIGINT)
        self.assertNotEqual(run.finish().status, 0)

    def test_ctrl_c_in_a_probe_between_runs(self):
        server = self.serve()
        spare = self.nbdkit("null", "1M")
        run = self.start(f"--sweep=uri={server.uri},{spare.uri} " + flags(
            f"{NBD} size=4k io_timeout=0 'exec_postrun=kill -STOP {spare.pid}; touch ran'"))
        self.wait_until(lambda: "ran" in self.sizes(), "the first run")
        sockets = Path(f"/proc/{spare.pid}/net/tcp")
        self.wait_until(lambda: f":{spare.port:04X} 01 " in sockets.read_text(), "the probe")
        run.send(signal.SIGINT)
        self.assertIn("interrupted before the server answered", run.finish().stderr)

    @cases({"kill": "refused", "freeze": "connecting"})
    def test_a_server_that_is_gone_when_a_job_connects(self, fate, cause):
        server = self.serve()
        run = self.start(f"{JSON} " + flags(
            "ioengine=null size=4k 'exec_prerun=touch waits; until [ -e go ]; do sleep .02; done'"
            f" name=b stonewall {NBD} io_timeout=2s"))
        self.wait_until((self.folder / "waits").exists, "the first stage")
        getattr(server, fate)()
        self.write("go", "")
        self.assertBetween(run.finish().status, 1, 123)
        self.assertEqual([bool(job["error"]) for job in run.json["jobs"]], [False, True])
        self.assertIn(cause, run.stderr)

    @cases(["", "iodepth=1", "continue_on_error=all", "iodepth=1 continue_on_error=all"])
    def test_a_server_that_dies(self, options):
        server = self.serve()
        run = self.start_endless(options)
        server.kill()
        self.assertGreater(self.failed_job(run)["write"]["total_ios"], 0)
        self.assertIn("connection to the server was lost", run.stderr)

    def test_a_server_that_hangs(self):
        server = self.serve()
        run = self.start_endless("io_timeout=2s")
        server.freeze()
        self.assertEqual(self.failed_job(run)["error"], errno.ETIMEDOUT)
        self.assertIn("io_timeout", run.stderr)

    def test_ctrl_c(self):
        self.serve()
        run = self.start_endless()
        run.send(signal.SIGINT)
        report = json.loads(run.finish().stdout)
        self.assertEqual(report["brio"]["signal"], signal.SIGINT)
        self.assertEqual((report["jobs"][0]["error"], report["jobs"][0]["write"]["total_ios"]),
                         (0, len(self.requests("Write"))))

    def test_a_missing_module_names_its_package(self):
        alone = install_program(self.binary(), self._root / "brio")
        self.binary = lambda: alone
        self.refuse(flags(NBD), "brio-nbd", "libnbd-dev")
        self.assertNotIn("nbd", self.succeed("--enghelp").stdout)
