"""The merged result of a run over ssh, in each of its forms."""

import json
import re
from signal import SIGINT, SIGUSR1

from .harness import cases, flags
from .harness.hosts import ALL, JSON, NODES, NULL, PACED, TWO, SshCase, by_host, column
from .merging import UNEQUAL, Merging


class Totals(Merging, SshCase):
    @cases(["", "thread"])
    def test_known_totals(self, options):
        run = self.succeed(f"--output-format=json+ {TWO} --client=node3 "
                           + flags(f"{UNEQUAL} {options}"))
        self.assert_merged(run.json, [*NODES, "node3"])

    def test_more_hosts_than_log_in_at_once(self):
        hosts = [f"node{number}" for number in range(10)]
        self.write("hosts", "\n".join(hosts))
        report = self.report("--client=hosts " + flags(NULL))
        self.assertEqual(list(by_host(report)), hosts)
        self.assertEqual(column(report, "read", "total_ios"), [100] * 10 + [1000])

    def test_entries_go_by_group_and_then_by_rank(self):
        report = self.on_two(f"{NULL} numjobs=2 name=b stonewall group_reporting {NULL} numjobs=3")
        self.assertEqual([(job["jobname"], job["hostname"], job["read"]["total_ios"])
                          for job in report["client_stats"][:-1]],
                         [("a", "node1", 100)] * 2 + [("a", "node2", 100)] * 2
                         + [("b", "node1", 300), ("b", "node2", 300)])
        self.assertEqual(column(report, "read", "total_ios")[-1], 1000)

    def test_unified_rw_reporting(self):
        report = self.on_two(f"{NULL} rw=rw unified_rw_reporting=mixed")
        self.assertEqual(column(report, "mixed", "total_ios"), [100, 100, 200])
        self.assertNotIn("read", report["client_stats"][-1])

    def test_steady_state(self):
        report = self.on_two(f"{PACED} runtime=1h ss=iops:90% ss_dur=400ms ss_interval=200ms")
        self.assertEqual([job["steadystate"]["attained"] for job in by_host(report).values()],
                         [1, 1])


class Forms(SshCase):
    def test_normal(self):
        text = self.succeed(f"{TWO} " + flags(NULL)).stdout
        self.assertEqual(re.findall(r"issued rwts: total=(\d+)", text), ["100", "100", "200"])
        self.assertRegex(text, r"(?s)node1.*node2.*All clients.*READ:.*io=800KiB.*skew")

    def test_terse(self):
        lines = self.succeed(f"--minimal {TWO} " + flags(NULL)).stdout.splitlines()
        self.assertEqual([(line.split(";")[2], line.split(";")[5]) for line in lines],
                         [("a", "400"), ("a", "400"), (ALL, "800")])

    def test_html_shows_each_host(self):
        self.on_two(NULL, "--html=page.html")
        for host in NODES:
            self.assertIn(host, self.read("page.html").decode())
        self.assertEqual(self.at_home(), [])

    @cases({"read.iops>150": 2, "read.iops>100k": 0})
    def test_fail_if_judges_the_sum(self, rule, status):
        """No host passes 100 IOPS by much. Four of them pass 150 unless all but starved."""
        run = self.attempt(f"'--fail-if={rule}' " + "--client=node1 " * 4
                           + flags(f"{PACED} runtime=300ms"))
        self.assertEqual((run.status, run.stderr), (status, ""))


class WhileRunning(SshCase):
    def test_progress_covers_all_hosts(self):
        run = self.start(f"--eta=always --eta-interval=100ms {TWO} " + flags(f"{PACED} runtime=1h"))
        run.read_until(r"Jobs: 2 .*\[R\(2\)\].*IOPS")
        run.send(SIGINT)
        self.assertEqual(run.finish().status, 128)

    @cases({"--status-interval=200ms": [], "": [SIGUSR1]})
    def test_report_so_far(self, line, signals):
        run = self.start_endless(line)
        run.send(*signals)
        run.read_until(r"(?m)^}$")
        run.send(SIGINT)
        self.assertEqual(run.finish().status, 128)
        first, *_, last = map(json.loads, re.findall(r"(?ms)^{$.*?^}$", run.stdout))
        self.assertEqual(list(by_host(first)), NODES)
        *parts, whole = column(first, "write", "total_ios")
        self.assertEqual(whole, sum(parts))
        self.assertLessEqual(whole, column(last, "write", "total_ios")[-1])


