"""Each host's logs arrive whole on the controller, under its name."""

import json

from .harness import KIB, cases, flags
from .harness.hosts import NODES, NULL, PACED, TWO, SshCase, by_host

# Rank R does 30,000 * (R + 1) I/Os, whose log takes several messages.
LONG = "ioengine=null size=$rank*120000k+120000k write_lat_log=x log_offset=1 disable_slat=1"


class Logs(SshCase):
    def assert_whole(self, text, rank):
        self.assertEqual([int(line.split(",")[4]) for line in text.splitlines()],
                         list(range(0, (rank + 1) * 120000 * KIB, 4 * KIB)))

    def test_of_each_io(self):
        self.on_two(LONG)
        for rank, host in enumerate(NODES):
            self.assert_whole(self.read(f"x_clat.1.log.{host}").decode(), rank)
        self.assertEqual(self.at_home(), [])
        self.assertEqual(list(self.ssh.own.glob("brio-log*")), [])

    def test_compressed(self):
        self.on_two(f"{LONG} log_compression=64k log_store_compressed=1")
        for rank, host in enumerate(NODES):
            self.assert_whole(self.succeed(f"--inflate-log=x_clat.1.log.fz.{host}").stdout, rank)

    def test_shared_by_jobs(self):
        self.on_two(f"{NULL} numjobs=3 write_lat_log=x per_job_logs=0")
        for host in NODES:
            self.assertEqual(self.read(f"x_clat.log.{host}").count(b"\n"), 300)

    def test_a_second_run_replaces_them(self):
        self.write("logs/x_clat.1.log.node1", "old\n")
        self.on_two(f"{NULL} write_lat_log=logs/x")
        self.assertEqual(self.read("logs/x_clat.1.log.node1").count(b"\n"), 100)

    @cases({"$rank": ("0", "1"), "$clientuid": ("node1", "node2")})
    def test_a_folder_for_each_host(self, keyword, *folders):
        for folder in folders:
            (self.folder / folder).mkdir()
        self.on_two(f"{NULL} write_bw_log={keyword}/x")
        self.assertCountEqual(self.sizes(), [f"{folder}/x_bw.1.log.{host}"
                                             for folder, host in zip(folders, NODES)])

    def test_of_the_whole_run(self):
        report = self.on_two(f"{PACED} runtime=1100ms", "--intervals=seconds --bandwidth-log")
        for host, job in by_host(report).items():
            rows = map(json.loads, self.read(f"seconds.{host}").splitlines())
            self.assertEqual(sum(row["read"]["ios"] for row in rows if "read" in row),
                             job["read"]["total_ios"])
            self.assertTrue(self.read(f"agg-read_bw.log.{host}"))
        self.assertEqual(self.at_home(), [])

    def test_missing_folder(self):
        self.refuse(f"{TWO} " + flags("rw=write size=4k write_lat_log=none/x"), "none/x_",
                    "No such file")

    def test_no_room_on_a_host(self):
        self.ssh.at_login("node2", "export TMPDIR=/nonexistent")
        self.refuse(f"{TWO} " + flags("rw=write size=4k write_lat_log=x"), "node2", "TMPDIR")

    def test_a_refusal_keeps_the_old_ones(self):
        self.write("x_clat.1.log.node1", "old\n")
        (self.folder / "x_clat.1.log.node2").mkdir()
        run = self.attempt(f"{TWO} " + flags(f"{NULL} write_lat_log=x"))
        self.assertEqual(run.status, 1)
        self.assertIn("x_clat.1.log.node2", run.stderr)
        self.assertEqual(self.read("x_clat.1.log.node1"), b"old\n")
