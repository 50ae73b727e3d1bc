"""Jobs as threads, with everything that reads their state as they run. Made for ThreadSanitizer."""

from signal import SIGINT, SIGUSR1

from .harness import Case, brio_only, cases, flags

BUSY = "thread numjobs=2 size=1m time_based runtime=700ms rw=randrw"
WATCHED = "--status-interval=100ms --eta=always --eta-interval=250ms --intervals=i --bandwidth-log"
FEATURES = [
    "group_reporting ioengine=libaio iodepth=4 fsync=8",
    "ioengine=io_uring iodepth=4 ramp_time=200ms unlink=1 nrfiles=3",
    "verify=crc32c verify_backlog=16 verify_async=2 fsync=4",
    "io_submit_mode=offload iodepth=4 rate_iops=2000",
    "write_lat_log=x write_bw_log=x rate_iops=5000",
    "write_lat_log=x write_iops_log=x write_hist_log=x log_avg_msec=50 log_hist_msec=50"
    " log_max_value=1",
    "flow=1 filename=shared lockfile=readwrite",
    "steadystate=iops:0.001% steadystate_duration=200ms steadystate_check_interval=100ms",
    "ioengine=libaio iodepth=8 latency_target=10s latency_window=100ms",
    "ioengine=mmap exitall name=b thread wait_for=a size=4k name=c thread stonewall size=4k",
    "ioengine=posixaio iodepth=2 write_iolog=t numjobs=1",
]


@brio_only
class Threads(Case):
    @cases(FEATURES)
    def test_watched(self, feature):
        run = self.succeed(f"{WATCHED} --idle-prof=system " + flags(f"{BUSY} {feature}"))
        self.assertRegex(run.stdout, r"Run status group")

    def test_errors_in_mid_run(self):
        self.faultfs("read,errno=5")
        run = self.attempt(f"{WATCHED} " + flags(f"{BUSY} directory=mnt continue_on_error=all")
                           + " --name=b --thread --directory=mnt --size=4k --startdelay=200ms")
        self.assertEqual(run.status, 1)

    def test_signals(self):
        run = self.start("--eta=always " + flags(f"{BUSY} runtime=1h verify=md5 verify_backlog=4"))
        run.read_until("Jobs: 2")
        run.send(SIGUSR1, SIGINT)
        self.assertEqual((run.finish().status, run.stderr), (128, ""))
