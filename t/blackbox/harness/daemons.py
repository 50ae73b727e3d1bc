"""Real servers, each in a Namespace: nbdkit, nginx and Ceph. The benchmarks use them too."""

import itertools
import os
import signal
import socket
import subprocess
import uuid
from pathlib import Path

from . import settings
from .process import wait_until

NGINX = """\
user root; daemon off; master_process off; pid {own}/pid; error_log stderr;
events {{ worker_connections 4096; }}
http {{
    log_format fields '$request_method $request_uri $status $connection';
    access_log {access_log};
    keepalive_requests 1000000000; client_max_body_size 0;
    client_body_temp_path {own}/body; proxy_temp_path {own}/body; fastcgi_temp_path {own}/body;
    uwsgi_temp_path {own}/body; scgi_temp_path {own}/body;
    {http}
    server {{
        listen {host} {tls};
        root {root}; dav_methods PUT DELETE MKCOL; create_full_put_path on;
        location /busy/ {{ return 503; }}
        {server}
    }}
}}
"""
CEPH_CLIENT = """\
[global]
fsid = {fsid}
mon host = v2:127.0.0.1:{port}
auth cluster required = none
auth service required = none
auth client required = none
ms mon client mode = crc
keyring = /dev/null
admin socket =
"""
CEPH_SERVER = """\
public addr = 127.0.0.1
cluster addr = 127.0.0.1
run dir = {data}
crash dir = {data}
log file = {own}/$name.log
mon cluster log file = {own}/cluster.log
mon data = {data}/mon
mon data avail crit = 0
mon max pg per osd = 10000
osd data = {data}/osd
osd objectstore = memstore
memstore device bytes = 4294967296
osd pool default size = 1
osd pool default pg num = 2
osd pool default pg autoscale mode = off
osd crush chooseleaf type = 0
paxos propose interval = 0.02
paxos min wait = 0.005
rgw data = {data}
rgw thread pool size = 32
rgw frontends = beast endpoint={s3_host} tcp_nodelay=1
"""


class Daemon:
    """A server's process, which listens on `port` by the time this returns.

    It is killed if the thread that started it ends.
    """

    def __init__(self, namespace, port, *command, env=None):
        self.namespace, self.port = namespace, port
        self.host = f"127.0.0.1:{port}"
        self._log = namespace.folder / f"{command[0]}-{uuid.uuid4().hex[:8]}.log"
        with open(self._log, "wb") as log:
            self._child = subprocess.Popen(
                namespace.command("setpriv", "--pdeathsig=KILL", *command, env=env),
                stdin=subprocess.DEVNULL, stdout=log, stderr=log, start_new_session=True)
        self.pid = self._child.pid
        namespace.servers.append(self)
        if port:
            wait_until(self._listens, f"{command[0]} to listen")

    def _listens(self):
        if self._child.poll() is not None:
            raise AssertionError(f"the server exited with {self._child.returncode}:\n{self.log()}")
        return (f"0100007F:{self.port:04X} 00000000:0000 0A"
                in Path(f"/proc/{self.pid}/net/tcp").read_text())

    def log(self):
        """Its stdout and stderr so far."""
        return self._log.read_text(errors="replace")

    def kill(self):
        if self._child.returncode is None:
            os.killpg(self.pid, signal.SIGKILL)
            self._child.wait()

    def freeze(self):
        os.killpg(self.pid, signal.SIGSTOP)
        os.waitid(os.P_PID, self.pid, os.WSTOPPED)

    def thaw(self):
        os.killpg(self.pid, signal.SIGCONT)


class Nbdkit(Daemon):
    """Takes nbdkit's filters, plugin and parameters. The first in a namespace has NBD's port."""

    def __init__(self, namespace, *arguments):
        port = namespace.port(10809)
        super().__init__(namespace, port, "nbdkit", "--foreground", "--ipaddr=127.0.0.1",
                         f"--port={port}", *arguments)
        self.uri = f"nbd://{self.host}"


