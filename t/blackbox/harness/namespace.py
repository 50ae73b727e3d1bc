"""A network namespace with only loopback, and the programs that run in it. It needs root."""

import os
import shutil
import subprocess
import threading
from pathlib import Path

from . import settings

# `./configure --install-test-deps` unpacks the servers' packages here, and does not install them.
UNPACKED = Path(__file__).resolve().parents[3] / "build/servers"
PATH = f"{os.environ['PATH']}:/usr/sbin"

# Servers and their tools see the unpacked files laid over /usr, and no block device.
SETUP = """
ip link set lo up
if [ -d "$1/usr" ]; then (cd "$1" && mount -t overlay -o ro,lowerdir=usr:/usr overlay /usr); fi
mount -t tmpfs tmpfs memory
mkdir -p memory/dev/shm
cd memory/dev
for name in null zero random urandom; do touch $name; mount --bind /dev/$name $name; done
mount --rbind /dev/shm shm
ln -s /proc/self/fd fd; ln -s fd/0 stdin; ln -s fd/1 stdout; ln -s fd/2 stderr
mount --no-canonicalize --rbind . /dev
cd /
echo ready
exec cat
"""


def has_programs(*names):
    return all(shutil.which(name, path=f"{UNPACKED}/usr/bin:{UNPACKED}/usr/sbin:{PATH}")
               for name in names)


def is_users_setting(variable):
    """It would lead a client to the user's own proxy, account or cluster."""
    return variable.lower().endswith("_proxy") or variable.startswith(("AWS_", "CEPH_"))


class Namespace:
    """Keeps its files in `folder`, which it makes. close() ends every server in it."""

    def __init__(self, folder):
        self.folder = Path(folder).resolve()
        self.memory = self.folder / "memory"  # a tmpfs that only servers and tools see
        self.memory.mkdir(parents=True)
        self.servers = []
        self._ports = set()
        self._lock = threading.Lock()
        self._holder = subprocess.Popen(
            ["unshare", "--net", "--mount", "sh", "-ec", SETUP, "sh", UNPACKED], cwd=self.folder,
            env={"PATH": PATH}, stdin=subprocess.PIPE, stdout=subprocess.PIPE,
            start_new_session=True)
        with self._holder.stdout as announcement:
            if announcement.readline() != b"ready\n":
                raise RuntimeError(f"the namespace's setup exited with {self._holder.wait()}")

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.close()

    def port(self, wanted):
        """The first port from this one on that has not been given out."""
        with self._lock:
            while wanted in self._ports:
                wanted += 1
            self._ports.add(wanted)
        return wanted

    def wrapper(self, keep=()):
        """Runs brio or fio here, as the same process, without the user's settings but `keep`."""
        unset = [f"--unset={name}" for name in os.environ
                 if is_users_setting(name) and name not in keep]
        return ["env", *unset, "nsenter", f"--net=/proc/{self._holder.pid}/ns/net"]

    def command(self, *words, env=None):
        """The command of a server or a tool. Its paths must be absolute."""
        variables = {"PATH": PATH, "HOME": self.folder, "LC_ALL": "C", **(env or {})}
        return ["nsenter", f"--target={self._holder.pid}", "--net", "--mount", "env", "-i",
                *(f"{name}={value}" for name, value in variables.items()), *map(str, words)]

    def run(self, *words, env=None, stdin=b"", check=True):
        """Runs a tool to its end, and returns the CompletedProcess, with bytes."""
        run = subprocess.run(self.command(*words, env=env), input=stdin, capture_output=True,
                             timeout=settings.TIMEOUT_SEC)
        if check and run.returncode:
            raise AssertionError(f"{' '.join(map(str, words))} exited with {run.returncode}:\n"
                                 + run.stderr.decode(errors="replace"))
        return run

    def close(self):
        for server in self.servers:
            server.kill()
        self._holder.stdin.close()
        self._holder.wait()
