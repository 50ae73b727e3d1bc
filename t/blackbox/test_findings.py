"""Each finding about a misleading result: a job that provokes it, and a twin that does not."""

import os
import signal
from pathlib import Path

from .findings import NOBODY, FindingsCase
from .harness import DATA, KIB, MIB, cases, flags, needs

HALF_BLOCKS = "directory=fs rw=write bs=2k end_fsync=1"
WHOLE_BLOCKS = "directory=fs rw=write bs=4k end_fsync=1"
WRITERS = ["ioengine=psync", "ioengine=psync thread", "ioengine=io_uring iodepth=4",
           "ioengine=io_uring iodepth=4 thread"]


class OnExt4(FindingsCase):
    def setUp(self):
        super().setUp()
        self.disk = self.own_ext4()
        self.file = self.folder / "fs" / DATA


class PageCache(OnExt4):
    def test_warm_file(self):
        self.stored(MIB)
        evidence = self.finds("page-cache", "directory=fs invalidate=0", "1 MiB", "direct=1")
        self.assertEqual(evidence["job_read_bytes"], MIB)
        self.assertLess(evidence["storage_share"], 0.5)
        self.quiet("directory=fs invalidate=0 direct=1 bs=64k")
        self.quiet("directory=fs")

    def test_copies_of_a_job_share_one_finding(self):
        self.stored(MIB)
        self.finds("page-cache", f"filename=fs/{DATA} invalidate=0 numjobs=3")

    def test_a_character_device_among_the_files_is_not_the_cache(self):
        self.stored(MIB)
        self.quiet(f"filename=fs/{DATA}:/dev/zero size=2m", "page-cache unwritten-extents")


class MemoryBacked(FindingsCase):
    @cases(["tmpfs", "ramfs"])
    def test_is_the_only_finding(self, kind):
        self.mounted("fs", "-t", kind, "none")
        for rw in "write", "read":
            evidence = self.finds("memory-backed", f"directory=fs size=1m rw={rw}", kind)
            self.assertEqual(evidence, {"file": f"fs/{DATA}", "backing": kind})

    def test_under_an_overlay(self):
        self.mounted("below", "-t", "tmpfs", "none")
        self.overlay("below", "fs")
        self.assertEqual(self.finds("memory-backed", "directory=fs size=1m")["backing"], "tmpfs")

    def test_a_disk_is_not(self):
        self.own_ext4()
        self.quiet("directory=fs size=1m")