class Nginx(Daemon):
    """WebDAV on the folder `root`. It checks no signature, and /busy/ answers 503.

    `server` and `http` are more text for those blocks. With `tls`, `certificate` is the path of
    its self-signed certificate for 127.0.0.1.
    """

    def __init__(self, namespace, server="", http="", tls=False, access_log=True, root=None):
        port = namespace.port(8080)
        own = namespace.folder / f"nginx-{port}"
        self.root = root or own / "root"
        self.certificate, self._access_log = own / "certificate.pem", own / "access.log"
        self._barrier = str(own / "barrier")
        own.mkdir()
        self.root.mkdir(exist_ok=True)
        if access_log:
            http += f"\nserver {{ listen unix:{self._barrier}; access_log off; return 204; }}"
        if tls:
            namespace.run("openssl", "req", "-x509", "-newkey", "ec", "-pkeyopt",
                          "ec_paramgen_curve:P-256", "-nodes", "-days", 2, "-subj", "/CN=127.0.0.1",
                          "-addext", "subjectAltName=IP:127.0.0.1", "-keyout", own / "key.pem",
                          "-out", self.certificate)
            server += f"\nssl_certificate {self.certificate}; ssl_certificate_key {own}/key.pem;"
        (own / "nginx.conf").write_text(NGINX.format(
            own=own, root=self.root, host=f"127.0.0.1:{port}", tls="ssl" if tls else "", http=http,
            server=server, access_log=f"{self._access_log} fields" if access_log else "off"))
        super().__init__(namespace, port, "nginx", "-e", "stderr", "-c", own / "nginx.conf")
        self.url = f"{'https' if tls else 'http'}://{self.host}"

    def requests(self):
        """The method, URI, status and connection number of each request that has been answered."""
        # nginx logs a request after answering it. It has one thread, so it has logged the earlier
        # requests by the time it answers this one.
        with socket.socket(socket.AF_UNIX) as barrier:
            barrier.settimeout(settings.TIMEOUT_SEC)
            barrier.connect(self._barrier)
            barrier.sendall(b"GET / HTTP/1.0\r\n\r\n")
            barrier.recv(4096)
        rows = (line.split(" ") for line in self._access_log.read_text().split("\n")[:-1])
        return [(method, uri, int(status), int(number)) for method, uri, status, number in rows]


class Ceph:
    """One monitor and one OSD in memory, with the pool "rbd" and no authentication.

    `mon`, `osd` and, after start_rgw(), `rgw` are Daemons. Clients need CEPH_CONF to be `conf`.
    """

    key_id, key, region = "testid", "testsecret123", "us-east-1"

    def __init__(self, namespace, rgw=False):
        self.namespace, self.rgw = namespace, None
        self._numbers = itertools.count()
        port, self._s3_port = namespace.port(3300), namespace.port(9000)
        own, data = namespace.folder / f"ceph-{port}", namespace.memory / f"ceph-{port}"
        fsid, osd_id = uuid.uuid4(), uuid.uuid4()
        self.s3_host = f"127.0.0.1:{self._s3_port}"
        self.conf, self._env = own / "client.conf", {"CEPH_CONF": own / "ceph.conf"}
        own.mkdir()
        self.conf.write_text(CEPH_CLIENT.format(fsid=fsid, port=port))
        self._env["CEPH_CONF"].write_text(
            self.conf.read_text() + CEPH_SERVER.format(own=own, data=data, s3_host=self.s3_host))
        self.tool("mkdir", "-p", data / "mon", data / "osd")
        self.tool("monmaptool", "--create", "--fsid", fsid, "--addv", "a",
                  f"[v2:127.0.0.1:{port}]", data / "monmap")
        self.tool("ceph-mon", "-i", "a", "--mkfs", "--monmap", data / "monmap")
        self.mon = Daemon(namespace, port, "ceph-mon", "-i", "a", "-f", env=self._env)
        self.ceph("osd", "new", osd_id)
        self.tool("ceph-osd", "-i", 0, "--mkfs", "--osd-uuid", osd_id)
        self.osd = Daemon(namespace, None, "ceph-osd", "-i", 0, "-f", env=self._env)
        self.ceph("osd", "pool", "create", "rbd", 8)
        self.tool("rados", "--pool=rbd", "ls")  # returns once the OSD serves the pool
        if rgw:
            self.start_rgw()

    def start_rgw(self):
        self.tool("radosgw-admin", "user", "create", "--uid=test", "--display-name=test",
                  f"--access-key={self.key_id}", f"--secret-key={self.key}")
        self.rgw = Daemon(self.namespace, self._s3_port, "radosgw", "-f", env=self._env)

    def tool(self, *words, **how):
        """The stdout of rbd, rados or another of Ceph's tools, in bytes."""
        return self.namespace.run(*words, env=self._env, **how).stdout

    def ceph(self, *words):
        return self.tool("/usr/bin/python3", "/usr/bin/ceph", *words)

    def s3(self, method, path, *options, body=None, **how):
        """The body of the answer to a signed request for /BUCKET/KEY. Takes more of curl's options.

        Before version 8, curl signs a query correctly only if it is sorted and each name has "=".
        """
        return self.tool("curl", "--silent", "--show-error", "--fail", "--request", method,
                         "--aws-sigv4", f"aws:amz:{self.region}:s3",
                         "--user", f"{self.key_id}:{self.key}",
                         "--header", "x-amz-content-sha256: UNSIGNED-PAYLOAD",
                         *([] if body is None else ["--data-binary", "@-"]), *options,
                         f"http://{self.s3_host}{path}", stdin=body or b"", **how)

    # Each of these makes a new one, and returns its name.

    def pool(self):
        name = f"pool{next(self._numbers)}"
        self.ceph("osd", "pool", "create", name)
        return name

    def image(self, size, *options):
        """In the pool "rbd". Takes a size in bytes, and options of `rbd create`."""
        name = f"image{next(self._numbers)}"
        self.tool("rbd", "create", f"--size={size}B", *options, f"rbd/{name}")
        return name

    def bucket(self):
        name = f"bucket{next(self._numbers)}"
        self.s3("PUT", f"/{name}")
        return name