class Stragglers(SshCase):
    def stragglers(self, options):
        report = self.on_two(f"{PACED} runtime=1 {options}", "--client=node0")
        return [finding["evidence"]["host"] for finding in report["brio"]["findings"]
                if finding["id"] == "straggler"]

    def test_is_named(self):
        self.assertEqual(self.stragglers("rate_iops=$nextrank*100+5"), ["node2"])

    def test_none_among_equals(self):
        self.assertTrue(any(not self.stragglers("rate_iops=20") for _ in range(3)))


class SkippedChecks(SshCase):
    def test_hosts_share_one_entry(self):
        report = self.on_two("size=64k filename=data:/dev/zero")
        self.assertEqual([each["job"] for each in report["brio"]["skipped_checks"]
                          if each["id"] == "page-cache"], ["a"])


class Studies(SshCase):
    def test_sweep(self):
        report = self.on_two("rw=read size=64k", "--sweep=bs=4k,16k")
        self.assertEqual([(job["hostname"], job["read"]["total_ios"])
                          for job in report["client_stats"]],
                         [("node1", 16), ("node2", 16), ("node1", 4), ("node2", 4)])

    def test_sweep_unlinks_at_its_end(self):
        self.on_two("rw=read size=64k unlink=1 'exec_postrun=ls $BRIO_HOST.a.0.0 >>../seen'",
                    "--sweep=bs=4k,16k")
        self.assertEqual(sorted(self.read("seen").decode().split()),
                         ["node1.a.0.0"] * 2 + ["node2.a.0.0"] * 2)
        self.assertEqual(list(self.home.glob("*.a.0.0")), [])

    def changes(self, run):
        (change,) = (change["change_percent"] for change
                     in run.json["brio"]["comparison"]["changes"] if change["metric"] == "iops")
        return change

    def test_saved_repeats_are_compared_as_sums(self):
        for name, hosts in ("old", f"{TWO} --client=node3 --client=node4"), ("new", "--client=n"):
            self.succeed(f"--repeat=3 {JSON} --output={name}.json {hosts} "
                         + flags(f"{PACED} runtime=300ms"))
        run = self.attempt(f"compare {JSON} --trust-environments old.json new.json")
        self.assertIn(run.status, (2, 3))
        self.assertBetween(self.changes(run), -95, -40)

    def test_live_compare(self):
        run = self.attempt(f"compare {JSON} --pairs=2 --b rate_iops=10 {TWO} "
                           + flags(f"{PACED} rate_iops=200 runtime=300ms"))
        self.assertIn(run.status, (2, 3))
        self.assertBetween(self.changes(run), -99, -60)

    def test_quick(self):
        run = self.succeed(f"quick {JSON} --runtime=50ms --size=1m --direct=0 {TWO}"
                           " --section=commit-4k")
        self.assertEqual(list(by_host(run.json)), NODES)
        self.assertTrue(all(column(run.json, "write", "total_ios")))
        self.assertEqual(self.sizes(), {})

    def test_dry_run_shows_each_host(self):
        run = self.succeed(f"--dry-run {TWO} " + flags("rw=write size=4k write_bw_log=x"))
        for host in NODES:
            self.assertRegex(run.stdout, f"<{host}> .*{host}.a.0.0")
        self.assertEqual(self.sizes(), {})

    def test_parse_only(self):
        self.succeed(f"--parse-only {TWO} " + flags("rw=write size=4k"))
        self.assertEqual(self.sizes(), {})
        self.refuse(f"--parse-only {TWO} " + flags("rw=write size=4k bs=$nextrank*4k"), "node2")
