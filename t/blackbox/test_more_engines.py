"""The engines that map, allocate, load a CPU or work on paths, and the flags of a write."""

import errno
import os

from .harness import DATA, KIB, MIB, Case, VerifyCase, brio_only, cases, flags
from .harness.case import steady_findings

NAMES = ["a.0.0", "a.0.1", "a.0.2"]
THREE = "nrfiles=3 filesize=4k"


def finding_ids(report):
    return [finding["id"] for finding in steady_findings(report["brio"])]


class MovingData(Case):
    @brio_only
    @cases(["mmap", "mmap direct=1", "splice", "posixaio iodepth=4",
            "libaio libaio_vectored=1"])
    def test_writes_land(self, engine):
        before = self.make_data(MIB)
        trace = self.trace(f"rw=randwrite bs=128k offset=256k size=512k buffer_pattern=0xa5 "
                           f"ioengine={engine}")
        self.assertEqual(self.read(),
                         before[:256 * KIB] + b"\xa5" * 512 * KIB + before[768 * KIB:])
        self.assertEqual(trace.job["write"]["total_ios"], 4)

    def test_splice_carries_every_byte(self):
        self.make_data(MIB)
        trace = self.trace("ioengine=splice rw=rw bs=128k", "splice vmsplice")
        for name in "splice", "vmsplice":
            self.assertEqual(sum(max(call.result, 0) for call in trace.calls(name)), MIB)

    @brio_only
    def test_failed_splice_leaves_nothing_for_the_next(self):
        self.make_data(16 * KIB)
        self.faultfs("write,at=4096,errno=5")
        self.attempt(flags("directory=mnt ioengine=splice rw=write continue_on_error=write "
                           "verify=pattern verify_pattern=%o do_verify=0"))
        for offset in 8 * KIB, 12 * KIB:
            self.assertEqual(self.read()[offset:offset + 8], offset.to_bytes(8, "little"))

    def test_posixaio_flushes(self):
        trace = self.trace("ioengine=posixaio rw=write size=16k fsync=1", "fsync")
        self.assertEqual(len(trace.file_calls("fsync")), trace.job["sync"]["total_ios"])
        self.assertGreaterEqual(trace.job["sync"]["total_ios"], 3)

    @brio_only
    def test_posixaio_goes_on_past_a_stalled_file(self):
        """The first file's four writes fill half the queue, and the others' go through the rest."""
        storage = self.faultfs("write,file=a.0.0,nth=1,stall")
        run = self.start("--output-format=json " + flags(
            "ioengine=posixaio iodepth=8 directory=mnt rw=write nrfiles=5 filesize=16k "
            "fallocate=truncate buffer_pattern=0xa5"))
        self.wait_until(lambda: len(storage.requests("write")) == 17, "the other files' writes")
        storage.release_stalls()
        self.assertEqual(run.finish().json["jobs"][0]["write"]["total_ios"], 20)
        self.assertEqual({self.read(f"a.0.{i}") for i in range(5)}, {b"\xa5" * 16 * KIB})

    @brio_only
    @cases({"iodepth=8": ["depth-not-reached"], "thread": []})
    def test_posixaio_findings(self, options, expected):
        self.require_implied("direct=1")
        report = self.report(flags(f"ioengine=posixaio size=2m bs=256k {options}"))
        self.assertEqual(finding_ids(report), expected)


class Mapping(Case):
    def test_file_is_extended(self):
        self.job("ioengine=mmap rw=write size=64k fallocate=none buffer_pattern=0xa5")
        self.assertEqual(self.read(), b"\xa5" * 64 * KIB)

    @cases({"": 0, "direct=1": 4})
    def test_direct_syncs_each_write(self, option, expected):
        trace = self.trace(f"ioengine=mmap rw=write size=16k {option}", "msync")
        self.assertEqual((len(trace.calls("msync")), trace.ios), (expected, []))

    @brio_only
    @cases({"thp=0": False, "thp=1": True})
    def test_thp(self, option, expected):
        trace = self.trace(f"ioengine=mmap rw=write size=16k buffer_pattern=0xa5 {option}",
                           "madvise")
        self.assertEqual(any(call.arguments[1:] == ["16384", "MADV_HUGEPAGE"]
                             for call in trace.calls("madvise")), expected)
        self.assertEqual(self.read(), b"\xa5" * 16 * KIB)


