"""The bases of the tests of runs on many hosts: over ssh, and under MPI."""

import contextlib
import os
import shlex
import signal
from pathlib import Path

from . import settings
from .case import Case, flags
from .prerequisites import require
from .process import Process
from .sshd import OpenSSH

NODES = ["node1", "node2"]
TWO = "--client=node1 --client=node2"
JSON = "--output-format=json"
ALL = "All clients"
NULL = "ioengine=null size=1g number_ios=100"
PACED = "ioengine=null size=1g time_based rate_iops=100"
# wait_for_io() can tell that this job has begun.
ENDLESS = "rw=write size=64k time_based runtime=1h rate_iops=50"


def by_host(report):
    """The entry of each host, where each ran one job."""
    return {job["hostname"]: job for job in report["client_stats"] if job["jobname"] != ALL}


def column(report, *keys):
    """One figure of every entry, All clients too."""
    values = report["client_stats"]
    for key in keys:
        values = [value[key] for value in values]
    return values


def mpi_environment(folder):
    """Open MPI stays on loopback and shared memory, and keeps its files in the folder."""
    parameters = {"pml": "ob1", "btl": "self,vader", "plm": "isolated", "oob_tcp_if_include": "lo",
                  "btl_vader_backing_directory": str(folder), "rmaps_base_oversubscribe": "1",
                  "btl_vader_single_copy_mechanism": "none", "mpi_yield_when_idle": "1"}
    as_root = {"OMPI_ALLOW_RUN_AS_ROOT": "1", "OMPI_ALLOW_RUN_AS_ROOT_CONFIRM": "1"}
    return {**{f"OMPI_MCA_{name}": value for name, value in parameters.items()},
            **(as_root if os.geteuid() == 0 else {}), "TMPDIR": str(folder),
            "HWLOC_COMPONENTS": "-gl,-opencl",
            "ASAN_OPTIONS": "detect_leaks=0"}  # Open MPI leaks


class HostsCase(Case):
    """The hosts work in self.home."""

    def setUp(self):
        require("brio", "Jansson")
        super().setUp()
        self.home = self.folder
        self.addCleanup(self._end_processes)

    def processes(self):
        """Those that work in the test's folders."""
        pids = []
        for entry in Path("/proc").glob("[0-9]*"):
            with contextlib.suppress(OSError):
                if (entry / "cwd").readlink() in (self.folder, self.home):
                    pids.append(int(entry.name))
        return pids

    def _end_processes(self):
        def none_is_left():
            pids = self.processes()
            for pid in pids:
                with contextlib.suppress(ProcessLookupError):
                    os.kill(pid, signal.SIGKILL)
            return not pids
        self.wait_until(none_is_left, "the test's processes to end")

    def wait_for_the_end(self):
        self.wait_until(lambda: not self.processes(), "every host to stop by itself")

    def at_home(self):
        return sorted(path.name for path in self.home.iterdir())

    def wait_for_io(self, hosts=2):
        self.wait_until(lambda: sum(any(path.read_bytes()) for path in self.home.glob("*.a.0.0"))
                        == hosts, "each host's first write")


class SshCase(HostsCase):
    """Any name is a host. They share one home, which is not the controller's folder."""

    def setUp(self):
        require("brio", "sshd")
        super().setUp()
        self.home = self.folder / "home"
        self.home.mkdir()
        self.ssh = OpenSSH(self._root / "ssh", self.home)

    def start(self, line, **how):
        if "--client" in line and "--ssh-command" not in line:
            line += f" '--ssh-command={self.ssh.command}'"
        return super().start(line, **how)

    def on_two(self, options, line=""):
        return self.report(f"{line} {TWO} {flags(options)}")

    def start_endless(self, line="", options="", **how):
        run = self.start(f"{JSON} {line} {TWO} " + flags(f"{ENDLESS} {options}"), **how)
        self.wait_for_io()
        return run


class MpiCase(HostsCase):
    def setUp(self):
        require("brio", "MPI")
        super().setUp()

    def mpirun(self, ranks, line, **streams):
        process = Process(["mpirun", "-np", ranks, "--bind-to", "none", f"{settings.binary}-mpi",
                           *shlex.split(line)], self.folder,
                          {**os.environ, "LC_ALL": "C", **mpi_environment(self._root)}, **streams)
        self.addCleanup(lambda: self.transcript.insert(0, process.close()))
        return process

    def on_ranks(self, ranks, line, **streams):
        run = self.mpirun(ranks, line, **streams).finish()
        self.assertEqual((run.status, run.stderr), (0, ""))
        return run.json
