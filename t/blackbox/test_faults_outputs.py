"""Reports and logs that cannot be written."""

import errno
import json

from .faults import ENDLESS, FaultCase, shell
from .harness import KIB, cases, flags

FULL = "No space left on device"
WRITER = flags("rw=write size=8k")
# The flag, and the file that it makes when it is given "x".
OUTPUTS = {"--output": "x", "--html": "x", "--junit": "x", "--markdown": "x", "--intervals": "x",
           "--write_iolog": "x", "--write_lat_log": "x_slat.1.log"}


class BeforeTheRun(FaultCase):
    @cases(OUTPUTS)
    def test_refused(self, flag, name):
        self.refuse(f"{WRITER} {flag}=missing/x", f"missing/{name}", "No such file")
        (self.folder / name).symlink_to("/dev/full")
        self.refuse(f"{WRITER} {flag}=x", name, FULL)

    @cases(OUTPUTS)
    def test_full_disk(self, flag, name):
        self.small_disk(64)
        self.make_data(64 * KIB, "fs/ballast")
        self.refuse(f"{WRITER} {flag}=fs/x", f"fs/{name}", FULL)

    def test_report_may_replace_what_fills_the_disk(self):
        self.small_disk(64)
        self.make_data(64 * KIB, "fs/x")
        self.succeed(f"{WRITER} --output=fs/x --output-format=json")
        self.assertEqual(json.loads(self.read("fs/x"))["jobs"][0]["write"]["io_bytes"], 8 * KIB)

    @cases({">/dev/full": FULL, ">&-": "Bad file descriptor",
            "1</dev/null": "Bad file descriptor"})
    def test_standard_output(self, redirection, cause):
        self.refuse(WRITER, "standard output", cause, wrapper=shell(f'"$@" {redirection}'))


class StandardInput(FaultCase):
    @cases({"-": "[a]\nioengine=null\nsize=4k\n",
            flags("ioengine=null read_iolog=-"):
                "fio version 2 iolog\nf add\nf open\nf read 0 512\n"})
    def test_what_is_read_there_is_not_overwritten(self, line, text):
        self.write("x", text)
        self.refuse(f"--output=x {line}", "would be overwritten", wrapper=shell('"$@" <x'))
        self.succeed(f"--output=y {line}", wrapper=shell('"$@" <x'))

    def test_a_trace_read_there_is_no_target(self):
        self.write("x", "fio version 2 iolog\nx add\nx open\nx write 0 512\n")
        self.refuse(flags("read_iolog=-"), "would be overwritten", wrapper=shell('"$@" <x'))


class ClosedStreams(FaultCase):
    """As some launchers leave them. No file of the run may take their place."""

    @cases([f"{options} {closed}" for options in ("thread", "io_timeout=30")
            for closed in ("2>&-", "<&- 2>&-", "<&- >&- 2>&-")])
    def test_a_run_is_as_with_open_ones(self, words):
        options, _, closed = words.partition(" ")
        run = self.launch(f"rw=write size=8k {options} name=b filename=/dev/full rw=write size=8k",
                          "--output=x", wrapper=shell(f'"$@" {closed}'))
        self.assertEqual(run.finish().status, 1)
        self.assertEqual([(job["error"], job["write"]["io_bytes"])
                          for job in json.loads(self.read("x"))["jobs"]],
                         [(0, 8 * KIB), (errno.ENOSPC, 0)])
        self.assertEqual(len(self.rows("each_iops.1.log", 6)), 2)


class AfterTheRun(FaultCase):
    def test_job_fills_the_disk_of_its_report(self):
        self.small_disk(64)
        run = self.launch("directory=fs rw=write size=1m", "--output=fs/x")
        job = self.assert_accounted(run, 1, f"offset 65536 .*{FULL}",
                                    f"report to fs/x: {FULL}.*standard output")
        self.assertEqual(job["write"]["io_bytes"], 64 * KIB)

    @cases(["--output write", "--output close", "--html write", "--junit write",
            "--markdown write"])
    def test_results_are_not_lost(self, words):
        flag, call = words.split()
        self.faultfs(f"{call},errno={errno.ENOSPC}")
        run = self.attempt(f"{WRITER} --output-format=json {flag}=mnt/x")
        self.assertEqual((run.status, run.json["jobs"][0]["write"]["io_bytes"]), (1, 8 * KIB))
        self.assertIn(f"mnt/x: {FULL}", run.stderr)

    def test_standard_error_stands_in_for_standard_output(self):
        self.faultfs(f"write,errno={errno.ENOSPC}")
        run = self.attempt(f"{WRITER} --output-format=json", wrapper=shell('"$@" >mnt/x'))
        report, end = json.JSONDecoder().raw_decode(run.stderr)
        self.assertEqual((run.status, report["jobs"][0]["write"]["io_bytes"]), (1, 8 * KIB))
        self.assertIn(f"standard output: {FULL}", run.stderr[end:])


class DuringTheRun(FaultCase):
    @cases({"--write_iops_log=mnt/x": ENDLESS, "--intervals=mnt/x": ENDLESS,
            "--write_iops_log=mnt/x --log_avg_msec=10": ENDLESS,
            "--write_iops_log=mnt/x --log_store_compressed=1": ENDLESS,
            "--write_lat_log=mnt/x": ""})
    def test_failed_log_stops_the_job(self, line, length):
        self.faultfs(f"write,errno={errno.ENOSPC}")
        pace = "" if "compressed" in line else "rate_iops=1000"
        run = self.attempt(f"{flags(f'ioengine=null size=8k {pace} {length}')} {line} "
                           "--output-format=json")
        self.assertEqual(run.status, 1)
        self.assertRegex(run.stderr, f"mnt/x.*: {FULL}")
        self.assertGreater(run.json["jobs"][0]["read"]["total_ios"], 0)

    @cases({"write_iops_log": ("x_iops.1.log", rb"\d+, 1, 0, 4096, 0"),
            "write_iolog": ("x", rb"\d+ a.0.0 read \d+ 4096")})
    def test_full_disk_leaves_whole_rows(self, option, name, row):
        self.small_disk(8)
        run = self.attempt(flags(f"ioengine=null size=1g {ENDLESS} {option}=fs/x"))
        self.assertEqual(run.status, 1)
        self.assertIn(f"fs/{name}: {FULL}", run.stderr)
        self.assertRegex(self.read(f"fs/{name}")[-100:], rb"\n" + row + rb"\n\Z")

    @cases(["", "--output-format=json", "--thread", "--repeat=3", "--output=/dev/stdout"])
    def test_closed_pipe_ends_the_run(self, line):
        run = self.attempt(f"{flags(f'rw=write size=8k rate_iops=100 {ENDLESS}')} {line}",
                           wrapper=shell('"$@" | head -0'))
        self.assertEqual((run.status, run.family()), (1, []))
        self.assertIn("Broken pipe", run.stderr)

    def test_closed_pipe_spares_a_run_that_reports_elsewhere(self):
        run = self.attempt("--output=x --output-format=json --eta=always --eta-interval=250ms "
                           + flags("rw=write size=16k thinktime=150ms"),
                           wrapper=shell('"$@" | head -0'))
        self.assertEqual(json.loads(self.read("x"))["jobs"][0]["write"]["io_bytes"], 16 * KIB)
        self.assertEqual(run.status, 1)
        self.assertIn("standard output: Broken pipe", run.stderr)
