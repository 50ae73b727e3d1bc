"""Hosts start together, whatever their clocks say."""

from .harness import MS, needs
from .harness.hosts import NULL, PACED, SshCase, column
from .merging import Merging

DAY_SEC = 86400


class Barriers(SshCase):
    def assert_writes_come_first(self, options):
        storage = self.faultfs("write,file=node2.f,nth=1,delay_ms=500")
        self.on_two(options.format("directory=../mnt filename=f size=16k"))
        requests = storage.requests("read", "write")
        order = [request.op for request in requests]
        self.assertEqual(order, sorted(order, reverse=True))
        self.assertEqual(len({(request.op, request.file) for request in requests}), 4)

    def test_all_wait_for_a_slow_layout(self):
        self.assert_writes_come_first("{0} rw=read")

    def test_all_wait_at_a_stonewall(self):
        self.assert_writes_come_first("{0} rw=write name=b stonewall {0} rw=read")

    def test_a_host_that_logs_in_late(self):
        self.ssh.at_login("node2", "sleep 0.5; date +%s%3N >../late")
        report = self.on_two(NULL)
        self.assertGreaterEqual(min(column(report, "job_start")), int(self.read("late")))


class Skew(Merging, SshCase):
    def test_is_small(self):
        self.assert_starts_together(lambda: self.on_two(NULL, "--client=node0"))

    def test_leaves_startdelay_out(self):
        def skew_ns():
            report = self.on_two(f"{NULL} startdelay=$rank")
            first, second, _ = column(report, "job_start")
            return report["brio"]["start_skew_ns"] if second - first > 500 else 1000 * MS
        self.assertTrue(any(skew_ns() < 500 * MS for _ in range(5)))

    @needs("time namespaces")
    def test_with_clocks_that_disagree(self):
        self.ssh.wrap("node1", "unshare", "--time", "--fork", f"--monotonic={DAY_SEC}")
        self.ssh.wrap("node2", "unshare", "--time", "--fork", "--monotonic=-5")
        report = self.assert_starts_together(
            lambda: self.on_two(f"{PACED} runtime=200ms", "--client=node0"))
        *parts, whole = column(report, "read", "runtime")
        self.assertBetween(whole, max(parts) - 1, max(parts) + 2000)
