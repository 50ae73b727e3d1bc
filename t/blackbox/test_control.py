"""When a job starts, whom it stops, which errors it passes over, and the commands around it."""

import errno
import json
import signal
import time

from .harness import KIB, Case, brio_only, cases, flags

SHORT = "ioengine=null size=16k"
ENDLESS = "ioengine=null size=1m time_based runtime=1h thinktime=1ms"
FULL = "filename=/dev/full size=16k rw=write"


class Waiting(Case):
    def setUp(self):
        super().setUp()
        for name in "xyz":
            self.make_data(16 * KIB, name)

    @cases(["", "thread"])
    def test_chain(self, option):
        ios = self.trace(f"filename=x thinktime=20ms numjobs=2 {option} "
                         f"name=b filename=y thinktime=20ms numjobs=2 wait_for=a {option} "
                         f"name=c filename=z wait_for=b {option}").ios
        self.assertEqual("".join(io.file for io in ios), "x" * 8 + "y" * 8 + "z" * 4)

    def test_other_jobs_are_not_waited_for(self):
        storage = self.faultfs("read,file=z,stall")
        run = self.start(flags("filename=x name=b filename=mnt/z name=c filename=mnt/y wait_for=a"))
        self.wait_until(lambda: len(storage.requests("read")) == 5, "c to end while b is stalled")
        storage.release_stalls()
        self.assertEqual(run.finish().status, 0)

    @brio_only
    def test_time_left_includes_the_wait(self):
        run = self.start("--eta=always --eta-interval=250ms " +
                         flags(f"{ENDLESS} name=b {ENDLESS} wait_for=a"))
        run.read_until(r"\[eta .*\]")
        self.assertRegex(run.stdout, r"\[eta (01h:59m|02h:00m)")

    def test_job_before_a_stonewall(self):
        jobs = self.jobs("filename=x name=b filename=y stonewall wait_for=a")
        self.assertEqual(jobs[1]["read"]["total_ios"], 4)

    @brio_only
    def test_job_that_was_killed_has_ended(self):
        run = self.attempt("--output-format=json " + flags(
            "filename=x 'exec_prerun=kill -9 $PPID' name=b filename=y wait_for=a"))
        self.assertEqual(run.status, 1)
        self.assertEqual([job["read"]["total_ios"] for job in run.json["jobs"]], [0, 4])

    @brio_only
    def test_jobs_that_take_turns_may_verify_one_range_differently(self):
        jobs = self.jobs(f"filename=x rw=write verify=crc32c name=b {SHORT} wait_for=a "
                         "name=c filename=x rw=write verify=crc64 bs=8k wait_for=b")
        self.assertEqual([job["read"]["io_bytes"] for job in jobs], [16 * KIB] * 3)

    @brio_only
    @cases({"wait_for=b name=b": "b", "wait_for=a": "a", "name=a name=b wait_for=a": "a"})
    def test_name_must_be_one_earlier_jobs(self, options, name):
        self.refuse("--rw=write --size=4k " + flags(options), f"wait_for={name}")


class Exits(Case):
    @cases({"group": [True, True], "stonewall": [False, True], "all": [False, False]})
    def test_exit_what(self, scope, finished):
        jobs = self.jobs(f"{SHORT} thinktime=10ms exitall exit_what={scope} name=b {ENDLESS} "
                         "name=c ioengine=null size=80k thinktime=50ms new_group "
                         f"name=d {SHORT} stonewall")
        self.assertEqual([jobs[2]["read"]["total_ios"] == 20, jobs[3]["read"]["total_ios"] == 4],
                         finished)

    @cases([f"{SHORT} name=b {ENDLESS} exitall", f"{ENDLESS} exitall name=b {SHORT}"])
    def test_exitall_in_any_job_of_the_group(self, options):
        self.assertIn(4, [job["read"]["total_ios"] for job in self.jobs(options)])

    @brio_only
    def test_other_groups_do_not_get_exitall(self):
        jobs = self.jobs(f"{SHORT} exitall name=b {SHORT} stonewall name=c {SHORT} thinktime=50ms")
        self.assertEqual(jobs[2]["read"]["total_ios"], 4)

    def test_it_needs_exitall(self):
        jobs = self.jobs(f"{SHORT} exit_what=all name=b {SHORT} stonewall")
        self.assertEqual(jobs[1]["read"]["total_ios"], 4)

    def test_exitall_stops_a_job_that_waits(self):
        jobs = self.jobs(f"{SHORT} exitall name=b {SHORT} wait_for=a")
        self.assertEqual([job["read"]["total_ios"] for job in jobs], [4, 0])


