"""What ./configure refuses, and what it asks of the package manager, which is a stand-in."""

import os
import shutil
import subprocess
from pathlib import Path

from .harness import Case, brio_only, cases, settings
from .harness.process import install_program

CONFIGURE = Path(__file__).parents[2] / "configure"
RECORD = 'echo "${0##*/} $*" >>"$HOME/commands"'
STAND_INS = {
    "id": "echo 1000",  # so that all that needs root goes through sudo
    "sudo": RECORD,
    "dpkg-query": "exit 1",
    "rpm": "exit 1",
    "apt-get": f"{RECORD}; : >openssh-server_1.deb",
    "dnf": RECORD,
    "tar": ":",
    "dpkg-deb": f"{RECORD}; [ $1 != --field ] || echo 'adduser, libwrap0 (>= 7.6), ucf, libc6'",
}
TOOLS = "cat", "dirname", "grep", "ln", "mkdir", "mktemp", "mv", "paste", "rm", "tr"
HEAVY = "mpi", "ssh", "fio", "xfsprogs", "btrfs-progs", "dosfstools", "jq"


@brio_only
class Packages(Case):
    def commands(self, manager, flag):
        """The PATH has no compiler, so configure stops once it has installed the packages."""
        path = self.folder / "bin"
        path.mkdir()
        for name, script in STAND_INS.items():
            if name == manager or name not in ("apt-get", "dnf"):
                self.write("script", f"#!/bin/sh\n{script}\n")
                install_program(self.folder / "script", path / name)
        for name in TOOLS:
            (path / name).symlink_to(shutil.which(name))
        run = subprocess.run(["/bin/sh", shutil.copy(CONFIGURE, self.folder), flag], text=True,
                             env={"PATH": path, "HOME": self.folder}, capture_output=True,
                             timeout=settings.TIMEOUT_SEC)
        self.assertIn("cannot build a program", run.stderr)
        commands = (self.folder / "commands").read_text().splitlines()
        self.as_root = [command for command in commands if command.startswith("sudo ")]
        for command in self.as_root:
            self.assertRegex(command, rf"^sudo (env \S+ )?{manager} ")
            self.assertNotIn("server", command)
        return commands

    @cases(["apt-get", "dnf"])
    def test_install_deps_takes_nothing_heavy(self, manager):
        commands = " ".join(self.commands(manager, "--install-deps"))
        self.assertIn(" liburing-dev", commands)
        self.assertEqual([word for word in HEAVY if word in commands], [])

    @cases(["apt-get", "dnf"])
    def test_install_test_deps_takes_all(self, manager):
        self.commands(manager, "--install-test-deps")
        installed = " ".join(self.as_root)
        self.assertEqual([word for word in ("liburing-dev", *HEAVY) if word not in installed], [])

    def test_sshd_is_unpacked_and_only_its_libraries_are_installed(self):
        commands = self.commands("apt-get", "--install-test-deps")
        self.assertIn("apt-get download openssh-server", commands)
        self.assertRegex(self.as_root[-1], r" satisfy [-a-z ]+ libwrap0 \(>= 7.6\), libc6$")
        self.assertRegex("\n".join(commands), r"(?m)^dpkg-deb --extract \S+ build/sshd$")

    def test_the_servers_are_unpacked_and_not_installed(self):
        commands = self.commands("apt-get", "--install-test-deps")
        (download,) = [command for command in commands if "ceph-osd" in command]
        self.assertRegex(download, "^apt-get install .*--download-only")
        self.assertTrue((self.folder / "build/servers/usr").is_dir())


@brio_only
class Platforms(Case):
    """The real preprocessor, with the macros and headers of another system."""

    @cases({
        "32 bits": ("-U__SIZEOF_POINTER__ -D__SIZEOF_POINTER__=4", "stdio.h", "", "64-bit"),
        "not Linux": ("-U__linux__", "stdio.h", "", "needs Linux"),
        "musl": ("", "stdio.h", "", "glibc 2.34"),
        "old glibc": ("", "stdio.h", "#define __GLIBC__ 2\n#define __GLIBC_MINOR__ 33\n",
                      "glibc 2.34"),
        "old headers": ("", "linux/nvme_ioctl.h", "", "headers of Linux 5.19"),
    })
    def test_is_refused_before_anything_is_installed(self, _, macros, header, text, words):
        if not shutil.which("cc"):
            self.skipTest("needs cc")
        self.write(f"include/{header}", text)
        for name, script in STAND_INS.items():
            self.write("script", f"#!/bin/sh\n{script}\n")
            install_program(self.folder / "script", self.folder / name)
        run = subprocess.run(["/bin/sh", shutil.copy(CONFIGURE, self.folder), "--install-deps",
                              f"CPPFLAGS=-Iinclude {macros}"], text=True, capture_output=True,
                             env={"PATH": f"{self.folder}:{os.environ['PATH']}",
                                  "HOME": self.folder}, timeout=settings.TIMEOUT_SEC)
        self.assertEqual(run.returncode, 1)
        self.assertIn(words, run.stderr)
        self.assertFalse((self.folder / "commands").exists())
