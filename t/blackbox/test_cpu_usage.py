"""A job's CPU time includes that of its helper threads, also under thread."""

from .harness import MIB, Case, brio_only, cases, flags, needs

# Enough work that the set-up, whose cost varies, is a small share.
ZEROS = "filename=/dev/zero size=64m bs=2m io_size=24g iodepth=2"
URING = f"{ZEROS} ioengine=io_uring"
TIMED = ["bash", "-c", 'TIMEFORMAT="%U %S"; { time "$@" 2>&3; } 3>&2 2>used', "-"]


def cpu_seconds(job):
    return (job["usr_cpu"] + job["sys_cpu"]) * job["job_runtime"] / 1e5


@brio_only
@needs("no sanitizer")
class Helpers(Case):
    def shares(self, options, wrapper=()):
        """Each job's share of the CPU time that the whole command took."""
        jobs = self.report("--thread " + flags(options), wrapper=[*TIMED, *wrapper])["jobs"]
        used = sum(map(float, self.read("used").split()))
        return [cpu_seconds(job) / used for job in jobs]

    @cases([f"{ZEROS} io_submit_mode=offload comm=x-1", f"{ZEROS} ioengine=posixaio",
            f"{URING} force_async=1", f"{URING} sqthread_poll=1",
            f"{URING} sqthread_poll=1 force_async=1"])
    def test_they_are_counted(self, options):
        self.assertBetween(*self.shares(options), 0.75, 1.05)

    def test_verify_async(self):
        job = "rw=write size=4m bs=256k verify=sha512"
        self.job(job)
        self.assertBetween(*self.shares(f"{job} rw=read loops=30 verify_async=2"), 0.75, 1.05)

    def test_each_job_has_its_own(self):
        busy, idle = self.shares(f"{URING} force_async=1 name=b {URING} force_async=1 io_size=8m")
        self.assertBetween(busy, 0.7, 1.05)
        self.assertLess(idle, 0.2)

    @needs("root")
    def test_in_a_pid_namespace(self):
        wrapper = ["unshare", "--pid", "--fork", "--mount-proc"]
        self.assertBetween(*self.shares(f"{URING} force_async=1", wrapper), 0.75, 1.05)

    def test_their_reads_are_the_jobs(self):
        self.make_data(4 * MIB)
        report = self.report(flags("thread io_submit_mode=offload iodepth=2 bs=64k"))
        self.assertNotIn("page-cache", [found["id"] for found in report["brio"]["findings"]])
