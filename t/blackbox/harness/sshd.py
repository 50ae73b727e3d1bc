"""OpenSSH for one test, with a key and a configuration of its own.

ssh runs `sshd -i` for each login, so any name is a host and no port is open.
"""

import os
import pwd
import shlex
import shutil
import subprocess
from pathlib import Path

from . import settings

# `./configure --install-test-deps` unpacks the server's package here, and does not install it.
UNPACKED = Path(__file__).resolve().parents[3] / "build/sshd"
SSHD = f"{UNPACKED if UNPACKED.exists() else ''}/usr/sbin/sshd"
SANITIZER_VARIABLES = "ASAN_OPTIONS", "LSAN_OPTIONS", "TSAN_OPTIONS", "UBSAN_OPTIONS"

CLIENT = """\
Host *
ProxyCommand env --default-signal setsid {sshd} -i -o 'ForceCommand=. {own}/login' \
-o 'SetEnv=HOME={home} NODE=%n'
IdentityFile {own}/key
IdentitiesOnly yes
IdentityAgent none
HostKeyAlias any
UserKnownHostsFile {own}/known_hosts
GlobalKnownHostsFile /dev/null
KexAlgorithms curve25519-sha256
BatchMode yes
"""
SERVER = """\
HostKey {own}/key
AuthorizedKeysFile {own}/key.pub
AuthenticationMethods publickey
StrictModes no
PermitUserRC no
PidFile none
{helpers}\
"""
# A session starts in the user's real home, and leaves it at once.
LOGIN = """\
cd {home} || exit
export {variables}
echo $$ >{own}/$NODE.pid
if [ -e {own}/$NODE.profile ]; then . {own}/$NODE.profile; fi
eval "exec $WRAPPER $SSH_ORIGINAL_COMMAND"
"""


def unpacked_helpers():
    """From OpenSSH 9.8 on, sshd runs programs that it looks for where they would be installed."""
    paths = {name: UNPACKED / f"usr/lib/openssh/sshd-{name}" for name in ("session", "auth")}
    return "".join(f"Sshd{name}Path {path}\n" for name, path in paths.items() if path.exists())


def with_sshd_account(own):
    """The start of a command that shows sshd the account to which it drops root's privileges."""
    if os.geteuid() != 0 or any(user.pw_name == "sshd" for user in pwd.getpwall()):
        return ""
    (own / "passwd").write_text(":".join(map(str, pwd.getpwuid(0)))
                                + "\nsshd:x:65534:65534::/run/sshd:/usr/sbin/nologin\n")
    return (f"env LD_PRELOAD=libnss_wrapper.so NSS_WRAPPER_PASSWD={own}/passwd "
            "NSS_WRAPPER_GROUP=/etc/group ")


class OpenSSH:
    """Keeps its files in `own`. Every host logs in to `home`, with the tested binary as brio."""

    user = pwd.getpwuid(os.geteuid()).pw_name

    def __init__(self, own, home):
        self.own, self.home = own, home
        self.command = f"{shutil.which('ssh')} -F {own}/ssh_config"
        (own / "bin").mkdir(parents=True)
        self.server = f"{with_sshd_account(own)}{SSHD} -f {own}/sshd_config -E {own}/sshd.log"
        (own / "bin/brio").symlink_to(settings.binary)
        if os.geteuid() == 0:
            os.makedirs("/run/sshd", 0o755, exist_ok=True)
        subprocess.run(["ssh-keygen", "-q", "-t", "ed25519", "-N", "", "-f", own / "key"],
                       check=True)
        (own / "known_hosts").write_text("any " + (own / "key.pub").read_text())
        variables = {name: os.environ[name] for name in SANITIZER_VARIABLES if name in os.environ}
        variables.update(PATH=f"{own}/bin:{os.environ['PATH']}", LC_ALL="C", TMPDIR=own)
        words = {"own": own, "home": home, "sshd": self.server, "helpers": unpacked_helpers(),
                 "variables": shlex.join(f"{name}={value}" for name, value in variables.items())}
        for name, text in ("ssh_config", CLIENT), ("sshd_config", SERVER), ("login", LOGIN):
            (own / name).write_text(text.format(**words))

    def at_login(self, host, script):
        with open(self.own / f"{host}.profile", "a") as profile:
            print(script, file=profile)

    def wrap(self, host, *wrapper):
        """The host runs its command under this one."""
        self.at_login(host, "WRAPPER=" + shlex.quote(shlex.join(map(str, wrapper))))

    def route(self, host, address, port):
        """ssh reaches this host by TCP instead."""
        config = self.own / "ssh_config"
        config.write_text(f"Host {host}\nProxyCommand none\nHostName {address}\nPort {port}\n"
                          + config.read_text())

    def listener(self, host, address, port):
        """The command of a server for route()."""
        return [*self.server.split(), "-D", "-o", f"ListenAddress={address}:{port}",
                "-o", f"ForceCommand=. {self.own}/login",
                "-o", f"SetEnv=HOME={self.home} NODE={host}"]

    def pid(self, host):
        """Of the command of the host's latest login."""
        return int((self.own / f"{host}.pid").read_text())
