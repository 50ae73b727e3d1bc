"""brio-mpi under mpirun."""

import errno
import json
import os
import re
import socket
from pathlib import Path
from signal import SIGINT, SIGKILL

from .harness import KIB, flags
from .harness.hosts import ENDLESS, JSON, NULL, MpiCase, column
from .merging import UNEQUAL, Merging

SPLIT = """
[global]
filename=shared
size=64k
verify=crc32c
[write]
rw=write
offset=$rank*64k
do_verify=0
[check]
stonewall
offset=$nextrank*64k
"""


def names(ranks):
    return [f"{socket.gethostname()}-{rank}" for rank in range(ranks)]


class Results(Merging, MpiCase):
    def test_known_totals(self):
        report = self.on_ranks(3, "--output-format=json+ " + flags(UNEQUAL))
        self.assert_merged(report, names(3))
        self.assertEqual(self.at_home(), [f"{name}.a.0.0" for name in names(3)])

    def test_skew(self):
        self.assert_starts_together(lambda: self.on_ranks(3, f"{JSON} " + flags(NULL)))

    def test_each_verifies_the_next(self):
        """mpirun gives standard input, and so the job, to rank 0 alone."""
        report = self.on_ranks(3, f"{JSON} -", stdin=SPLIT)
        self.assertEqual(sum(verify["verified_bytes"] for verify in report["brio"]["verify"]),
                         3 * 64 * KIB)

    def test_a_long_log(self):
        self.on_ranks(2, f"{JSON} " + flags(f"{NULL} number_ios=50000 write_lat_log=x"))
        for name in names(2):
            self.assertEqual(self.read(f"x_clat.1.log.{name}").count(b"\n"), 50000)


class Failures(MpiCase):
    def test_one_rank_refuses_the_job(self):
        (self.folder / "0").mkdir()
        run = self.mpirun(2, flags("rw=write size=4k directory=$rank")).finish()
        self.assertEqual((run.status, self.sizes()), (1, {}))
        self.assertIn(f"host {names(2)[1]}", run.stderr)

    def test_client_is_refused(self):
        run = self.mpirun(2, "--client=node1 --ssh-command=false " + flags(NULL)).finish()
        self.assertEqual(run.status, 1)
        self.assertEqual(len(re.findall("brio: .*--(client|ssh-command)", run.stderr)), 1)

    def start_endless(self):
        """Returns the run, and the ids of rank 1 and of its agent."""
        run = self.mpirun(2, f"{JSON} --output=result --trigger-file=stop "
                          + flags(f"{ENDLESS} unlink=1"))
        self.wait_for_io()
        parents = {pid: int(Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()[1])
                   for pid in self.processes()
                   if b"OMPI_COMM_WORLD_RANK=1\0" in Path(f"/proc/{pid}/environ").read_bytes()}
        children = {parent: pid for pid, parent in parents.items()}
        return run, children[run.pid], children[children[run.pid]]

    def test_killed_rank(self):
        run, rank, _ = self.start_endless()
        os.kill(rank, SIGKILL)
        self.assertNotEqual(run.finish().status, 0)
        self.wait_for_the_end()

    def test_killed_agent(self):
        run, _, agent = self.start_endless()
        os.kill(agent, SIGKILL)
        self.wait_until(lambda: f"{names(2)[1]} is lost" in run.stderr, "the loss to be noticed")
        self.write("stop", "")
        self.assertBetween(run.finish().status, 1, 123)
        report = json.loads(self.read("result"))
        self.assertEqual(column(report, "error")[:2], [0, errno.EHOSTDOWN])
        self.assertGreater(column(report, "write", "total_ios")[0], 0)
        self.wait_for_the_end()

    def test_ctrl_c_stops_every_rank(self):
        run, _, _ = self.start_endless()
        run.send(SIGINT)
        self.assertNotEqual(run.finish().status, 0)
        self.wait_for_the_end()
