"""The specialised forms of the loop issue the same I/O as the general one, and time it as well."""

import json
import re
import struct

from .harness import KIB, MS, Case, brio_only, cases, flags
from .harness.trace import strace_command

# It changes no I/O, but has to see each one.
GENERAL = "max_latency=1h"
QUEUES = ["ioengine=psync", "ioengine=libaio iodepth=8", "ioengine=io_uring iodepth=8",
          "ioengine=libaio iodepth=8 iodepth_batch=4 iodepth_low=2"]
SHAPES = ["rw=randread", "rw=write fsync=5", "rw=randrw bssplit=4k/50:8k/50 nrfiles=3",
          "rw=randrw random_distribution=zipf:1.2 loops=2"]
CALLS = "io_submit io_uring_enter fsync"


def loop_of(report):
    return report["brio"]["environment"]["engines"][0]["loop"]


@brio_only
class Loops(Case):
    def observe(self, options):
        """Which loop ran, the requests that the file system saw, and the size of each batch."""
        storage = self.faultfs()
        trace = self.trace(f"directory=mnt size=192k overwrite=1 {options}", CALLS)
        requests = [(r.op, r.offset, r.size, r.file)
                    for r in storage.requests("read", "write", "fsync")]
        storage.close()
        batches = [call.result for call in trace.calls("io_submit", "io_uring_enter")
                   if call.result > 0]
        return loop_of(trace.report), requests, batches, trace.job["iodepth_level"]

    @cases([f"{queue} {shape} {timing}" for queue in QUEUES for shape in SHAPES
            for timing in ("", "gtod_reduce=1")])
    def test_same_io(self, options):
        self.observe(f"{options} create_only=1")
        special = self.observe(options)
        general = self.observe(f"{options} write_iolog=trace")
        self.assertEqual((special[0], general[0]), ("specialised", "general"))
        self.assertGreater(len(special[1]), 20)
        # Requests that are in flight together may overtake each other on the way.
        arrange = sorted if "iodepth" in options else list
        self.assertEqual((arrange(special[1]), *special[2:]), (arrange(general[1]), *general[2:]))

    @cases(["", "gtod_reduce=1", GENERAL])
    def test_a_queue_is_offered_the_blocks_in_the_order_of_the_job(self, form):
        self.make_data(256 * KIB)
        report = self.report(
            flags(f"rw=randrw ioengine=libaio iodepth=8 iodepth_batch=3 {form}"),
            wrapper=[*strace_command(self.folder / "calls", "io_submit", None), "-s8"])
        self.assertEqual(loop_of(report) == "general", form == GENERAL)
        calls = "".join(log.read_text() for log in self.folder.glob("calls.*"))
        self.assertEqual([int(offset) for offset in re.findall(r"aio_offset=(\d+)", calls)],
                         self.trace("rw=randrw").offsets)

    @cases(["", "gtod_reduce=1", GENERAL])
    def test_a_ring_is_offered_them_in_that_order_too(self, form):
        """A pipe takes writes as they come, and a scrambled block begins with its offset."""
        job = "rw=randwrite bs=16 size=1k"
        run = self.succeed("--output-format=json --output=r "
                           + flags(f"{job} filename=- ioengine=io_uring iodepth=8 {form}"))
        self.assertEqual(loop_of(json.loads(self.read("r"))) == "general", form == GENERAL)
        self.assertEqual([offset for offset, _ in struct.iter_unpack("QQ", run.output)],
                         self.trace(job).offsets)

    @cases([f"{queue} {stage}" for queue in QUEUES for stage in ("", GENERAL)])
    def test_a_known_delay_is_measured(self, options):
        self.make_data(64 * KIB)
        self.faultfs("read,nth=5,delay_ms=400")
        report = self.report(flags(f"directory=mnt direct=1 {options}"))
        latency = report["jobs"][0]["read"]["lat_ns"]
        self.assertEqual(loop_of(report), "general" if GENERAL in options else "specialised")
        self.assertBetween(latency["max"], 398 * MS, report["jobs"][0]["job_runtime"] * MS + MS)
        for kind in "clat_ns", "lat_ns":
            one = report["jobs"][0]["read"][kind]
            self.assertGreater(one["max"], 300 * MS)
            self.assertLess(one["mean"] * one["N"], 3 * one["max"], "only one I/O was slow")

    def test_cost_is_the_cpu_time_of_each_operation(self):
        report = self.report("--name=a --ioengine=null --size=8g --rw=write --fsync=1")
        job, (entry,) = report["jobs"][0], report["brio"]["entries"]
        ops = job["write"]["total_ios"] + job["sync"]["total_ios"]
        self.assertGreater(entry["user_ns_per_op"], 0)
        self.assertAlmostEqual(entry["user_ns_per_op"] * ops / entry["busy_ns"],
                               job["usr_cpu"] / 100, places=3)
