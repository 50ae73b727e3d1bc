"""What a test may need of the machine or the binary. One that lacks it is reported as skipped."""

import ctypes
import functools
import os
import shutil
import subprocess
import tempfile
import unittest
from pathlib import Path

from . import settings
from .namespace import has_programs
from .sshd import SSHD, OpenSSH

IO_URING_SETUP = 425  # the same on every architecture but Alpha and MIPS
PLAN_A_JOB = "--dry-run", "--name=a", "--size=4k", "--rw=write"
MODULES = "nbd", "rbd", "rados", "http"
SAMPLE_RESULT = Path(__file__).parents[2] / "samples/result-1/brio.json"


def succeeds(*command):
    return (shutil.which(command[0]) is not None
            and subprocess.run(command, capture_output=True).returncode == 0)


def is_brio():
    return b"brio" in subprocess.run([settings.binary, "--version"], capture_output=True).stdout


def is_built_with(package, *arguments):
    """A binary that lacks a library names its package when asked for the feature."""
    run = subprocess.run([settings.binary, *arguments], capture_output=True, text=True,
                         cwd=settings.scratch)
    return package not in run.stderr


def has_engine(name):
    return succeeds(settings.binary, f"--enghelp={name}")


def has_fuse():
    return (settings.rigs is not None and (settings.rigs / "faultfs").exists()
            and os.access("/dev/fuse", os.R_OK | os.W_OK)
            and (is_met("root") or shutil.which("fusermount3") is not None))


def has_io_uring():
    ring = ctypes.CDLL(None).syscall(IO_URING_SETUP, 1, ctypes.create_string_buffer(120))
    if ring >= 0:
        os.close(ring)
    return ring >= 0


def has_direct_io():
    """tmpfs accepts O_DIRECT and does nothing with it, so it does not count."""
    kind = subprocess.check_output(["stat", "--file-system", "--format=%T", settings.scratch])
    with tempfile.NamedTemporaryFile(dir=settings.scratch) as file:
        try:
            os.close(os.open(file.name, os.O_RDONLY | os.O_DIRECT))
        except OSError:
            return False
    return kind.strip() not in (b"tmpfs", b"ramfs")


def cgroup_mount(version):
    """Where v1's blkio hierarchy or v2's only one is mounted, if it may be changed."""
    kind = ["--types=cgroup", "--options=blkio"] if version == 1 else ["--types=cgroup2"]
    points = subprocess.run(["findmnt", "--list", "--noheadings", "--output=TARGET", *kind],
                            capture_output=True, text=True).stdout.splitlines()
    return points[0] if points and os.access(points[0], os.W_OK) else None


def can_log_in():
    """sshd refuses an account that is locked or has no shell, such as nobody."""
    if not (os.access(SSHD, os.X_OK) and shutil.which("ssh")):
        return False
    with tempfile.TemporaryDirectory(prefix="brio-test-", dir=settings.scratch) as folder:
        return succeeds(*OpenSSH(Path(folder), folder).command.split(), "-n", "node1", "true")


def has_open_mpi():
    return (os.path.exists(f"{settings.binary}-mpi") and shutil.which("mpirun") is not None
            and b"Open MPI" in subprocess.run(["mpirun", "--version"], capture_output=True).stdout)


PROBES = {
    "brio": is_brio,
    "fio": lambda: settings.fio is not None,
    "a fio with protection information": lambda: is_met("fio") and b"pi_act" in subprocess.run(
        [settings.fio, "--enghelp=io_uring_cmd"], capture_output=True).stdout,
    "root": lambda: os.geteuid() == 0 and succeeds("unshare", "--mount", "true"),
    "loop devices": lambda: is_met("root") and succeeds("losetup", "--find"),
    "rigs": lambda: settings.rigs is not None,
    "FUSE": has_fuse,
    "strace": lambda: succeeds("strace", "--seccomp-bpf", "-f", "-e", "trace=close", "true"),
    "chromium": lambda: succeeds("chromium", "--version"),
    "prometheus_client": lambda: succeeds("/usr/bin/python3", "-c", "import prometheus_client"),
    "io_uring": has_io_uring,
    "O_DIRECT": has_direct_io,
    "cgroup v1": lambda: is_met("root") and cgroup_mount(1) is not None,
    "cgroup v2": lambda: is_met("root") and cgroup_mount(2) is not None,
    "NUMA": lambda: os.path.exists("/proc/self/numa_maps") and succeeds(
        settings.binary, "--parse-only", "--name=a", "--size=4k", "--numa_cpu_nodes=0"),
    "Jansson": lambda: is_built_with("libjansson", "report", SAMPLE_RESULT),
    "OpenSSL": lambda: is_built_with("libssl", *PLAN_A_JOB, "--verify=md5"),
    "xxHash": lambda: is_built_with("libxxhash", *PLAN_A_JOB, "--verify=xxhash"),
    "sshd": can_log_in,
    "MPI": has_open_mpi,
    "network namespaces": lambda: is_met("root") and succeeds(
        "unshare", "--net", "ip", "link", "add", "type", "veth"),
    "time namespaces": lambda: is_met("root") and succeeds("unshare", "--time", "true"),
    "nbdkit": lambda: has_programs("nbdkit"),
    "nginx": lambda: has_programs("nginx", "openssl"),
    "Ceph": lambda: has_programs("ceph-mon", "ceph-osd", "ceph", "rados", "rbd"),
    "RGW": lambda: has_programs("radosgw", "radosgw-admin", "curl"),
    **{f"the {name} engine": functools.partial(has_engine, name) for name in MODULES},
    "plugins": lambda: is_met("brio") and all(map(shutil.which, ("cc", "pkg-config", "nm")))
    and succeeds("ldd", settings.binary),
    "two CPUs": lambda: len(os.sched_getaffinity(0)) > 1,
    "no sanitizer": lambda: os.environ.get("BRIO_SANITIZED") != "1",
}


@functools.cache
def is_met(name):
    return PROBES[name]()


def require(*names):
    for name in names:
        if not is_met(name):
            raise unittest.SkipTest(f"needs {name}")


def needs(*names):
    """Decorates a test method, or a class, with its prerequisites."""
    def decorate(test):
        if isinstance(test, type):
            test.setUp = decorate(test.setUp)
            return test

        @functools.wraps(test)
        def guarded(*arguments):
            require(*names)
            return test(*arguments)
        return guarded
    return decorate


# For behaviour that fio lacks, or in which brio differs on purpose.
brio_only = needs("brio")
