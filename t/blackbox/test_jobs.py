"""Several jobs: clones, ordering, groups, and what ends them."""

from .harness import KIB, Case, cases, flags

ENDLESS = "ioengine=null size=1m time_based runtime=1h thinktime=1ms"


class Ordering(Case):
    def setUp(self):
        super().setUp()
        for name in "x", "y":
            self.make_data(16 * KIB, name)

    @cases(["stonewall", "wait_for_previous", "stonewall thread"])
    def test_stonewall_waits(self, option):
        ios = self.trace(f"filename=x thinktime=50ms numjobs=2 name=b filename=y {option}").ios
        self.assertEqual("".join(io.file for io in ios), "x" * 8 + "y" * 4)

    @cases(["", "new_group", "stonewall=0"])
    def test_otherwise_jobs_run_together(self, option):
        storage = self.faultfs("read,stall")
        run = self.start(flags(f"filename=mnt/x name=b filename=mnt/y {option}"))
        self.wait_until(lambda: len(storage.requests("read")) == 2, "a read from each job")
        storage.release_stalls()
        self.assertEqual(run.finish().status, 0)

    @cases({"": False, "thread": True})
    def test_jobs_are_processes_or_threads(self, option, shared):
        trace = self.trace(f"filename=x numjobs=2 {option}", "clone clone3 fork vfork")
        starts = {call.result: "CLONE_THREAD" in str(call.arguments)
                  for call in trace.calls("clone", "clone3", "fork", "vfork")}
        self.assertEqual([starts[thread] for thread in {io.thread for io in trace.ios}],
                         [shared, shared])

    @cases(["exitall", "exitall thread"])
    def test_exitall(self, options):
        jobs = self.jobs(f"filename=x thinktime=100ms {options} name=b {ENDLESS}")
        self.assertEqual([job["error"] for job in jobs], [0, 0])
        self.assertEqual(jobs[0]["read"]["total_ios"], 4)

    def test_exitall_spares_the_next_group(self):
        jobs = self.jobs(f"filename=x thinktime=100ms exitall name=b {ENDLESS} "
                         "name=c filename=y stonewall")
        self.assertEqual(jobs[2]["read"]["total_ios"], 4)

    def test_without_exitall_the_others_finish(self):
        jobs = self.jobs("filename=x name=b filename=y thinktime=50ms")
        self.assertEqual([job["read"]["total_ios"] for job in jobs], [4, 4])


class Groups(Case):
    @cases({
        "--name=a --numjobs=2": [("a", 0, 4), ("a", 0, 4)],
        "--name=a --numjobs=3 --group_reporting": [("a", 0, 12)],
        "--name=a --name=b --new_group": [("a", 0, 4), ("b", 1, 4)],
        "--name=a --name=b --stonewall --name=c": [("a", 0, 4), ("b", 1, 4), ("c", 1, 4)],
        "--group_reporting --name=a --name=b": [("a", 0, 8)],
        "--group_reporting --name=a --name=b --new_group --name=c": [("a", 0, 4), ("b", 1, 8)],
        "--group_reporting --name=a --name=b --stonewall --numjobs=2": [("a", 0, 4), ("b", 1, 8)],
    })
    def test_entries(self, line, expected):
        jobs = self.report(f"--ioengine=null --size=16k {line}")["jobs"]
        self.assertEqual([(job["jobname"], job["groupid"], job["read"]["total_ios"])
                          for job in jobs], expected)


class GroupEntry(Case):
    def test_it_has_the_first_name_and_the_last_options(self):
        job, = self.report("--ioengine=null --size=16k --group_reporting "
                           "--name=a --bs=4k --name=b --bs=8k")["jobs"]
        self.assertEqual((job["jobname"], job["job options"]["bs"]), ("a", "8k"))
