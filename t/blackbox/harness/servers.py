"""The bases of the tests that need a real server."""

import atexit
import functools
import os
import shlex
import shutil
import tempfile
import threading

from . import settings
from .daemons import Ceph, Nbdkit, Nginx
from .hosts import NODES, SshCase
from .namespace import Namespace
from .prerequisites import MODULES, require
from .process import Process
from .verifying import VerifyCase

_sharing = threading.Lock()


@functools.cache
def _shared_ceph():
    folder = tempfile.mkdtemp(prefix="brio-test-", dir=settings.scratch)
    atexit.register(shutil.rmtree, folder)
    namespace = Namespace(folder)
    atexit.register(namespace.close)
    return Ceph(namespace)


class ServerCase(VerifyCase):
    """Every command runs in self.namespace, with the variables of self.environment."""

    def setUp(self):
        require("network namespaces")
        super().setUp()
        self.environment = {}
        self._namespace = None

    @property
    def namespace(self):
        self._namespace = self._namespace or self._closing(Namespace(self._root / "servers"))
        return self._namespace

    def require_implied(self, text):
        super().require_implied(text)
        require(*(f"the {name} engine" for name in MODULES if f"ioengine={name}" in text))

    def start(self, line, wrapper=(), env=None, **streams):
        env = {**self.environment, **(env or {})}
        return super().start(line, wrapper=[*self.namespace.wrapper(keep=env), *wrapper], env=env,
                             **streams)

    def fio(self, line, program=None):
        """A finished run of fio, or of another program, with nothing checked."""
        if not program:
            require("fio")
        process = Process([*self.namespace.wrapper(keep=self.environment), program or settings.fio,
                           *shlex.split(line)], self.folder, {**os.environ, **self.environment})
        self.addCleanup(lambda: self.transcript.insert(0, process.close()))
        return process.finish()

    def nbdkit(self, *arguments):
        require("nbdkit", "the nbd engine")
        return Nbdkit(self.namespace, *arguments)

    def nginx(self, server="", **more):
        require("nginx", "the http engine")
        return Nginx(self.namespace, server, **more)

    def ceph(self, rgw=False, private=False):
        """The cluster that all tests share, or one that this test may kill or freeze.

        The test moves to the shared cluster's namespace, so it asks for that before all else.
        """
        require("Ceph", *(["RGW", "the http engine"] if rgw else ["the rados engine"]))
        if private:
            ceph = Ceph(self.namespace, rgw)
        else:
            with _sharing:
                ceph = _shared_ceph()
                if rgw and not ceph.rgw:
                    ceph.start_rgw()
            self.assertIn(self._namespace, (None, ceph.namespace))
            self._namespace = ceph.namespace
        self.environment["CEPH_CONF"] = str(ceph.conf)
        return ceph


class ServerSshCase(ServerCase, SshCase):
    """The hosts are in the namespace too, and node1 and node2 have self.environment."""

    def start(self, line, **how):
        for host in NODES:
            for name, value in self.environment.items():
                self.ssh.at_login(host, f"export {name}={shlex.quote(value)}")
        return super().start(line, **how)
