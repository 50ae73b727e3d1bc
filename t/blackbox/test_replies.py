"""The report of a server's replies, against nginx."""

import collections
import json

from .harness import cases, flags
from .harness.hosts import ALL, TWO
from .harness.pages import Page
from .harness.servers import ServerCase, ServerSshCase

SERVER = "ioengine=http http_host=127.0.0.1:8080 size=32k"
HTTP = f"{SERVER} filename=/b/o"


def statuses(report):
    return [entry["status"] for entry in report["brio"]["http"]]


def throttled(report):
    return [found["evidence"] for found in report["brio"]["findings"] if found["id"] == "throttled"]


class Replies(ServerCase):
    def test_counts_and_times(self):
        self.nginx()
        report = self.report(flags(f"{HTTP} rw=write percentile_list=50:100"))
        (entry,) = report["brio"]["http"]
        first_byte = entry["first_byte_ns"]
        self.assertEqual((entry["job"], entry["status"], entry["retries"], first_byte["N"]),
                         ("a", {"201": 8}, 0, 8))
        self.assertBetween(first_byte["max"], 1, report["jobs"][0]["write"]["lat_ns"]["max"])
        self.assertEqual(list(first_byte["percentile"]), ["50.000000", "100.000000"])
        self.assertEqual(throttled(report), [])

    def test_a_local_job_has_none(self):
        self.assertNotIn("http", self.report(flags("ioengine=null size=4k"))["brio"])

    def test_layout_does_not_count(self):
        server = self.nginx()
        self.assertEqual(statuses(self.report(flags(HTTP))), [{"200": 8}])
        self.assertEqual(sum(method == "PUT" for method, *_ in server.requests()), 8)

    @cases({"read": {"200": 16}, "delete": {"204": 16}})
    def test_a_trees_layout_does_not_count_between_passes(self, op, expected):
        ceph = self.ceph(rgw=True)
        report = self.report(flags(
            f"ioengine=http http_mode=s3 http_host={ceph.s3_host} http_s3_keyid={ceph.key_id}"
            f" http_s3_key={ceph.key} directory=/{ceph.bucket()} file_ops={op} nrfiles=8"
            " filesize=1k loops=2"))
        self.assertEqual(statuses(report), [expected])
        self.assertEqual(report["brio"]["environment"]["storage"][0]["remote"],
                         f"{ceph.s3_host} (http)")

    def test_a_ramp_is_forgotten(self):
        server = self.nginx()
        report = self.report(flags(f"{HTTP} ramp_time=200ms runtime=200ms time_based rate_iops=50"))
        (entry,) = report["brio"]["http"]
        reads = report["jobs"][0]["read"]["total_ios"]
        self.assertEqual((entry["status"], entry["first_byte_ns"]["N"]), ({"200": reads}, reads))
        self.assertGreater(sum(method == "GET" for method, *_ in server.requests()), reads)

    def test_a_read_back_after_the_runtime_does_not_count(self):
        server = self.nginx()
        report = self.report(flags(f"{HTTP} size=1g rw=write verify=crc32c runtime=200ms"
                                   " rate_iops=100"))
        self.assertEqual(statuses(report), [{"201": report["jobs"][0]["write"]["total_ios"]}])
        self.assertIn("GET", {method for method, *_ in server.requests()})

    def test_a_group_sums_its_jobs(self):
        self.nginx()
        report = self.report(flags(f"{HTTP} group_reporting rw=write name=b {SERVER}"
                                   " group_reporting filename=/b/p numjobs=2"))
        (entry,) = report["brio"]["http"]
        self.assertEqual(list(entry["status"].items()), [("200", 16), ("201", 8)])
        self.assertEqual(entry["first_byte_ns"]["N"], 24)

    @cases([503, 429])
    def test_throttling(self, status):
        server = self.nginx(f"limit_req_status {status}; limit_req zone=puts;",
                            http="map $request_method $put { PUT 1; }"
                                 " limit_req_zone $put zone=puts:64k rate=10r/s;")
        report = self.report(flags(f"{HTTP} rw=write size=16k iodepth=4"))
        served = collections.Counter(str(code) for method, _, code, _ in server.requests()
                                     if method == "PUT")
        (entry,) = report["brio"]["http"]
        retries = served[str(status)]
        self.assertEqual((entry["status"], entry["retries"], entry["first_byte_ns"]["N"]),
                         (served, retries, 4))
        self.assertEqual(throttled(report), [{"retries": retries, "requests": retries + 4}])

    def test_the_normal_report(self):
        self.nginx()
        self.assertRegex(
            self.succeed(flags(HTTP)).stdout,
            r"HTTP replies:\n *job +status +retries +mean first byte.*\n *a +200=8 +0 +\d")

    def test_a_saved_result_gives_the_same_page(self):
        self.nginx()
        self.succeed(f"--output-format=json --output=a.json --html=live.html {flags(HTTP)}")
        text = self.succeed("report a.json").stdout
        self.assertIn("Storage: 127.0.0.1:8080 (http)", text)
        self.assertIn("200=8", text)
        self.succeed("report a.json --html=saved.html")
        live, saved = (Page(self.read(name).decode()).texts("section[h2='HTTP replies']//td")
                       for name in ("live.html", "saved.html"))
        self.assertIn("200=8", live)
        self.assertEqual(saved, live)

    def test_each_point_of_a_sweep_has_its_own(self):
        self.nginx()
        report = self.report("--sweep=bs=4k,8k " + flags(HTTP))
        self.assertEqual(statuses(report), [{"200": 8}, {"200": 4}])

    def test_a_damaged_result_is_refused(self):
        self.nginx()
        report = self.report(flags(HTTP))
        report["brio"]["http"][0]["entry"] = 1
        self.write("a.json", json.dumps(report))
        self.refuse("report a.json", "does not exist")


class Hosts(ServerSshCase):
    def test_all_clients_sums_the_hosts(self):
        self.nginx()
        report = self.report(f"{TWO} " + flags(f"{SERVER} filename=/b/$rank rw=write"))
        self.assertEqual([(entry["job"], entry["status"], entry["first_byte_ns"]["N"])
                          for entry in report["brio"]["http"]],
                         [("a", {"201": 8}, 8), ("a", {"201": 8}, 8), (ALL, {"201": 16}, 16)])
