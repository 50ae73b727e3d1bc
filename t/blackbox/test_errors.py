"""Failed and short I/O: what is reported, what goes on, and the exit status."""

import errno
import json

from .harness import DATA, ENGINES, KIB, Case, brio_only, cases, flags

MAIN_ENGINES = ["psync", "libaio direct=1", "io_uring direct=1"]
ENDLESS = "ioengine=null size=1m time_based runtime=1h thinktime=1ms"


class Faulty(Case):
    def setUp(self):
        super().setUp()
        self.make_data(64 * KIB)

    def outcome(self, options):
        """The exit status and the jobs. fio prints its messages in front of the report."""
        run = self.attempt("--output-format=json " + flags(f"directory=mnt {options}"))
        return run.status, json.loads(run.stdout[run.stdout.index("{\n"):])["jobs"]


class Failures(Faulty):
    @cases([f"rw={rw} ioengine={engine}" for engine in MAIN_ENGINES for rw in ("read", "write")])
    def test_job_stops_at_the_error(self, options):
        direction = options.split()[0].removeprefix("rw=")
        storage = self.faultfs(f"{direction},at=20480,errno={errno.EIO}")
        status, (job,) = self.outcome(options)
        self.assertEqual((status, job["error"]), (1, errno.EIO))
        self.assertEqual(job[direction]["io_bytes"], 20480)
        self.assertEqual(len(storage.requests(direction)), 6)

    def test_errno_is_kept(self):
        self.faultfs(f"write,nth=3,errno={errno.EDQUOT}")
        status, (job,) = self.outcome("rw=write")
        self.assertEqual((status, job["error"]), (1, errno.EDQUOT))

    @cases(["fsync=4", "fdatasync=4", "end_fsync=1"])
    def test_sync_error(self, option):
        self.faultfs(f"fsync,errno={errno.EIO}")
        status, (job,) = self.outcome(f"rw=write {option}")
        self.assertEqual((status, job["error"]), (1, errno.EIO))

    def test_message_names_the_file_the_offset_and_the_cause(self):
        self.faultfs(f"read,at=20480,errno={errno.EIO}")
        message = self.attempt(flags("directory=mnt")).stderr
        for text in DATA, "20480", "Input/output error":
            self.assertIn(text, message)

    @brio_only
    @cases(["", "--output=report"])
    def test_json_holds_only_the_document(self, flag):
        self.faultfs(f"read,nth=2,errno={errno.EIO}")
        run = self.attempt(f"--output-format=json {flag} " + flags("directory=mnt"))
        report = json.loads(self.read("report")) if flag else run.json
        self.assertEqual(report["jobs"][0]["error"], errno.EIO)

    @brio_only
    def test_terse_holds_only_the_document(self):
        self.faultfs(f"read,nth=2,errno={errno.EIO}")
        (line,) = self.attempt("--minimal " + flags("directory=mnt")).stdout.splitlines()
        self.assertEqual(line.split(";")[4], str(errno.EIO))

    @cases({"numjobs=3": 3, "numjobs=3 thread": 3, "name=b ioengine=null size=4k": 1})
    def test_status_is_the_number_of_failed_jobs(self, options, expected):
        self.faultfs(f"read,errno={errno.EIO}")
        self.assertEqual(self.outcome(f"filename={DATA} {options}")[0], expected)

    @brio_only
    def test_status_stays_below_the_shells_own(self):
        self.faultfs(f"read,errno={errno.EIO}")
        self.assertEqual(self.outcome(f"filename={DATA} numjobs=130 thread")[0], 123)