class Verifying(VerifyCase):
    @cases(["mmap", "splice", "posixaio iodepth=4", "libaio libaio_vectored=1"])
    def test_flipped_bit_is_found(self, engine):
        job = f"ioengine={engine} rw=randwrite size=1m bsrange=1k-128k verify=crc32c"
        self.assertEqual(self.passes(job).verified, MIB)
        self.flip(300 * KIB + 100)
        self.assertTrue(self.fails(f"{job} verify_only").blames(DATA, 300 * KIB + 100))

    def test_mapping_does_not_answer_for_the_storage(self):
        self.make_data(64 * KIB)
        self.faultfs("write,at=8292,flip", cached=True)
        outcome = self.fails("directory=mnt ioengine=mmap rw=write verify=crc32c")
        self.assertTrue(outcome.blames(DATA, 8292))


class Allocating(Case):
    @cases({"write": "0", "read": "FALLOC_FL_KEEP_SIZE",
            "trim": "FALLOC_FL_KEEP_SIZE|FALLOC_FL_PUNCH_HOLE"})
    def test_falloc(self, rw, mode):
        self.make_data(8 * KIB)
        trace = self.trace(f"ioengine=falloc rw={rw}", "fallocate")
        self.assertEqual([call.arguments[1:] for call in trace.file_calls("fallocate")],
                         [[mode, "0", "4096"], [mode, "4096", "4096"]])
        self.assertEqual((trace.job[rw]["total_ios"], trace.ios), (2, []))

    def test_ftruncate(self):
        trace = self.trace("ioengine=ftruncate rw=write size=12k", "ftruncate")
        self.assertEqual([call.arguments[1] for call in trace.file_calls("ftruncate")][-3:],
                         ["0", "4096", "8192"])
        self.assertEqual(self.sizes(), {DATA: 8 * KIB})


class Paths(Case):
    def entries(self):
        return {path.name: "folder" if path.is_dir() else path.stat().st_size
                for path in self.folder.iterdir()}

    @cases({"filecreate": 0, "filestat": 4 * KIB, "filedelete": None, "dircreate": "folder",
            "dirstat": "folder", "dirdelete": None, "filecreate unlink=1": None,
            "dircreate unlink=1": None})
    def test_what_is_left(self, engine, left):
        read = self.job(f"{THREE} ioengine={engine}")["read"]
        self.assertEqual((read["total_ios"], read["clat_ns"]["N"]), (3, 3))
        self.assertEqual(self.entries(), {} if left is None else dict.fromkeys(NAMES, left))

    @brio_only
    @cases({"filestat": ("newfstatat", False), "filestat stat_type=lstat": ("newfstatat", True),
            "dirstat stat_type=statx": ("statx", False)})
    def test_each_count_is_one_call(self, engine, name, no_follow):
        def count(loops):
            trace = self.trace(f"nrfiles=3 filesize=16k loops={loops} ioengine={engine}", name)
            self.assertEqual(trace.job["read"]["total_ios"], 3 * loops)
            return sum(call.arguments[1].strip('"') in NAMES
                       and ("AT_SYMLINK_NOFOLLOW" in str(call.arguments)) == no_follow
                       for call in trace.calls(name))

        count(1)  # lays out
        self.assertEqual(count(5) - count(1), 12)

    @brio_only
    def test_layout_leaves_the_creating_to_an_earlier_job(self):
        same = f"{THREE} filename_format=sub/f$filenum"
        jobs = self.jobs(f"{same} ioengine=dircreate name=b stonewall {same} ioengine=dirdelete")
        self.assertEqual([job["read"]["total_ios"] for job in jobs], [3, 3])
        self.assertEqual(list((self.folder / "sub").iterdir()), [])

    @brio_only
    @cases({"fsync=1": 2, "end_fsync=1": 3, "fsync_on_close=1": 3})
    def test_created_files_are_flushed(self, option, count):
        trace = self.trace(f"{THREE} ioengine=filecreate rw=write {option}", "fsync")
        self.assertEqual([call.file for call in trace.file_calls("fsync")], NAMES[:count])

    def test_failure_is_the_jobs_error(self):
        run = self.attempt("--output-format=json --output=out "
                           + flags(f"{THREE} ioengine=filedelete loops=2"))
        self.assertEqual(run.status, 1)
        self.assertIn(f'"error" : {errno.ENOENT},', self.read("out").decode())

    @brio_only
    @cases(["filestat nrfiles=2 iodepth=4", "falloc rw=write", "cpuio cpuload=100"])
    def test_no_finding_about_data(self, engine):
        report = self.report(flags(f"size=64k time_based runtime=250ms ioengine={engine}"))
        self.assertEqual(set(finding_ids(report)) - {"memory-backed"}, set())