class UnwrittenExtents(OnExt4):
    def half_written(self, extend):
        self.stored(MIB)
        with open(self.file, "r+") as file:
            extend(file.fileno())

    @cases({"sparse": lambda fd: os.ftruncate(fd, 2 * MIB),
            "preallocated": lambda fd: os.posix_fallocate(fd, 0, 2 * MIB)})
    def test_half_written(self, _, extend):
        self.half_written(extend)
        for options in "direct=1", "direct=0":
            evidence = self.finds("unwritten-extents", f"directory=fs bs=64k {options}", "50%")
            self.assertEqual(evidence, {"written_share": 0.5, "range_bytes": 2 * MIB})
        self.quiet("directory=fs bs=64k direct=1 size=1m")

    def test_data_on_its_way_to_the_disk_is_written(self):
        self.make_data(MIB, f"fs/{DATA}")
        self.quiet("directory=fs bs=64k direct=1 invalidate=0")

    @cases(["stonewall", "startdelay=200ms"])
    def test_holes_that_another_job_fills(self, wait):
        self.half_written(lambda fd: os.ftruncate(fd, 2 * MIB))
        both = f"filename=fs/{DATA} bs=1m direct=1"
        report = self.report(flags(f"{both} rw=write name=b {both} {wait}"))
        writer, reader = report["jobs"]
        if writer["job_start"] + writer["job_runtime"] > reader["job_start"]:
            self.skipTest("needs a writer that ends within 200 ms")
        self.assertNotIn("unwritten-extents", [each["id"] for each in report["brio"]["findings"]])

    def replay(self, *lines):
        self.write("trace", "\n".join(["fio version 2 iolog", "fs/f add", "fs/f open",
                                       *(f"fs/f {line}" for line in lines), "fs/f close\n"]))
        return "read_iolog=trace direct=1 filename=fs/f"

    def test_replay_of_what_was_laid_out(self):
        self.quiet(self.replay("read 0 4096", f"write {MIB} 4096"))

    @cases([2, 1000])
    def test_replay_is_judged_by_the_blocks_that_it_reads(self, reads):
        with open(self.folder / "fs/f", "wb") as file:
            for offset in 0, 2 * MIB:
                os.pwrite(file.fileno(), b"x" * 4096, offset)
            os.fsync(file.fileno())
        first, hole, last = (f"read {offset} 4096" for offset in (0, MIB, 2 * MIB))
        self.quiet(self.replay(*[first, last] * (reads // 2)))
        evidence = self.finds("unwritten-extents", self.replay(*[first, hole] * (reads // 2)))
        self.assertBetween(evidence["written_share"], 0.4, 0.6)
        self.quiet(self.replay(f"write {MIB} 4096", hole))


class SkippedTails(OnExt4):
    def test_files_that_bs_does_not_divide(self):
        (self.folder / "fs/d").mkdir()
        for name, size in {"a": 220000, "b": 220000, "less than a block": 1000}.items():
            self.stored(size, f"fs/d/{name}")
        for rw in "read", "randread":
            evidence = self.finds("skipped-tails", f"opendir=fs/d rw={rw} bs=128k", "128 KiB")
            self.assertEqual(evidence, {"skipped_bytes": 441000 - 256 * KIB, "range_bytes": 441000})
        self.quiet("opendir=fs/d bs=4k")

    @cases(["bs=128k size=1300k", "bsrange=4k-128k size=220000", "bs=128k size=220000 rw=read:4k"])
    def test_little_or_by_design(self, options):
        self.quiet(f"directory=fs direct=1 {options}")


class NotPolled(OnExt4):
    JOB = "directory=fs size=64k ioengine=pvsync2"

    @cases({"direct=0": "buffered", "direct=1": "no-poll-queues"})
    def test_cause(self, options, cause):
        self.assertEqual(self.finds("not-polled", f"{self.JOB} {options} hipri", "hipri"),
                         {"cause": cause, "engine": "pvsync2"})
        self.quiet(f"{self.JOB} {options}")
        self.quiet(f"{self.JOB} {options} hipri hipri_percentage=0")

    def test_synchronous_call_to_a_device_that_polls(self):
        self.require_linux(5, 19)
        self.write("one", "1")
        polls = Path("/sys/block", Path(self.disk).name, "queue/io_poll")
        claim = ["unshare", "--mount", "sh", "-c", f'mount --bind one {polls} && exec "$0" "$@"']
        evidence = self.finds("not-polled", f"{self.JOB} direct=1 hipri", "io_uring", wrapper=claim)
        self.assertEqual(evidence["cause"], "synchronous")


class ReadBeforeWrite(OnExt4):
    def check_both_sizes(self, engine):
        evidence = self.finds("read-before-write", f"{HALF_BLOCKS} {engine}",
                              "wrote 1 MiB", "bs=2k is smaller", "4 KiB", "Use bs=4k")
        self.assertBetween(evidence.pop("storage_read_bytes"), 0.9 * MIB, 1.5 * MIB)
        self.assertEqual(evidence, {"written_bytes": MIB, "file_system_block": 4 * KIB})
        self.quiet(f"{WHOLE_BLOCKS} {engine}")

    @cases(WRITERS)
    def test_half_blocks(self, engine):
        self.stored(MIB)
        self.check_both_sizes(engine)

    @cases(["ioengine=psync", "ioengine=io_uring iodepth=4"])
    def test_while_another_process_reads_the_disk(self, engine):
        self.stored(MIB)
        reader = self.start(flags(f"filename={self.disk} direct=1 bs=256k rate=100m time_based "
                                  "runtime=60 thread"))
        before = self.sectors_read()
        self.wait_until(lambda: self.sectors_read() > before + 2048, "the other reader")
        self.check_both_sizes(engine)
        self.assertTrue(reader.family())
        reader.send(signal.SIGTERM)
        reader.finish()

    def sectors_read(self):
        with open(f"/sys/block/{os.path.basename(self.disk)}/stat") as counters:
            return int(counters.read().split()[2])

    def test_another_thread_s_reads_are_not_charged(self):
        self.stored(MIB)
        self.stored(8 * MIB, "fs/b.0.0")
        self.quiet(f"{WHOLE_BLOCKS} thread thinktime=500us "
                   "name=b directory=fs thread direct=1 bs=256k")

    @cases({"bs=6k": ("bs=6k is not a multiple", "Use bs=8k"),
            "bs=1000": ("bs=1000 is smaller", "Use bs=4k"),
            "offset=2k": ("offsets are not aligned", "Make offset")})
    def test_names_the_cause_and_its_fix(self, options, cause, fix):
        self.stored(MIB)
        with open(self.file) as file:  # a job drops no folio that reaches outside its range
            os.posix_fadvise(file.fileno(), 0, 0, os.POSIX_FADV_DONTNEED)
        self.finds("read-before-write", f"{WHOLE_BLOCKS} {options}", cause, fix)

    @cases(["invalidate=0", "direct=1 size=128k", "filename=new size=1m"])
    def test_half_blocks_that_need_no_read(self, options):
        self.stored(MIB)
        self.quiet(f"{HALF_BLOCKS} {options}")


class UnsyncedWrites(OnExt4):
    def setUp(self):
        super().setUp()
        self.require_linux(5, 14)

    @cases(["fsync=0", "fsync=1000"])
    def test_left_in_the_cache(self, options):
        evidence = self.finds("unsynced-writes", f"directory=fs rw=write size=2m {options}",
                              "2 MiB", "end_fsync=1")
        self.assertBetween(evidence["dirty_bytes"], MIB, 2 * MIB)
        self.assertEqual(evidence["written_bytes"], 2 * MIB)

    def test_flushed(self):
        for options in ("end_fsync=1", "fsync_on_close=1", "direct=1", "sync=1", "fsync=1",
                        "bs=4k size=64k fdatasync=7"):
            self.quiet(f"directory=fs rw=write size=256k bs=64k {options}")


class DepthNotReached(OnExt4):
    def test_blocking_engine(self):
        self.stored(MIB)
        evidence = self.finds("depth-not-reached", "directory=fs iodepth=8", "iodepth=8", "psync")
        self.assertEqual(evidence, {"asked_depth": 8, "engine": "psync"})
        self.quiet("directory=fs iodepth=1")

    @cases(["iodepth_batch=1", "iodepth_batch=8"])
    def test_buffered_libaio(self, batch):
        self.make_data(128 * KIB)
        self.faultfs("read,delay_ms=10", cached=True)
        job = flags(f"directory=mnt rw=randread ioengine=libaio iodepth=8 {batch}")
        (finding,) = self.first_to_find(lambda: self.findings_of(job))
        self.assertEqual(finding["id"], "depth-not-reached")
        self.assertIn("direct=1", finding["message"])
        self.assertBetween(finding["evidence"]["submit_share"], 0.9, 1)
        self.assertGreater(finding["evidence"]["sleeps_per_io"], 0.5)

    @cases(["libaio", "io_uring"])
    def test_direct_queue(self, engine):
        self.stored(2 * MIB)
        self.quiet(f"directory=fs rw=randread ioengine={engine} iodepth=8 direct=1")


class CpuBound(FindingsCase):
    def cpu_findings(self, options):
        found = self.report(flags(options))["brio"]["findings"]
        return [finding for finding in found if finding["id"] == "cpu-bound"]

    def test_job_that_never_waits(self):
        job = "ioengine=null size=1g time_based runtime=250ms"
        (finding,) = self.first_to_find(lambda: self.cpu_findings(job))
        self.assertBetween(finding["evidence"]["runnable_share"], 0.9, 1)
        self.assertBetween(finding["evidence"]["user_share"], 0.001, 1)

    def test_job_that_waits_for_storage(self):
        self.make_data(16 * KIB)
        self.faultfs("read,delay_ms=80")
        self.assertEqual(self.cpu_findings("directory=mnt"), [])

    def test_paced_job(self):
        self.assertEqual(self.cpu_findings("ioengine=null size=1g rate=1000g time_based "
                                           "runtime=250ms"), [])


class RequestSplit(FindingsCase):
    @cases(["ioengine=raw", "direct=1"])
    def test_calls_above_the_limit(self, options):
        disk = self.blank_disk()
        self.limit_requests(disk, 64)
        job = f"filename={disk} size=4m {options}"
        evidence = self.finds("request-split", f"{job} bs=1m", "1 MiB", "64 KiB")
        self.assertEqual(evidence, {"calls": 4, "requests": 64, "requests_per_call": 16,
                                    "mean_request_bytes": 64 * KIB})
        self.quiet(f"{job} bs=64k")

    def test_split_by_brio(self):
        disk = self.blank_disk()
        self.limit_requests(disk, 64)
        self.quiet(f"filename={disk} size=4m ioengine=raw bs=1m raw_split=64k")


class Settings(FindingsCase):
    def run_file(self, line, setting):
        self.write("job.fio", f"[a]\nioengine=null\nsize=64k\n{setting}\n")
        return self.findings_of(f"{line} job.fio")

    def test_overridden_flag(self):
        (finding,) = self.run_file("--bs=8k", "bs=16k")
        self.assertEqual((finding["id"], finding["job"]), ("option-overridden", "a"))
        self.assertEqual(finding["evidence"], {"option": "bs", "flag_value": "8k",
                                               "used_value": "16k", "origin": "job.fio:4"})

    @cases(["bs=8k", "bs=8K", "rw=randread"])
    def test_flag_that_holds(self, setting):
        self.assertEqual(self.run_file("--bs=8k", setting), [])

    @cases({"size=1MiB": "10^6", "bs=4kib": "10^3", "size=1MiB numjobs=2": "2^20"})
    def test_decimal_unit(self, options, power):
        evidence = self.finds("decimal-unit", f"ioengine=null size=64k {options}", power)
        self.assertEqual(f"{evidence['option']}={evidence['value']}", options.split()[0])

    @cases(["size=1m", "size=1MB", "kb_base=1000 size=1MiB", "size=1MiB size=1m",
            "size=1m description=1MiB"])
    def test_binary_unit(self, options):
        self.quiet(f"ioengine=null {options}")


class MissingEvidence(FindingsCase):
    READER, WRITER = "directory=mnt invalidate=0", "directory=mnt rw=write bs=2k"

    def on_fuse(self):
        self.make_data(64 * KIB)
        self.faultfs(cached=True)

    def test_fuse(self):
        self.on_fuse()
        self.quiet(self.WRITER, "read-before-write unsynced-writes")
        self.quiet(f"{self.WRITER} end_fsync=1", "read-before-write")
        self.quiet(f"{self.READER} filename={DATA} numjobs=2", "page-cache unwritten-extents")
        self.assertEqual(self.skipped_checks["page-cache"]["job"], "a")
        self.assertIn("on fuse", self.skipped_checks["page-cache"]["reason"])

    @cases(["", "--repeat=2", "--sweep=bs=4k,8k"])
    def test_every_format_names_them(self, study):
        self.on_fuse()
        run = self.succeed(f"--markdown=md --html=html {study} {flags(self.READER)}")
        for output in run.stdout, self.read("md").decode(), self.read("html").decode():
            self.assertRegex(output, r"(?s)Checks that did not run.*extents, page.?-cache .*fuse")

    @needs("Jansson")
    def test_saved_result_keeps_them(self):
        self.on_fuse()
        self.succeed(f"--output-format=json --output=saved {flags(self.READER)}")
        self.assertRegex(self.succeed("report saved").stdout,
                         r"Checks that did not run:\s+unwritten-extents, page-cache \(a\): .*fuse")

    def test_they_fail_no_run(self):
        self.on_fuse()
        self.succeed(f"--fail-on-finding=page-cache {flags(self.READER)}")

    @cases(["ioengine=null", "filename=/dev/zero", "filename=/dev/null rw=write"])
    def test_nothing_to_check(self, options):
        self.quiet(f"size=4k {options}")

    def test_calls_that_other_threads_make_are_counted(self):
        self.own_ext4()
        self.quiet("directory=fs size=1m thread io_submit_mode=offload")

    @needs("no sanitizer")
    def test_without_proc(self):
        self.own_ext4()
        self.stored(MIB)
        hidden = ["unshare", "--mount", "sh", "-c", 'mount -t tmpfs none /proc && exec "$0" "$@"']
        self.quiet("directory=fs invalidate=0", "page-cache", wrapper=hidden)
        self.quiet(HALF_BLOCKS, "read-before-write", wrapper=hidden)


class Unprivileged(OnExt4):
    def test_findings_need_no_privilege(self):
        self.stored(MIB)
        os.chown(self.file, NOBODY, NOBODY)
        nobody = self.as_nobody()
        self.finds("page-cache", "directory=fs invalidate=0", wrapper=nobody)
        self.finds("read-before-write", HALF_BLOCKS, wrapper=nobody)
        self.quiet(WHOLE_BLOCKS, wrapper=nobody)

    def test_someone_else_s_file(self):
        self.stored(MIB)
        self.file.chmod(0o644)
        self.quiet("directory=fs direct=1 bs=64k", wrapper=self.as_nobody())


class CleanRuns(OnExt4):
    @cases(["rw=read loops=2", "rw=randread", "rw=randrw end_fsync=1", "rw=randrw direct=1",
            "rw=randwrite nrfiles=4 end_fsync=1", "rw=write verify=crc32c",
            "rw=randread ioengine=io_uring iodepth=8 thread"])
    def test_new_file(self, options):
        self.quiet(f"directory=fs size=2m bs=16k {options}")


class Reporting(FindingsCase):
    TRAP = flags("ioengine=null size=1MiB")

    def test_follows_the_results_in_normal_output(self):
        (finding,) = self.findings_of(self.TRAP)
        _, _, after = self.succeed(self.TRAP).stdout.partition("READ:")
        self.assertIn("decimal-unit", after)
        self.assertIn(finding["message"], " ".join(after.split()))

    def test_clean_run_has_no_section(self):
        self.assertNotIn("Findings", self.succeed(flags("ioengine=null size=4k")).stdout)

    def test_terse_output_stays_one_line(self):
        self.assertEqual(self.succeed(f"--minimal {self.TRAP}").stdout.count("\n"), 1)

    @cases({"": 1, "=decimal-unit": 1, "=page-cache,decimal-unit": 1, "=page-cache": 0})
    def test_fail_on_finding(self, ids, status):
        run = self.attempt(f"--output-format=json --fail-on-finding{ids} {self.TRAP}")
        self.assertEqual((run.status, run.stderr), (status, ""))
        self.assertEqual(run.json["jobs"][0]["error"], 0)

    def test_fail_on_finding_passes_a_clean_run(self):
        self.succeed("--fail-on-finding " + flags("ioengine=null size=4k"))

    def test_unknown_id(self):
        self.refuse("--fail-on-finding=page-cash " + flags("size=4k"), "page-cash", "page-cache")