class Policy(Faulty):
    @cases(["continue_on_error=read", "continue_on_error=io", "continue_on_error=all",
            "continue_on_error=all ioengine=libaio direct=1 iodepth=4",
            "continue_on_error=all ioengine=io_uring direct=1 iodepth=4"])
    def test_continues(self, options):
        storage = self.faultfs(*(f"read,at={offset},errno={errno.EIO}" for offset in (4096, 20480)))
        status, (job,) = self.outcome(options)
        self.assertEqual((status, job["total_err"], job["first_error"]), (0, 2, errno.EIO))
        self.assertEqual(len({read.offset for read in storage.requests("read")}), 16)

    @cases({"continue_on_error=write": errno.EIO, "continue_on_error=none": errno.EIO,
            "continue_on_error=all": errno.EPERM})
    def test_stops_at_an_error_that_is_not_covered(self, option, error):
        storage = self.faultfs(f"read,nth=2,errno={error}")
        self.assertEqual(self.outcome(option)[0], 1)
        self.assertEqual(len(storage.requests("read")), 2)

    @brio_only
    @cases(["", "ioengine=libaio direct=1 iodepth=4", "numjobs=2 group_reporting"])
    def test_io_that_is_passed_over_counts_in_the_total_only(self, options):
        self.faultfs(*(f"read,at={offset},errno={errno.EIO}" for offset in (4096, 20480)))
        _, (job,) = self.outcome(f"filename={DATA} continue_on_error=all {options}")
        jobs, read = 2 if "numjobs" in options else 1, job["read"]
        self.assertEqual((read["total_ios"], read["io_bytes"], read["clat_ns"]["N"]),
                         (16 * jobs, 14 * 4096 * jobs, 14 * jobs))
        self.assertAlmostEqual(read["bw_bytes"] / read["iops"], 4096, delta=1)

    def test_job_whose_every_io_is_passed_over(self):
        self.faultfs(f"write,errno={errno.ENOSPC}", f"fsync,errno={errno.ENOSPC}")
        run = self.attempt(flags("directory=mnt rw=write size=16k fsync=1 ignore_error=,ENOSPC"))
        self.assertIn("issued rwts: total=0,4,0,3 ", run.stdout)

    def test_exitall_on_error(self):
        self.faultfs(f"read,nth=2,errno={errno.EIO}")
        status, jobs = self.outcome(f"exitall_on_error name=b {ENDLESS}")
        self.assertEqual((status, [job["error"] for job in jobs]), (1, [errno.EIO, 0]))

    @brio_only
    @cases({"group": [4, 4], "stonewall": [0, 4], "all": [0, 0]})
    def test_exitall_on_error_stops_what_exit_what_says(self, scope, expected):
        self.faultfs(f"read,errno={errno.EIO}")
        delay = "100ms" if scope == "group" else "50"
        _, jobs = self.outcome(f"exitall_on_error exit_what={scope} name=b {ENDLESS} "
                               f"name=c new_group ioengine=null size=16k startdelay={delay} "
                               "name=d stonewall ioengine=null size=16k")
        self.assertEqual([job["read"]["total_ios"] for job in jobs[2:]], expected)

    @brio_only
    @cases({"group": [0, 0, 4], "all": [0, 0, 0]})
    def test_exitall_on_error_in_layout(self, scope, expected):
        self.faultfs(f"write,errno={errno.EIO}")
        run = self.attempt("--output-format=json " + flags(
            f"{ENDLESS} name=b directory=mnt size=16k exitall_on_error exit_what={scope} "
            "name=c stonewall ioengine=null size=16k"))
        self.assertEqual([job["read"]["total_ios"] for job in run.json["jobs"]], expected)

    def test_otherwise_the_other_jobs_finish(self):
        self.faultfs(f"read,errno={errno.EIO}")
        _, jobs = self.outcome("name=b ioengine=null size=16k thinktime=50ms")
        self.assertEqual(jobs[1]["read"]["total_ios"], 4)


@brio_only
class ShortTransfers(Faulty):
    VARIANTS = ENGINES + ["libaio iodepth=4", "io_uring iodepth=4", "io_uring fixedbufs",
                          "io_uring nonvectored=0"]

    # splice reads through the page cache, which takes a short answer for the end of the file.
    @cases([engine for engine in VARIANTS if engine != "splice"])
    def test_reads_are_continued(self, engine):
        storage = self.faultfs("read,short=3072")
        read = self.job(f"directory=mnt bs=8k ioengine={engine}")["read"]
        self.assertCountEqual([(seen.offset, seen.size) for seen in storage.requests("read")],
                              [(block + done, 8192 - done) for block in range(0, 64 * KIB, 8192)
                               for done in (0, 3072, 6144)])
        self.assertEqual((read["io_bytes"], read["total_ios"]), (64 * KIB, 8))
        self.assertGreaterEqual(read["short_ios"], 8)

    @cases(VARIANTS)
    def test_writes_are_continued(self, engine):
        # Uncached, the kernel turns a short asynchronous write into EIO.
        storage = self.faultfs("write,short=3072", cached=True)
        pattern = bytes(range(1, 8))
        write = self.job(f"directory=mnt rw=randwrite bs=8k buffer_pattern=0x{pattern.hex()} "
                         f"ioengine={engine}")["write"]
        self.assertEqual(self.read(), (pattern * 8192)[:8192] * 8)
        self.assertEqual((write["io_bytes"], write["total_ios"]), (64 * KIB, 8))
        self.assertGreaterEqual(len(storage.requests("write")), 24)

    @cases(["read", "write"])
    def test_transfer_of_nothing_is_an_error(self, direction):
        self.faultfs(f"{direction},at=8192,short=0")
        status, (job,) = self.outcome(f"rw={direction}")
        self.assertEqual((status, job[direction]["io_bytes"]), (1, 8192))
        self.assertNotEqual(job["error"], 0)
