"""What the tests of rbd and rados have in common. Each engine's file gives these its target."""

import errno
import shutil
import signal

from .harness import KIB, MIB, cases, flags, settings
from .harness.hosts import JSON
from .harness.servers import ServerCase

BLOCK = 16 * KIB
SIZE = 256 * KIB
CHECKED = "bs=16k size=256k verify=crc32c iodepth=8"
ENDLESS = "rw=write size=256k time_based runtime=1h iodepth=4 direct=1 rate_iops=200"


class CephCase(ServerCase):
    """A subclass makes a target of at least SIZE bytes, and reaches it by Ceph's own tools."""

    is_private = False

    def setUp(self):
        super().setUp()
        self.cluster = self.ceph(private=self.is_private)
        self.target = self.make_target()

    def on(self, options):
        return f"{self.target} {options}"

    def rados(self, *words, **how):
        return self.cluster.tool("rados", "--pool=rbd", *words, **how)

    def overwrite(self, offset, data):
        # With an offset of 0, `rados put` replaces the whole object.
        self.assertGreater(offset, 0)
        self.rados("put", self.first_object(), "-", f"--offset={offset}", stdin=data)

    def contents(self):
        return self.rados("get", self.first_object(), "-", check=False)

    def start_endless(self, options=""):
        run = self.start(f"{JSON} " + flags(self.on(f"{ENDLESS} {options}")))
        self.wait_until(lambda: any(self.contents()), "the first write")
        return run

    def run_fio(self, options):
        """Returns its exit status. A distribution's fio has these engines, and others may not."""
        for program in filter(None, [settings.fio, shutil.which("fio")]):
            if self.engine in self.fio("--enghelp", program).stdout.split():
                return self.fio(flags(self.on(f"{options} {self.fios_options()}")), program).status
        self.skipTest(f"needs a fio with {self.engine}")


def common(cls):
    """Adds the tests of a class that is no test case itself."""
    def decorate(case):
        methods = {name: value for name, value in vars(cls).items() if not name.startswith("__")}
        return type(case.__name__, (case,), {**methods, "__module__": case.__module__})
    return decorate


