"""Recording traces, and replaying them."""

import os
import re
import shlex
import struct
import subprocess
import threading
from pathlib import Path

from .disks import DiskCase
from .harness import DATA, KIB, MIB, Case, VerifyCase, brio_only, cases, flags, needs, settings

SAMPLE = Path(__file__).parent.parent / "samples" / "journal.iolog"
EVENTS = ["read 8192 4096", "write 13000 1000", "sync 0 0", "read 32768 8192"]
IOS = [("read", 8192, 4096), ("write", 13000, 1000), ("read", 32768, 8192)]

QUEUE, COMPLETE = 1, 8
READ, WRITE, FLUSH, PASSTHROUGH, NOTIFY, DISCARD = (1 << 16 + bit for bit in (0, 1, 2, 9, 10, 13))


def version_2(*events, file="d"):
    lines = [f"{file} {event}" for event in ("add", "open", *events, "close")]
    return "\n".join(["fio version 2 iolog", *lines, ""])


def version_3(*events):
    """Each event is its time in milliseconds and its text."""
    lines = [f"{1 + ms * 1000} d {event}" for ms, event
             in [(0, "add"), (0, "open"), *events, (events[-1][0], "close")]]
    return "\n".join(["fio version 3 iolog", *lines, ""])


def blktrace(records, device=0, order="<"):
    """Each record is an action, a time in milliseconds, an offset, a length and a payload."""
    number = os.major(device) << 20 | os.minor(device)
    return b"".join(struct.pack(f"{order}IIQQIIIIIHH", 0x65617407, index, 1 + ms * 10**6,
                                offset // 512, length, action, 1, number, 0, 0, len(payload))
                    + payload
                    for index, (action, ms, offset, length, payload) in enumerate(records))


def ios_of(trace):
    return [(io.direction, io.offset, io.size) for io in trace.ios]


class ReplayCase(Case):
    def setUp(self):
        super().setUp()
        self.make_data(64 * KIB, "d")

    def replay(self, text, options="", calls=""):
        (self.folder / "t").write_bytes(text if isinstance(text, bytes) else text.encode())
        trace = self.trace(f"read_iolog=t {options}", calls)
        trace.ios = [io for io in trace.ios if not io.file.startswith("t")]
        return trace


class Replay(ReplayCase):
    @cases({"version 2": version_2(*EVENTS), "version 3": version_3(*((0, e) for e in EVENTS))})
    def test_operations(self, _, text):
        trace = self.replay(text, calls="fsync")
        self.assertEqual(ios_of(trace), IOS)
        self.assertEqual([call.file for call in trace.file_calls("fsync")], ["d"])

    @cases({
        "replay_scale=2": [("read", 4096, 4096), ("write", 6500, 1000), ("read", 16384, 8192)],
        "replay_align=4096": [IOS[0], ("write", 12288, 1000), IOS[2]],
        "replay_scale=3 replay_align=512":
            [("read", 2560, 4096), ("write", 4096, 1000), ("read", 10752, 8192)],
        "replay_skip=read": [IOS[1]],
        "replay_skip=write,sync": [IOS[0], IOS[2]],
        "read_iolog_chunked=1": IOS,
    })
    def test_edits(self, options, expected):
        trace = self.replay(version_2(*EVENTS), options, "fsync")
        self.assertEqual(ios_of(trace), expected)
        self.assertEqual(len(trace.file_calls("fsync")), "sync" not in options)

    def test_redirect(self):
        self.make_data(64 * KIB, "other")
        trace = self.replay(version_2(*EVENTS), "replay_redirect=other")
        self.assertEqual([io.file for io in trace.ios], ["other"] * 3)

    def test_copies_take_turns(self):
        self.write("t1", version_2("read 0 4096"))
        self.write("t2", version_2("read 0 8192"))
        jobs = self.jobs("read_iolog=t1:t2 numjobs=2")
        self.assertEqual([job["read"]["io_bytes"] for job in jobs], [4096, 8192])

    @cases(["ioengine=libaio iodepth=8", "ioengine=io_uring iodepth=8", "thread gtod_reduce=1"])
    def test_long_trace(self, options):
        self.write("t", version_2(*(f"write {i % 128 * 512} 512" for i in range(10000))))
        job = self.job(f"read_iolog=t zero_buffers {options}")
        self.assertEqual(job["write"]["total_ios"], 10000)
        self.assertEqual(self.read("d"), bytes(64 * KIB))

    @brio_only
    def test_trim(self):
        before = self.read("d")
        self.replay(version_2("trim 4096 8192"))
        self.assertEqual(self.read("d"), before[:4096] + bytes(8192) + before[12288:])

    @brio_only
    def test_loops(self):
        self.assertEqual(ios_of(self.replay(version_2(*EVENTS), "loops=3")), IOS * 3)

    @brio_only
    @cases({
        "CRLF": version_2(*EVENTS).replace("\n", "\r\n"),
        "byte-order mark": "\ufeff" + version_2(*EVENTS),
        "loose spacing": version_2(*EVENTS).replace("\nd ", " \n\n  d \t"),
        "no last newline": version_2(*EVENTS).removesuffix("\nd close\n"),
        "bare sync": version_2(*EVENTS).replace("sync 0 0", "sync"),
        "appended": version_2(*EVENTS[:2]) + version_3(*((0, e) for e in EVENTS[2:])),
        "spaces in a name": version_2(*EVENTS, file="my read 1 file"),
    })
    def test_as_people_save_it(self, _, text):
        self.make_data(64 * KIB, "my read 1 file")
        self.assertEqual(ios_of(self.replay(text)), IOS)

    @brio_only
    def test_sample_lays_out_only_what_it_reads(self):
        job = self.job(f"read_iolog={SAMPLE}")
        self.assertEqual([job[kind]["total_ios"] for kind in ("read", "write", "sync")], [3, 4, 3])
        self.assertEqual(self.sizes(), {"d": 64 * KIB, "table.dat": 56 * KIB, "journal.dat": 1536})

    @brio_only
    def test_standard_input(self):
        jobs = self.jobs("read_iolog=- numjobs=2 loops=2", stdin=version_2(*EVENTS))
        self.assertEqual([job["read"]["total_ios"] for job in jobs], [4, 4])

    @brio_only
    def test_pipe(self):
        os.mkfifo(self.folder / "t")
        threading.Thread(target=self.write, args=("t", version_2(*EVENTS)), daemon=True).start()
        self.assertEqual(self.job("read_iolog=t")["read"]["io_bytes"], 12 * KIB)

    @brio_only
    def test_idle_option_is_named(self):
        self.write("t", version_2(*EVENTS))
        self.refuse("--warnings-fatal " + flags("read_iolog=t opendir=x"), "replay_redirect")

    @brio_only
    @needs("no sanitizer")
    def test_memory_does_not_grow(self):
        self.write("t", version_2("read 0 4096") + "d read 4096 4096\n" * MIB)
        run = self.start("--status-interval=300ms "
                         + flags("read_iolog=t ioengine=null thread time_based runtime=50"))
        run.read_until("IOPS=[1-9]")
        peak_kib = re.search(r"VmHWM:\s*(\d+)", (run.tasks()[0] / "status").read_text())[1]
        self.assertLess(int(peak_kib), 12 * 1024)


class Timing(ReplayCase):
    def runtime_ms(self, text, options=""):
        self.write("t", text)
        return self.job(f"read_iolog=t {options}")["read"]["runtime"]

    @cases({"": 300, "replay_time_scale=50": 600})
    def test_timestamps(self, options, least_ms):
        text = version_3((0, "read 0 512"), (300, "read 0 512"))
        self.assertGreaterEqual(self.runtime_ms(text, options), least_ms - 5)

    @cases(["replay_no_stall=1", "replay_time_scale=1000000"])
    def test_sooner(self, options):
        text = version_3((0, "read 0 512"), (100_000, "read 0 512"))
        self.assertLess(self.runtime_ms(text, options), 50_000)

    @brio_only
    def test_waits_add_up_in_each_loop(self):
        text = version_2("wait 100000 0", "read 0 512", "wait 100000 0")
        self.assertGreaterEqual(self.runtime_ms(text, "loops=2"), 400)

    @brio_only
    @cases(["", "time_based", "ramp_time=100ms", "ioengine=libaio iodepth=4"])
    def test_runtime_ends_a_wait(self, options):
        self.write("t", version_3((0, "read 0 512"), (3_600_000, "read 0 512")))
        job = self.job(f"read_iolog=t runtime=200ms {options}")
        self.assertEqual(job["read"]["total_ios"], "ramp" not in options)

    @brio_only
    def test_time_based_repeats(self):
        self.write("t", version_2("read 0 512"))
        job = self.job("read_iolog=t time_based runtime=300ms")
        self.assertGreater(job["read"]["total_ios"], 1)
        self.assertGreaterEqual(job["read"]["runtime"], 300)


@brio_only
class BadTraces(ReplayCase):
    @cases({
        "d reed 0 512": "reed", "d read 0": "expected FILE", "d read": "offset and a length",
        "d read -1 512": "-1", "d read 0 4k": "4k", "d read 0 0": "length of 0",
        "e read 0 512": "adds the file e", "read 0 512": "expected FILE", "d\0": "plain text",
        f"d write {2**64} 512": "whole number", f"d write {2**63} 512": "largest file",
    })
    def test_bad_line(self, line, cause):
        before = self.read("d")
        self.write("t", version_2("write 0 512") + line)
        self.refuse(flags("read_iolog=t"), "t:6: ", cause)
        self.assertEqual(self.read("d"), before)

    @cases({
        "no header": ("0,0,4096\n", "t:1: a trace starts with"),
        "empty": ("", "no read, write or trim"),
        "wait in version 3": (version_3((0, "wait 1000 0")), "t:4: version 3"),
        "no timestamp": (version_3((0, "read 0 1")) + "d read 0 1", "t:6: the timestamp"),
        "endless line": (version_2() + "d" * MIB, "t:5: the line is too long"),
    })
    def test_bad_file(self, _, text, cause):
        self.write("t", text)
        self.refuse(flags("read_iolog=t"), cause)

    @cases({
        "--direct=1": "t:5: 13000 is not a multiple", "--readonly": "--readonly forbids",
        "--replay_align=3": "power of two", "--replay_skip=flush": "flush",
        "--replay_redirect=t": "overwritten", "--output=./t": "overwritten",
        "--write_iolog=d": "overwritten", "--write_iolog=t": "records this trace",
        "--write_iolog=no/such": "no/such", "--read_iolog=absent": "absent",
        "--replay_redirect=new --allow_file_create=0": "does not exist",
        "--replay_redirect=/dev/no-such-disk": "not a device",
    })
    def test_refused(self, line, cause):
        self.write("t", version_2(*EVENTS))
        self.refuse(f"{flags('read_iolog=t')} {line}", cause)

    def test_readonly_without_the_writes(self):
        self.write("t", version_2(*EVENTS))
        (job,) = self.report("--readonly " + flags("read_iolog=t replay_skip=write"))["jobs"]
        self.assertEqual(job["read"]["total_ios"], 2)

    def test_dry_run(self):
        self.write("t", version_2(*EVENTS))
        run = self.succeed("--dry-run " + flags("read_iolog=t write_iolog=log"))
        self.assertIn("would write within d: bytes 13000 to 13999", run.stdout)
        self.assertIn("would read within d: bytes 8192 to 40959", run.stdout)
        self.assertIn("would append a trace to log", run.stdout)
        self.assertEqual(set(self.sizes()), {"d", "t"})

    def test_trace_changed_after_the_scan(self):
        self.write("t", version_2("write 0 1024"))
        before = self.read("d")
        run = self.start(flags("read_iolog=t startdelay=2"))
        run.read_until("Starting")
        self.write("t", version_2("write 0 8192"))
        self.assertIn("t:4: the trace has changed", run.finish().stderr)
        self.assertEqual((run.status, self.read("d")), (1, before))


class Blktrace(ReplayCase):
    RECORDS = [(NOTIFY, 0, 0, 0, b"dd\0\0\0\0\0\0"), (QUEUE | READ, 0, 8192, 4096, b""),
               (COMPLETE | READ, 1, 8192, 4096, b""), (QUEUE | WRITE, 200, 1024, 512, b"")]

    @brio_only
    @cases(["<", ">"])
    def test_redirected(self, order):
        records = self.RECORDS + [(QUEUE | PASSTHROUGH, 200, 0, 512, b"\x12" * 6),
                                  (QUEUE | WRITE | FLUSH, 200, 0, 1024, b""),
                                  (QUEUE | WRITE | FLUSH, 200, 0, 0, b""),
                                  (QUEUE | WRITE | DISCARD, 200, 16384, 4096, b"")]
        trace = self.replay(blktrace(records, order=order), "replay_redirect=d")
        self.assertEqual(ios_of(trace),
                         [("read", 8192, 4096), ("write", 1024, 512), ("write", 0, 1024)])
        self.assertEqual([trace.job[kind]["total_ios"] for kind in ("sync", "trim")], [2, 1])
        self.assertGreaterEqual(trace.job["read"]["runtime"], 200)

    @brio_only
    def test_device_by_number(self):
        device = self.loop_device(MIB)
        (self.folder / "t").write_bytes(blktrace(self.RECORDS, os.stat(device.path).st_rdev))
        self.job(f"read_iolog=t direct=1 filename={device.path}")
        self.assertEqual(device.counters("write"), (1, 512))

    @brio_only
    def test_cut_short(self):
        (self.folder / "t").write_bytes(blktrace(self.RECORDS)[:-1])
        self.refuse(flags("read_iolog=t replay_redirect=d"), "t: record 4: ")


@brio_only
class Guard(DiskCase):
    def test_mounted(self):
        disk = self.blank_disk()
        self.mount(disk)
        self.write("t", version_2("write 0 4096", file=disk))
        self.refuse_untouched(disk, flags("read_iolog=t"), "mounted at")

    def test_past_the_end(self):
        disk = self.blank_disk()
        self.write("t", version_2("write 0 4096", f"write {2**40} 4096", file=disk))
        self.refuse_untouched(disk, flags("read_iolog=t"), "replay_scale")

    def test_no_recording_onto_a_device(self):
        disk = self.blank_disk()
        self.refuse_untouched(disk, flags(f"size=4k write_iolog={disk}"), "not a file")


class Recording(ReplayCase):
    JOB = "rw=randrw bsrange=1k-8k size=128k nrfiles=2 openfiles=1 fsync=4"

    def events(self):
        header, *lines = self.read("trace").decode().splitlines()
        self.assertEqual(header, "fio version 3 iolog")
        return [line.split() for line in lines]

    def recorded_ios(self):
        return [(e[2], int(e[3]), int(e[4])) for e in self.events() if e[2] in ("read", "write")]

    def fio(self, options):
        run = subprocess.run([settings.fio, *shlex.split(flags(options))], cwd=self.folder,
                             capture_output=True, timeout=settings.TIMEOUT_SEC)
        self.assertEqual((run.returncode, run.stderr), (0, b""))

    def test_lines(self):
        self.job("rw=write size=8k thinktime=50ms write_iolog=trace")
        events = self.events()
        self.assertEqual([event[1:] for event in events], [
            [DATA, "add"], [DATA, "open"], [DATA, "write", "0", "4096"],
            [DATA, "write", "4096", "4096"], [DATA, "close"]])
        self.assertGreaterEqual(int(events[3][0]) - int(events[2][0]), 49_000)

    def test_appends(self):
        for _ in range(2):
            self.job("size=8k write_iolog=trace")
        self.assertEqual(self.read("trace").count(b" read "), 4)

    def test_loses_no_line(self):
        self.job("ioengine=null size=100m write_iolog=trace")
        self.assertEqual(self.recorded_ios(), [("read", i * 4096, 4096) for i in range(25600)])

    def test_round_trip(self):
        self.job(f"{self.JOB} create_only=1")
        original = self.trace(f"{self.JOB} write_iolog=trace")
        replay = self.replay(self.read("trace"))
        self.assertEqual([io[:4] for io in replay.ios], [io[:4] for io in original.ios])

    @needs("fio")
    def test_fio_replays_it(self):
        self.job(f"{self.JOB} write_iolog=trace")
        self.fio("read_iolog=trace write_lat_log=fio log_offset=1")
        rows = [line.split(", ") for line in self.read("fio_lat.1.log").decode().splitlines()]
        self.assertEqual([(("read", "write")[int(row[2])], int(row[4]), int(row[3]))
                          for row in rows if row[2] in "01"], self.recorded_ios())

    @needs("fio")
    def test_replays_fios(self):
        self.fio(f"{self.JOB} write_iolog=trace")
        self.assertEqual(ios_of(self.replay(self.read("trace"), "filename=a.0.0:a.0.1")),
                         self.recorded_ios())

    @brio_only
    @cases([1, 2])
    def test_full_disk(self, nth):
        self.faultfs(f"write,file=trace,nth={nth},errno=28")
        run = self.attempt(flags("ioengine=null size=8k write_iolog=mnt/trace"))
        self.assertEqual(run.status, 1)
        self.assertIn("write_iolog: cannot write to mnt/trace: No space left", run.stderr)


class Verify(VerifyCase):
    WRITES = ["write 0 8192", "write 4096 1024", "read 0 512", "write 16384 4096", "write 0 512"]
    JOB = "read_iolog=t verify=crc32c"

    @cases({"": (1, 12288), "loops=2": (2, 24576), "verify_backlog=3": (1, 12800),
            "ioengine=libaio iodepth=4": (1, 12288)})
    def test_overlapping_writes(self, options, passes, read):
        self.write("t", version_2(*self.WRITES, file=DATA))
        outcome = self.passes(f"{self.JOB} {options}")
        self.assertEqual((outcome.written, outcome.verified), (13824 * passes, read))

    def test_lost_write(self):
        (self.folder / DATA).write_bytes(bytes(32 * KIB))
        self.faultfs("write,at=16384,drop")
        self.write("t", version_2(*self.WRITES, file=f"mnt/{DATA}"))
        self.assertEqual(self.fails(f"{self.JOB} filename=mnt/{DATA}").verdicts,
                         [("lost", 16384)])

    @cases(["verify_only", "verify_only verify_state_load=0", "verify_state_load=1"])
    def test_later_run(self, options):
        self.write("t", version_2(*self.WRITES, file=DATA))
        self.passes(f"{self.JOB} do_verify=0")
        self.assertEqual(self.passes(f"{self.JOB} {options}").verified, 12288)
        self.flip(17000)
        self.assertTrue(self.fails(f"{self.JOB} {options}").blames(DATA, 17000))

    def test_trims_are_refused(self):
        self.write("t", version_2("write 0 4096", "trim 0 4096"))
        self.refuse(flags(self.JOB), "replay_skip=trim")
