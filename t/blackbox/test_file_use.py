"""What jobs do to their files as they run: append, fill, lock, renew, pre-read and hint."""

import errno
import fcntl
import os
import signal
import struct

from .findings import FindingsCase
from .harness import DATA, KIB, MIB, Case, VerifyCase, brio_only, cases, flags

F_GET_RW_HINT = 1035


class Append(Case):
    @cases({"size=8k": [10000, 14096], "filesize=18192": [10000, 14096],
            "size=4k offset=4k": [10000]})
    def test_offsets(self, options, expected):
        before = self.make_data(10000)
        self.assertEqual(self.trace(f"rw=write file_append=1 {options}").offsets, expected)
        self.assertEqual(self.read()[:10000], before)

    @brio_only
    @cases(["numjobs=2", "numjobs=2 fallocate=none"])
    def test_jobs_follow_each_other(self, options):
        self.make_data(4 * KIB, "f")
        trace = self.trace(f"rw=write file_append=1 size=4k filename=f {options}")
        self.assertEqual(sorted(trace.offsets), [4 * KIB, 8 * KIB])

    @brio_only
    @cases({"": "size=", "size=4k direct=1": "multiple",
            "size=4k verify=crc32c verify_only": "offset="})
    def test_refused(self, options, cause):
        self.make_data(10000)
        self.refuse(flags(f"rw=write file_append=1 {options}"), "file_append", cause)


class OffsetAlign(Case):
    @cases({"offset=10% offset_align=512": 2048, "offset=10%": 4096,
            "offset=1k offset_align=8k": 1024})
    def test_first_offset(self, options, expected):
        self.make_data(16 * KIB)
        self.assertEqual(self.trace(options).offsets[0], expected)


