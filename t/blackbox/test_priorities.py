"""The priority that each command carries, and latency by priority."""

import re
from collections import Counter

from .harness import MIB, QUEUED_ENGINES, Case, brio_only, cases, flags, needs
from .harness.trace import strace_command

CLASSES = {"RT": 1, "BE": 2, "IDLE": 3}
NONE = (0, 0, 0)
COMMAND = re.compile(r"IOCB_CMD_P(READ|WRITE)(.*?)aio_nbytes=(\d+)")


def priority_in(text):
    """(class, level, hint), from the way that strace shows a priority."""
    match = re.search(r"IOPRIO_PRIO_VALUE\(IOPRIO_CLASS_(\w+), (\d+)", text)
    return (CLASSES[match[1]], int(match[2]) % 8, int(match[2]) // 8) if match else NONE


def reported(direction, latency="clat_ns"):
    return {(entry["prioclass"], entry["prio"], entry["priohint"]): entry[latency]["N"]
            for entry in direction.get("prios", [])}


class Priorities(Case):
    def setUp(self):
        super().setUp()
        self.make_data(MIB)

    def submitted(self, options):
        """The job's JSON, and its commands counted by (direction, size, priority)."""
        strace = [*strace_command(self.folder / "calls", "io_submit", None), "-s1"]
        job = self.job(f"ioengine=libaio size=1m {options}", wrapper=strace)
        calls = "".join(path.read_text() for path in self.folder.glob("calls.*"))
        return job, Counter((kind.lower(), int(size), priority_in(between))
                            for kind, between, size in COMMAND.findall(calls))

    @cases({"priohint=1": (2, 0, 1), "prioclass=2 prio=5 priohint=7": (2, 5, 7)})
    def test_priohint(self, options, *expected):
        (call,) = self.trace(f"size=4k {options}", "ioprio_set").calls("ioprio_set")
        self.assertEqual(priority_in(", ".join(call.arguments)), expected)

    def test_percentage_for_each_direction(self):
        job, counts = self.submitted("rw=randrw bs=1k cmdprio_percentage=25,75 cmdprio_class=2,3 "
                                     "cmdprio=1,4 cmdprio_hint=0,2")
        for name, priority, share in (("read", (2, 1, 0), 0.25), ("write", (3, 4, 2), 0.75)):
            issued = {each: counts[name, 1024, each] for each in (NONE, priority)}
            self.assertEqual(reported(job[name]), issued)
            self.assertAlmostEqual(issued[priority] / job[name]["total_ios"], share, delta=0.08)

    @needs("root")
    def test_default_is_real_time(self):
        job, counts = self.submitted("cmdprio_percentage=100")
        self.assertEqual(counts, {("read", 4096, (1, 0, 0)): 256})
        self.assertNotIn("prios", job["read"])

    def test_bssplit(self):
        _, counts = self.submitted(
            "bssplit=1k/60:2k/20:4k/10:8k/10 cmdprio_class=2 cmdprio=6 "
            "cmdprio_bssplit=1k/20/2/1:1k/80/3/0/5:2k/100:4k/")
        self.assertCountEqual([key[1:] for key in counts if key[1] in (1024, 2048, 4096, 8192)], [
            (1024, (2, 1, 0)), (1024, (3, 0, 5)), (2048, (2, 6, 0)), (4096, NONE), (8192, NONE)])
        self.assertGreater(counts["read", 1024, (3, 0, 5)], 2 * counts["read", 1024, (2, 1, 0)])

    @needs("root")
    @brio_only
    @cases(QUEUED_ENGINES)
    def test_kernel_gets_the_priority(self, engine):
        """It refuses the real-time class to a process that lacks the capabilities."""
        limited = ["setpriv", "--bounding-set=-sys_admin,-sys_nice"]
        options = f"ioengine={engine} size=1m cmdprio_percentage=10"
        self.succeed(flags(f"{options} cmdprio_class=2"), wrapper=limited)
        self.refuse(flags(options), "real-time class", wrapper=limited)

    @cases(QUEUED_ENGINES)
    def test_the_rest_keep_the_jobs_priority(self, engine):
        job = self.job(f"ioengine={engine} iodepth=8 rw=write size=1m fsync=32 prioclass=2 prio=3 "
                       f"cmdprio_percentage=50 cmdprio_class=3")
        counts = reported(job["write"])
        self.assertEqual((list(counts), sum(counts.values())), ([(2, 3, 0), (3, 0, 0)], 256))

    @cases({"": "clat_ns", "lat_percentiles=1": "lat_ns", "numjobs=2 group_reporting": "clat_ns"})
    def test_parts_add_up_to_the_whole(self, options, latency):
        read = self.job(f"ioengine=libaio size=1m cmdprio_percentage=50 cmdprio_class=2 "
                        f"{options}")["read"]
        parts, whole = [entry[latency] for entry in read["prios"]], read[latency]
        self.assertEqual(sum(part["N"] for part in parts), whole["N"])
        self.assertEqual(max(part["max"] for part in parts), whole["max"])
        self.assertAlmostEqual(sum(part["N"] * part["mean"] for part in parts) / whole["N"],
                               whole["mean"], 2)

    @brio_only
    def test_ramp_is_forgotten(self):
        read = self.report("--output-format=json+ " + flags(
            "ioengine=libaio size=1m cmdprio_percentage=50 cmdprio_class=2 rate_iops=1000 "
            "time_based ramp_time=100ms runtime=100ms"))["jobs"][0]["read"]
        self.assertEqual(sum(sum(entry["clat_ns"]["bins"].values()) for entry in read["prios"]),
                         read["total_ios"])

    def test_merged_jobs_of_different_priorities(self):
        line = "--ioengine=null --group_reporting " + flags(
            "size=12k prioclass=2 prio=1 name=b size=4k prioclass=3")
        self.assertEqual(reported(self.report(line)["jobs"][0]["read"]),
                         {(2, 1, 0): 3, (3, 0, 0): 1})
        out = self.succeed(line).stdout
        self.assertRegex(out, r"\n    clat prio 3/0/0 \(\wsec\): min=")
        self.assertIn("\n    clat prio 2/1/0 (75.00% of IOs) percentiles (", out)

    @brio_only
    @cases({"cmdprio_bssplit=4k/60:4k/60/2/0": "more than 100",
            "cmdprio_bssplit=4k/60/2": "class/level", "cmdprio_bssplit=4k/60/2/8": "level",
            "cmdprio_bssplit=4k/60 cmdprio_percentage=5": "cmdprio_percentage",
            "cmdprio_class=4": "cmdprio_class", "priohint=1024": "1023",
            "cmdprio_bssplit=" + ":".join(f"4k/1/2/0/{hint}" for hint in range(16)): "at most 15",
            "ioengine=psync cmdprio_percentage=5": "io_uring libaio"})
    def test_refusals(self, options, cause):
        self.refuse(flags(f"ioengine=libaio size=4k {options}"), cause)