class IgnoredErrors(Case):
    @cases([",ENOSPC", ",28", "EAGAIN,122:ENOSPC:5", ",-28,84"])
    def test_listed_error_is_counted(self, lists):
        job = self.job(f"{FULL} ignore_error={lists}")
        self.assertEqual((job["total_err"], job["first_error"]), (4, errno.ENOSPC))

    @cases(["ENOSPC", ",122", ",,ENOSPC"])
    def test_any_other_ends_the_job(self, lists):
        self.assertEqual(self.attempt(flags(f"{FULL} ignore_error={lists}")).status, 1)

    @cases({"EAGAIN": 1, "EIO": 0, ",EAGAIN": 0})
    def test_list_replaces_the_errors_of_its_class(self, lists, status):
        self.make_data(16 * KIB)
        self.faultfs(f"read,nth=2,errno={errno.EIO}")
        run = self.attempt(flags(f"directory=mnt continue_on_error=all ignore_error={lists}"))
        self.assertEqual(run.status, status)

    @brio_only
    @cases({",,EILSEQ": 0, ",,EIO continue_on_error=all": 1, "EILSEQ": 1})
    def test_verify(self, lists, status):
        self.make_data(16 * KIB)
        run = self.attempt("--output-format=json " + flags(f"verify=crc32c ignore_error={lists}"))
        self.assertEqual((run.status, run.json["jobs"][0]["error"]), (status, errno.EILSEQ))

    def test_error_dump(self):
        run = self.attempt(flags(f"{FULL} ignore_error=,ENOSPC error_dump=1"))
        self.assertEqual((run.status, run.stderr.count("No space left on device")), (0, 4))
        self.assertIn("12288", run.stderr)

    @brio_only
    @cases(["ENOSPACE", "0", "28x", "99999999999", "1,2,3,4"])
    def test_bad_list(self, lists):
        self.refuse(flags(f"rw=write size=4k ignore_error={lists}"), "ignore_error", lists)


class Commands(Case):
    @brio_only
    @cases(["", "thread"])
    def test_they_surround_the_io(self, option):
        before = self.make_data(16 * KIB)
        self.job(f"rw=write zero_buffers {option} 'exec_prerun=cp a.0.0 first && echo one' "
                 "'exec_postrun=cp a.0.0 last && ls -d . missing'")
        self.assertEqual((self.read("first"), self.read("last")), (before, bytes(16 * KIB)))
        self.assertEqual(self.read("a.prerun.txt"), b"one\n")
        self.assertCountEqual([b"missing" in line for line in
                               self.read("a.postrun.txt").splitlines()], [True, False])

    def test_each_copy_runs_them(self):
        self.succeed(flags(f"{SHORT} numjobs=3 'exec_prerun=echo >> count && true'"))
        self.assertEqual(self.read("count"), b"\n" * 3)

    def test_job_that_waits_comes_after_them(self):
        self.succeed(flags(f"{SHORT} 'exec_postrun=sleep 0.1 && touch done' "
                           f"name=b {SHORT} wait_for=a 'exec_prerun=ls done'"))
        self.assertEqual(self.read("b.prerun.txt"), b"done\n")

    def test_postrun_follows_a_failure(self):
        self.assertEqual(self.attempt(flags(f"{FULL} 'exec_postrun=echo ran'")).status, 1)
        self.assertEqual(self.read("a.postrun.txt"), b"ran\n")

    @brio_only
    def test_failed_prerun_fails_the_job(self):
        before = self.make_data(16 * KIB)
        run = self.attempt(flags("rw=write 'exec_prerun=exit 7'"))
        self.assertEqual((run.status, self.read()), (1, before))
        self.assertRegex(run.stderr, "exec_prerun.*a.prerun.txt.*status 7")

    @brio_only
    def test_dry_run_only_shows_them(self):
        run = self.succeed("--dry-run " + flags(f"{SHORT} 'exec_prerun=touch ran'"))
        self.assertRegex(run.stdout, "would run.*touch ran")
        self.assertEqual(self.sizes(), {})


class Clocks(Case):
    @cases({"": time.CLOCK_REALTIME, "job_start_clock_id=1": time.CLOCK_MONOTONIC})
    def test_job_start(self, option, clock):
        before = time.clock_gettime_ns(clock) // 1_000_000
        start = self.job(f"{SHORT} {option}")["job_start"]
        self.assertBetween(start, before, time.clock_gettime(clock) * 1000)

    @brio_only
    def test_clock_that_does_not_exist(self):
        self.refuse(flags("rw=write size=4k job_start_clock_id=99"), "job_start_clock_id=99")

    @brio_only
    @cases(["clock_gettime", "gettimeofday"])
    def test_clocksource(self, source):
        report = self.report(flags(f"{SHORT} clocksource={source}"))
        self.assertEqual(report["brio"]["environment"]["engines"][0]["clock"], "clock_gettime")


@brio_only
class ReportSoFar(Case):
    @cases(["", "thread"])
    def test_sigusr1(self, option):
        self.make_data(16 * KIB)
        storage = self.faultfs("read,nth=3,stall")
        run = self.start("--output-format=json " + flags(f"directory=mnt {option}"))
        self.wait_until(lambda: len(storage.requests("read")) == 3, "the third read")
        run.send(signal.SIGUSR1)
        run.read_until(r"\n}\n")
        self.assertEqual(run.json["jobs"][0]["read"]["io_bytes"], 8 * KIB)
        first = len(run.stdout)
        storage.release_stalls()
        self.assertEqual(run.finish().status, 0)
        self.assertEqual(json.loads(run.stdout[first:])["jobs"][0]["read"]["io_bytes"], 16 * KIB)