class Jobs:
    @cases(["iodepth=64 iodepth_batch=8 iodepth_batch_complete_min=4 direct=1",
            "iodepth=8 busy_poll=1 fsync=7 end_fsync=1", "iodepth=8 verify_async=2 thread"])
    def test_writes_arrive_and_read_back(self, options):
        outcome = self.passes(self.on("rw=randwrite size=256k verify=pattern verify_pattern=%o "
                                      + options))
        self.assertEqual(outcome.verified, SIZE)
        self.assertEqual(self.contents(), b"".join(offset.to_bytes(8, "little") * 512
                                                   for offset in range(0, SIZE, 4 * KIB)))

    def test_a_later_check_names_each_fault(self):
        job = self.on(f"rw=write {CHECKED}")
        self.passes(job)
        old = self.contents()
        self.passes(job)
        new = self.contents()
        self.assertEqual(self.passes(f"{job} verify_only").verified, SIZE)
        data = bytearray(new)
        data[1 * BLOCK + 5000] ^= 1
        data[3 * BLOCK + 4096:4 * BLOCK] = old[3 * BLOCK + 4096:4 * BLOCK]
        data[5 * BLOCK:6 * BLOCK] = old[5 * BLOCK:6 * BLOCK]
        data[7 * BLOCK:8 * BLOCK] = bytes(BLOCK)
        data[9 * BLOCK:10 * BLOCK] = new[:BLOCK]
        self.overwrite(BLOCK, data[BLOCK:])
        self.assertEqual(sorted(self.fails(f"{job} verify_only").verdicts, key=lambda v: v[1]),
                         [("corrupt", BLOCK), ("torn", 3 * BLOCK), ("stale", 5 * BLOCK),
                          ("lost", 7 * BLOCK), ("misdirected", 9 * BLOCK)])

    def test_a_removed_object_is_lost(self):
        run = self.attempt(f"{JSON} " + flags(self.on(
            f"rw=write {CHECKED} do_verify=0 'exec_postrun={self.removal()}' name=b stonewall "
            + self.on(f"rw=read {CHECKED}"))))
        self.assertEqual([(failure["verdict"], failure["length"])
                          for failure in run.json["brio"]["verify"][1]["failures"]],
                         [("lost", SIZE)])

    def removal(self):
        return " ".join(self.namespace.command("rados", f"--conf={self.cluster.conf}",
                                               "--pool=rbd", "rm", self.first_object()))

    def test_a_trim_leaves_zeros(self):
        self.job(self.on("rw=write size=256k buffer_pattern=0xff"))
        self.job(self.on("rw=trim offset=4k size=8k"))
        self.assertEqual(self.contents(), b"\xff" * 4 * KIB + bytes(8 * KIB) + b"\xff" * 244 * KIB)

    def test_verify_with_trims(self):
        outcome = self.passes(self.on(f"rw=randwrite {CHECKED} trim_percentage=50 trim_backlog=2"))
        self.assertGreater(outcome.jobs[0]["trim"]["total_ios"], 0)

    def test_a_rate(self):
        job = self.job(self.on("rw=write size=80k iodepth=4 rate_iops=100"))
        self.assertEqual(job["write"]["total_ios"], 20)
        self.assertGreaterEqual(job["write"]["runtime"], 190)

    def test_a_sweep(self):
        report = self.report("--sweep=iodepth=1,16 " + flags(self.on("rw=randwrite size=256k")))
        self.assertEqual([job["write"]["io_bytes"] for job in report["jobs"]], [SIZE] * 2)
        self.assertEqual([job["iodepth_level"]["16"] > 50 for job in report["jobs"]], [False, True])

    def test_compare(self):
        run = self.attempt("compare --a rate_iops=2000 --b rate_iops=20 --pairs=1 "
                           "--trust-single-runs '--fail-if=write.iops<-10%' "
                           + flags(self.on("rw=write size=40k")))
        self.assertEqual((run.status, run.stderr), (2, ""))

    def test_readonly(self):
        self.job(self.on("rw=write size=256k"))
        before = self.contents()
        self.refuse("--readonly " + flags(self.on("rw=write size=256k")), "readonly")
        (job,) = self.report("--readonly " + flags(self.on("rw=read size=256k")))["jobs"]
        self.assertEqual((job["read"]["io_bytes"], self.contents()), (SIZE, before))

    def test_the_librarys_threads_count_as_cpu(self):
        """Each I/O wakes several of them, while the job's own thread sleeps once."""
        job = self.job(self.on("rw=write size=1m direct=1"))
        self.assertGreater(job["ctx"], 1.2 * MIB / (4 * KIB))

    def test_an_interrupt(self):
        run = self.start_endless()
        run.send(signal.SIGINT)
        self.assertEqual(run.finish().json["jobs"][0]["error"], 0)
        self.job(self.on("rw=write size=4k"))

    def test_blocks_from_fio(self):
        self.assertEqual(self.run_fio(f"rw=write {CHECKED} do_verify=0"), 0)
        self.assertEqual(self.passes(self.on(f"rw=read {CHECKED}")).verified, SIZE)

    def test_blocks_for_fio(self):
        options = "size=256k verify=pattern verify_pattern=%o"
        self.passes(self.on(f"rw=write {options}"))
        self.assertEqual(self.run_fio(f"rw=read {options}"), 0)
        self.overwrite(5000, b"x")
        self.assertNotEqual(self.run_fio(f"rw=read {options}"), 0)


class Failures:
    """Starting a cluster is dear, so one test takes it through them all."""

    is_private = True

    def assertTimesOut(self, run):
        self.assertEqual((run.finish().status, run.json["jobs"][0]["error"]), (1, errno.ETIMEDOUT))
        self.assertRegex(run.stderr, r"write of 4096 bytes at offset \d+ has not completed")
        self.assertGreater(run.json["jobs"][0]["write"]["total_ios"], 0)
        self.wait_until(lambda: not run.family(), "the job's process to end")

    def test_daemons_that_hang_and_die(self):
        run = self.start_endless("io_timeout=3s")
        self.cluster.osd.freeze()
        self.assertTimesOut(run)
        reader = flags(self.on("size=4k io_timeout=500ms"))
        self.refuse(reader, "has not answered", "io_timeout")
        self.cluster.osd.thaw()

        self.target = self.make_target()
        run = self.start_endless("io_timeout=3s")
        self.cluster.mon.freeze()
        self.refuse(reader, "has not answered", "io_timeout")
        self.cluster.mon.kill()
        self.refuse(reader, "has not answered", "io_timeout")
        self.assertTrue(run.workers(), "a job that has begun needs no monitor")
        self.cluster.osd.kill()
        self.assertTimesOut(run)