class Load(Case):
    @brio_only
    @cases(["noop", "qsort"])
    def test_bursts_and_pauses(self, mode):
        job = self.job(f"ioengine=cpuio cpuload=20 cpuchunks=10000 cpumode={mode} runtime=300ms")
        self.assertBetween(job["read"]["total_ios"], 1, 7)
        self.assertBetween(job["usr_cpu"] + job["sys_cpu"], 0.5, 35)
        self.assertEqual((job["read"]["io_bytes"], self.sizes()), (0, {}))

    @brio_only
    def test_long_burst_ends_with_the_job(self):
        job = self.job("ioengine=cpuio cpuload=100 cpuchunks=1h runtime=50ms")
        self.assertBetween(job["job_runtime"], 50, 10000)

    @brio_only
    def test_exit_on_io_done(self):
        load, io = self.jobs("ioengine=cpuio cpuload=10 cpuchunks=1000 exit_on_io_done=1 "
                             "name=b ioengine=null size=16k rate_iops=20")
        self.assertEqual(io["read"]["total_ios"], 4)
        self.assertGreater(load["job_runtime"], 50)


class Flags(Case):
    @cases({"atomic=1": (0, 0x40), "uncached=1": (0x80, 0x80), "uncached=1 direct=1": (0, 0)})
    def test_pvsync2(self, options, on_reads, on_writes):
        self.make_data(256 * KIB)
        trace = self.trace(f"ioengine=pvsync2 rw=rw {options}", "preadv2 pwritev2",
                           inject="preadv2,pwritev2:retval=4096")
        names = {"RWF_ATOMIC": "0x40", "RWF_DONTCACHE": "0x80"}
        for name, expected in ("preadv2", on_reads), ("pwritev2", on_writes):
            seen = {call.arguments[-1].split()[0] for call in trace.file_calls(name)}
            self.assertEqual({int(names.get(word, word), 0) for word in seen}, {expected})

    @brio_only
    @cases(["libaio atomic=1", "io_uring atomic=1", "io_uring uncached=1"])
    def test_flag_reaches_the_kernel(self, engine):
        self.make_data(16 * KIB)
        self.faultfs()  # which supports neither
        run = self.attempt(flags(f"directory=mnt rw=write ioengine={engine}"))
        self.assertEqual(run.status, 1)
        self.assertIn("not supported", run.stderr)

    @cases({"0": "IOCB_CMD_PREAD", "1": "IOCB_CMD_PREADV"})
    def test_libaio_vectored(self, value, opcode):
        self.make_data(8 * KIB)
        prefix = self.folder / "calls"
        self.succeed(flags(f"ioengine=libaio libaio_vectored={value}"), wrapper=[
            *self.injecting("io_submit:delay_enter=1"), "-s9", "-o", prefix])
        text = "".join(log.read_text() for log in self.folder.glob("calls.*"))
        self.assertEqual(text.count(f"={opcode},"), 2)


class Refusals(Case):
    @brio_only
    @cases({
        "ioengine=cpuio": "cpuload",
        "ioengine=ftruncate": "cannot read",
        "ioengine=filestat rw=trim": "cannot trim",
        "ioengine=falloc rw=write verify=crc32c": "nothing to verify",
        "ioengine=mmap rw=write verify=crc32c numjobs=2 filename=a.0.0": "ranges of their own",
        "ioengine=dirdelete": "not a directory",
        "ioengine=filedelete filename=pipe": "not a regular file",
        "ioengine=filecreate nrfiles=2 allow_file_create=0": "forbids",
        "ioengine=filecreate io_submit_mode=offload": "offloaded",
        "ioengine=psync rw=write atomic=1": "atomic",
        "ioengine=io_uring writefua=1": "writefua",
    })
    def test_refused(self, options, words):
        self.make_data(8 * KIB)
        os.mkfifo(self.folder / "pipe")
        self.refuse(flags(options), words)

    @brio_only
    @cases(["falloc", "filecreate", "filedelete"])
    def test_readonly(self, engine):
        self.make_data(8 * KIB)
        self.refuse("--readonly " + flags(f"ioengine={engine}"), "--readonly")
