"""Presses Tab in a real bash and a real zsh, with the files installed under INSTALLED."""

import os
import pty
import re
import select
import subprocess
import tempfile
import unittest
from pathlib import Path

SHARE = Path(os.environ["INSTALLED"]) / "share"
BRIO = Path(os.environ["INSTALLED"]) / "bin/brio"

# What is typed, and the line after a Tab.
CASES = {
    "qui": "quick ",
    "--eta=never comp": "--eta=never compare ",
    "--output out.txt rep": "--output out.txt report ",
    "pea": "peak ",
    "qua": "qualify ",
    "qualify --purge=d": "qualify --purge=discard ",
    "tre": "trend ",
    "reco": "record ",
    "hel": "help ",
    "help qui": "help quick ",
    "help rwmixr": "help rwmixread ",
    "record --u": "record --under=",
    "trend --ht": "trend --html=",
    "peak --rwmixr": "peak --rwmixread=",
    "--html=dat": "--html=database.fio ",
    "record --under=d": "record --under=disk/",
    "--dry-r": "--dry-run ",
    "--output-f": "--output-format=",
    "--rwmixr": "--rwmixread=",
    "--readwri": "--readwrite=",
    "--rw=randrea": "--rw=randread ",
    "--rw randrea": "--rw randread ",
    "--name=a --rw=read --name=b --rw=randrea": "--name=a --rw=read --name=b --rw=randread ",
    "--ioengine=liba": "--ioengine=libaio ",
    "--ioengine=nb": "--ioengine=nbd ",
    "--enghelp=liba": "--enghelp=libaio ",
    "--cmdhelp=rwmixr": "--cmdhelp=rwmixread ",
    "--output-format=json,ter": "--output-format=json,terse",
    "--fail-on-finding=page-c": "--fail-on-finding=page-cache",
    "--sweep=rwmixr": "--sweep=rwmixread=",
    "compare --a rwmixr": "compare --a rwmixread=",
    "dat": "database.fio ",
    "my": "my\\ job.fio ",
    "--readonly dat": "--readonly database.fio ",
    "compare database.fio my": "compare database.fio my\\ job.fio ",
    "--filename=dat": "--filename=database.fio ",
    "--directory=d": "--directory=disk/",
    "quick d": "quick disk/",
    "--client=storage-n": "--client=storage-node ",
    "--client=dat": "--client=database.fio ",
    "--ssh-command=sha256s": "--ssh-command=sha256sum ",
    # These name files on other hosts.
    "--remote-config=dat": "--remote-config=dat",
    "--remote-path=dat": "--remote-path=dat",
    # Nothing is offered that brio would refuse.
    "--write_barr": "--write_barr",
    "quick --purg": "quick --purg",
    "report --rwmixr": "report --rwmixr",
    "--bs=dat": "--bs=dat",
    "compare qui": "compare qui",
}


class Shell:
    """Ctrl-T prints the line between marks, and clears it."""

    def setUp(self):
        folder = Path(self.enterContext(tempfile.TemporaryDirectory()))
        (folder / "disk").mkdir()
        (folder / "database.fio").touch()
        (folder / "my job.fio").touch()
        (folder / ".ssh").mkdir()
        (folder / ".ssh/config").write_text("Host storage-node\n")
        (folder / ".setup").write_text(self.setup)
        self.terminal, inner = pty.openpty()
        self.addCleanup(os.close, self.terminal)
        shell = subprocess.Popen(
            ["setsid", "--ctty", *self.command], stdin=inner, stdout=inner, stderr=inner,
            cwd=folder, env={"PATH": "/usr/bin:/bin", "TERM": "vt100", "HOME": folder,
                             "SHARE": SHARE})
        os.close(inner)
        self.addCleanup(shell.wait)
        self.addCleanup(shell.kill)
        self.type(". ./.setup; printf '<%s>' '<ready>'\n")

    def type(self, keys):
        os.write(self.terminal, keys.encode())
        self.screen = ""
        while not (found := re.search("<<(.*)>>", self.screen)):
            self.assertTrue(select.select([self.terminal], [], [], 60)[0], self.screen)
            self.screen += os.read(self.terminal, 65536).decode()
        return found[1]

    def test_lines(self):
        for typed, expected in CASES.items():
            with self.subTest(typed):
                line = self.type(f"brio {typed}\t\x14").removeprefix("brio ")
                # After an item of a list, bash adds a space and zsh a comma.
                self.assertIn(line, [expected] if expected[-1] in " =/" or typed == expected
                              else [expected + " ", expected + ","])

    @unittest.skipUnless(BRIO.with_name("brio-mpi").exists(), "needs MPI")
    def test_brio_mpi(self):
        self.assertEqual(self.type("brio-mpi --rw=randrea\t\x14"), "brio-mpi --rw=randread ")

    def test_every_job_option_is_offered(self):
        listing = subprocess.check_output([BRIO, "--cmdhelp=all"], text=True).splitlines()
        names = {line.split()[0].removeprefix("--") for line in listing
                 if "Not supported" not in line}
        self.assertGreater(len(names), 200)
        offered = set(re.findall(r"--([\w-]+)", self.type("brio --\x0f\x14")))
        self.assertEqual(names - offered, set())


class Bash(Shell, unittest.TestCase):
    command = ["bash", "--norc", "-i"]
    setup = r"""
        XDG_DATA_DIRS=$SHARE
        . /usr/share/bash-completion/bash_completion
        show() { printf '<%s>\n' "<$READLINE_LINE>"; READLINE_LINE=; }
        bind -x '"\C-t": show'
        bind '"\C-o": insert-completions'
        stty discard undef
    """


class Zsh(Shell, unittest.TestCase):
    command = ["zsh", "-f", "-i"]
    setup = r"""
        fpath=("$SHARE/zsh/site-functions" $fpath)
        autoload -U compinit && compinit -u -D
        show() { printf '<%s>\n' "<$BUFFER>"; BUFFER=; }
        zle -N show
        zle -C insert-all complete-word _generic
        zstyle ':completion:insert-all::::' completer _all_matches _complete
        zstyle ':completion:insert-all:*' insert true
        bindkey -e '^T' show '^O' insert-all
        stty discard undef
    """
