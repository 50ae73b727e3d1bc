"""The servers behind the network rows. The tests' harness starts them, in a private namespace."""

import importlib
import os
import re
import subprocess
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from measure import MIB, RunFailed, run_once

# By name, since the harness has no types for mypy.
sys.path.append(str(Path(__file__).parents[1]))
daemons = importlib.import_module("blackbox.harness.daemons")
namespaces = importlib.import_module("blackbox.harness.namespace")
prerequisites = importlib.import_module("blackbox.harness.prerequisites")

BLOCK_BYTES = 4096
OBJECTS = 1024
VOLUME_BYTES = 128 * MIB


@dataclass(frozen=True)
class Access:
    """How every tool reaches the data."""

    wrapper: tuple[str, ...] = ()
    options: tuple[str, ...] = ()


def has_engine(program: str, engine: str) -> bool:
    return engine in subprocess.check_output([program, "--enghelp"], text=True).split()


@dataclass(frozen=True)
class Server:
    name: str  # a prerequisite of the tests
    engine: str
    start: Callable[[Any], Access]
    needs_filling: bool = False  # since blocks that were never written are faster to read

    def lacks(self, brio: str) -> str | None:
        if not has_engine(brio, self.engine):
            return f"the {self.engine} engine"
        return next((name for name in ("network namespaces", self.name)
                     if not prerequisites.is_met(name)), None)

    @contextmanager
    def running(self, brio: str, folder: Path) -> Iterator[Access]:
        with namespaces.Namespace(folder) as namespace:
            own = self.start(namespace)
            access = Access((*namespace.wrapper(), *own.wrapper),
                            (f"--ioengine={self.engine}", *own.options))
            if self.needs_filling:
                run_once(brio, ["--name=fill", "--rw=write", "--bs=1m", *access.options], folder,
                         with_memory=False, wrapper=access.wrapper)
            yield access
            # fio counts a 404 as a good read, so look for one in nginx's log.
            for server in namespace.servers:
                if failure := re.search(r'\[error\].*request: "GET .*', server.log()):
                    raise RunFailed(f"a GET failed: {failure[0]}")


def start_nginx(namespace: Any) -> Access:
    nginx = daemons.Nginx(namespace, access_log=False)
    for offset in range(0, OBJECTS * BLOCK_BYTES, BLOCK_BYTES):
        (nginx.root / f"data_{offset}_{BLOCK_BYTES}").write_bytes(os.urandom(BLOCK_BYTES))
    return Access(options=("--http_mode=webdav", f"--http_host={nginx.host}", "--filename=/data",
                           f"--size={OBJECTS * BLOCK_BYTES}"))


def start_nbdkit(namespace: Any) -> Access:
    nbdkit = daemons.Nbdkit(namespace, "memory", VOLUME_BYTES)
    return Access(options=(f"--uri={nbdkit.uri}", f"--size={VOLUME_BYTES}"))


def start_ceph(namespace: Any) -> Access:
    ceph = daemons.Ceph(namespace)
    return Access(("env", f"CEPH_CONF={ceph.conf}"),
                  ("--clientname=admin", "--pool=rbd", f"--rbdname={ceph.image(VOLUME_BYTES)}"))


NGINX = Server("nginx", "http", start_nginx)
NBDKIT = Server("nbdkit", "nbd", start_nbdkit, needs_filling=True)
CEPH = Server("Ceph", "rbd", start_ceph, needs_filling=True)