class Fill(FindingsCase):
    JOB = "directory=fs fill_device=1"

    def setUp(self):
        super().setUp()
        self.mounted("fs", "-t", "tmpfs", "-o", "size=1m", "none")

    @cases({"rw=write": ("write", MIB), "rw=write nrfiles=3": ("write", MIB),
            "rw=write size=64k": ("write", 64 * KIB), "rw=write size=4m": ("write", MIB),
            "rw=write ioengine=libaio iodepth=8": ("write", MIB),
            "rw=write time_based runtime=100": ("write", MIB), "rw=randwrite": ("write", MIB),
            "rw=read": ("read", MIB), "rw=randread size=4m loops=2": ("read", 2 * MIB),
            "rw=read numjobs=2 group_reporting": ("read", MIB)})
    def test_bytes(self, options, direction, expected):
        job = self.job(f"{self.JOB} {options}")
        self.assertEqual((job["error"], job[direction]["io_bytes"]), (0, expected))

    def test_dry_run(self):
        run = self.succeed(f"--dry-run {flags(self.JOB + ' rw=write')}")
        self.assertIn("until there is no space", run.stdout)
        self.assertEqual(self.sizes(), {})

    def test_no_space_is_otherwise_an_error(self):
        run = self.attempt(f"--output-format=json {flags('directory=fs rw=write size=2m')}")
        self.assertEqual(run.json["jobs"][0]["error"], errno.ENOSPC)

    @cases(["", "bs=12k", "nrfiles=3", "rw=randwrite size=4m", "verify_backlog=7",
            "ioengine=io_uring iodepth=8 verify_backlog=3", "ioengine=libaio iodepth=16 fsync=9"])
    def test_verify(self, options):
        job = f"{self.JOB} rw=write verify=crc32c {options}"
        (verify,) = self.report(flags(job))["brio"]["verify"]
        self.assertEqual(verify["verified_bytes"], verify["written_bytes"])
        self.assertBetween(verify["verified_bytes"], MIB - 12 * KIB, MIB)
        check = flags(f"{job} verify_only verify_state_load=1")
        self.assertGreater(self.report(check)["brio"]["verify"][0]["verified_bytes"], MIB // 2)
        self.refuse(flags(f"{job} verify_only verify_state_load=0"), "fill_device", "state")


class Opendir(Case):
    def setUp(self):
        super().setUp()
        (self.folder / "d:1/sub").mkdir(parents=True)
        for name, size in {"x": 8 * KIB, "sub/y": 16 * KIB, "small": 100}.items():
            self.make_data(size, f"d:1/{name}")
        self.make_data(4 * KIB, "outside")
        (self.folder / "d:1/link").symlink_to("../outside")

    @brio_only
    @cases({"": {}, "filename=outside": {"outside": 1}, "rw=randread openfiles=1": {}})
    def test_files_read(self, options, more):
        self.make_data(0, "d:1/empty")
        before = self.sizes()
        files = [io.file for io in self.trace(f"opendir=d:1 {options}").ios]
        self.assertEqual({name: files.count(name) for name in files},
                         {"d:1/x": 2, "d:1/sub/y": 4, **more})
        self.assertEqual(self.sizes(), before)

    @brio_only
    @cases({"missing": "No such file", "outside": "Not a directory", "e": "no regular file"})
    def test_refused(self, name, cause):
        (self.folder / "e").mkdir()
        self.refuse(flags(f"opendir={name}"), f"opendir={name}", cause)


class StandardStreams(Case):
    @brio_only
    def test_output(self):
        run = self.succeed("--output=report " + flags(
            "filename=- rw=write bs=4 size=12 buffer_pattern='\"abcd\"' unlink=1"))
        self.assertEqual(run.stdout, "abcd" * 3)

    @brio_only
    def test_input_from_a_file(self):
        self.assertEqual(self.job("filename=- bs=4", stdin="x" * 12)["read"]["io_bytes"], 12)

    @brio_only
    def test_verify_through_a_pipe(self):
        job = "--name=a --filename=- --size=256k --verify=crc32c"
        writer = ["sh", "-c", f'"$0" --output=report {job} --rw=write --do_verify=0 | "$0" "$@"']
        (verify,) = self.report(job, wrapper=writer)["brio"]["verify"]
        self.assertEqual(verify["verified_bytes"], 256 * KIB)

    @brio_only
    @cases({"rw=rw": "only", "rw=write direct=1": "direct", "rw=write verify=crc32c": "do_verify",
            "rw=write ioengine=psync": "ioengine=sync"})
    def test_refused(self, options, cause):
        self.refuse(flags(f"filename=- size=8k {options}"), "filename=-", cause)


class Locks(Case):
    JOB = "directory=mnt filename=f size=32k numjobs=3 invalidate=0"

    def requests(self, options):
        self.make_data(32 * KIB, "f")
        rig = self.faultfs("read,delay_ms=10", "write,delay_ms=10")
        self.jobs(f"{self.JOB} {options}")
        return rig.requests("read", "write")

    @brio_only
    @cases({"lockfile=none": True, "lockfile=readwrite": True, "lockfile=exclusive": False,
            "lockfile=exclusive thread": False})
    def test_readers_overlap(self, options, expected):
        requests = self.requests(options)
        self.assertEqual((len(requests), max(r.depth for r in requests) > 1), (24, expected))

    @brio_only
    def test_a_writer_is_alone(self):
        requests = self.requests("lockfile=readwrite rw=randrw")
        self.assertEqual({r.depth for r in requests if r.op == "write"}, {1})
        self.assertEqual({after.depth for before, after in zip(requests, requests[1:])
                          if before.op == "write"}, {1})

    @brio_only
    @cases({"numjobs=2": "specialised", "numjobs=2 filename=f": "general",
            "filename=f:f": "general"})
    def test_only_a_shared_file_is_locked(self, options, loop):
        report = self.report(flags(f"size=32k lockfile=exclusive {options}"))
        self.assertEqual({job["loop"] for job in report["brio"]["environment"]["engines"]}, {loop})

    @brio_only
    def test_a_deep_queue_gives_way(self):
        jobs = self.jobs("filename=f:g size=64k rw=randrw numjobs=3 lockfile=exclusive "
                         "ioengine=libaio iodepth=8 time_based runtime=500ms")
        self.assertGreater(min(job["write"]["total_ios"] for job in jobs), 8)

    @brio_only
    def test_overlapping_writes_wait_after_a_wait_for_the_lock(self):
        for name in "fg":
            self.make_data(4 * KIB, name)
        self.write("trace", "fio version 2 iolog\nmnt/f add\nmnt/g add\n"
                   "mnt/f write 0 4096\nmnt/g write 0 4096\nmnt/g write 0 4096\n")
        rig = self.faultfs("read,nth=1,stall", "write,file=g,delay_ms=100")
        run = self.start(flags("filename=mnt/g lockfile=exclusive name=b read_iolog=trace "
                               "lockfile=exclusive serialize_overlap=1 ioengine=libaio direct=1 "
                               "iodepth=4 startdelay=500ms filename=mnt/f:mnt/g"))
        self.wait_until(lambda: rig.requests("write"), "the first write")
        rig.release_stalls()
        self.assertEqual(run.finish().stderr, "")
        self.assertEqual([write.depth for write in rig.requests("write")][2:], [1])

    @brio_only
    def test_the_holder_dies(self):
        self.make_data(32 * KIB, "f")
        rig = self.faultfs("read,nth=1,stall")
        run = self.start(flags("directory=mnt filename=f lockfile=exclusive name=b directory=mnt "
                               "filename=f lockfile=exclusive startdelay=500ms"))
        self.wait_until(lambda: rig.requests("read"), "the first read")
        with open(f"/proc/{run.pid}/task/{run.pid}/children") as children:
            os.kill(int(children.read().split()[0]), signal.SIGKILL)
        rig.release_stalls()
        self.assertIn("lockfile", run.finish().stderr)


class Renewal(Case):
    @cases({"loops=3": 2, "io_size=16k": 1, "loops=2 nrfiles=2": 2, "": 0})
    def test_removals(self, options, expected):
        trace = self.trace(f"rw=write size=8k unlink_each_loop=1 {options}", "unlink unlinkat")
        self.assertEqual(sum(not call.result for call in trace.calls("unlink", "unlinkat")),
                         expected)
        self.assertEqual(sum(self.sizes().values()), 8 * KIB)

    @brio_only
    def test_a_reader_gets_new_data(self):
        before = self.make_data(8 * KIB)
        job = self.job("loops=3 unlink_each_loop=1")
        self.assertEqual(job["read"]["io_bytes"], 24 * KIB)
        self.assertNotEqual(self.read(), before)

    @brio_only
    @cases({"numjobs=2 filename=f": "another job", "allow_file_create=0": "allow_file_create",
            "verify=crc32c": "verify"})
    def test_refused(self, options, cause):
        self.make_data(8 * KIB)
        self.refuse(flags(f"size=8k loops=2 unlink_each_loop=1 {options}"), "unlink_each_loop",
                    cause)

    def test_jobs_that_take_turns_may_share_the_file(self):
        jobs = self.jobs("filename=f size=8k rw=write loops=2 unlink_each_loop=1"
                         " name=b wait_for=a filename=f size=8k")
        self.assertEqual(jobs[1]["read"]["io_bytes"], 8 * KIB)


class VerifiedUse(VerifyCase):
    @cases(["", "rw=randrw", "norandommap nrfiles=3", "verify_backlog=5 verify_backlog_batch=2",
            "ioengine=io_uring iodepth=8", "trim_percentage=30"])
    def test_renewal(self, options):
        outcome = self.passes(f"rw=randwrite size=96k loops=3 unlink_each_loop=1 verify=crc32c "
                              f"{options}")
        self.assertGreater(outcome.written, 0)
        self.assertBetween(outcome.verified / outcome.written,
                           0.5 if "norandommap" in options else 1, 1)

    def test_a_file_that_fails_is_kept(self):
        rig = self.faultfs("write,flip,at=4096")
        self.fails("directory=mnt rw=write size=16k loops=3 unlink_each_loop=1 verify=crc32c")
        self.assertEqual((len(rig.requests("write")), len(self.read())), (4, 16 * KIB))

    def test_append(self):
        self.make_data(10000)
        self.assertEqual(self.passes("rw=write size=16k verify=crc32c file_append=1").verified,
                         16 * KIB)
        check = "rw=write size=16k verify=crc32c verify_only offset=10000"
        self.assertEqual(self.passes(check).verified, 16 * KIB)
        self.flip(15000)
        self.assertTrue(self.fails(check).blames(DATA, 15000))

    def test_sync_file_range_vouches_for_nothing(self):
        self.make_data(64 * KIB)
        self.faultfs("write,nth=10,power_cut=0")
        run = self.attempt(flags("directory=mnt rw=write verify=crc32c "
                                 "sync_file_range=wait_before,write,wait_after:2"))
        self.assertIn("Input/output error", run.stderr)
        self.assertEqual(self.state()["flushed_writes"], 0)


class RangeSync(Case):
    @brio_only
    @cases(["psync", "libaio"])
    def test_calls(self, engine):
        trace = self.trace(f"rw=write size=20k sync_file_range=wait_before,write:2 "
                           f"ioengine={engine}", "sync_file_range")
        how = "SYNC_FILE_RANGE_WAIT_BEFORE|SYNC_FILE_RANGE_WRITE"
        self.assertEqual([call.arguments[1:] for call in trace.file_calls("sync_file_range")],
                         [["0", "8192", how], ["8192", "8192", how]])
        self.assertEqual(trace.job["sync"]["lat_ns"]["N"], 2)

    @brio_only
    def test_the_range_is_what_was_written(self):
        trace = self.trace("rw=randwrite offset=8k size=40k sync_file_range=write:3",
                           "sync_file_range")
        batches = [trace.offsets[at:at + 3] for at in (0, 3, 6)]
        self.assertEqual([list(map(int, call.arguments[1:3]))
                          for call in trace.file_calls("sync_file_range")],
                         [[min(batch), max(batch) + 4096 - min(batch)] for batch in batches])

    @brio_only
    def test_files_take_turns(self):
        trace = self.trace("rw=write size=32k nrfiles=2 sync_file_range=write:2", "sync_file_range")
        self.assertEqual({call.file for call in trace.file_calls("sync_file_range")},
                         {DATA, "a.0.1"})

    @brio_only
    def test_an_unknown_flag(self):
        self.refuse(flags("rw=write size=8k sync_file_range=write,wait:2"), "'wait'")


class Preparation(Case):
    @brio_only
    def test_pre_read(self):
        self.make_data(32 * KIB)
        trace = self.trace("offset=8k size=16k pre_read=1", "fadvise64")
        self.assertEqual([(io.offset // KIB, io.size // KIB) for io in trace.ios],
                         [(8, 16), (8, 4), (12, 4), (16, 4), (20, 4)])
        self.assertNotIn("POSIX_FADV_DONTNEED",
                         [call.arguments[3] for call in trace.file_calls("fadvise64")])
        self.assertEqual(trace.job["read"]["io_bytes"], 16 * KIB)

    @brio_only
    @cases({"1": 1, "0": 2})
    def test_create_serialize(self, value, expected):
        trace = self.trace(f"size=8k numjobs=2 create_serialize={value}")
        self.assertEqual(len({io.thread for io in trace.ios if io.direction == "write"}), expected)
        self.assertEqual(self.sizes(), {DATA: 8 * KIB, "a.1.0": 8 * KIB})

    @cases({"none": 1, "short": 2, "medium": 3, "long": 4, "extreme": 5})
    def test_write_hint(self, word, expected):
        self.make_data(8 * KIB)
        with open(self.folder / DATA) as file:
            self.job(f"rw=write write_hint={word}")
            hint = fcntl.fcntl(file, F_GET_RW_HINT, bytes(8))
        self.assertEqual(struct.unpack("Q", hint), (expected,))
