"""brio record, on real programs and on scripts whose calls are known."""

import os
import re
import shlex
import shutil
import signal
import sys
import textwrap
import unittest
from collections import Counter
from pathlib import Path

from .harness import Case, brio_only, cases, flags, needs

PYTHON = f"{shlex.quote(sys.executable)} -IS"
PRELUDE = """\
import ctypes, fcntl, mmap, os, threading
from os import *
def new(name, flags=0): return open(name, O_RDWR | O_CREAT | flags)
def put(fd, count): write(fd, bytes(count))
"""
OLD_BYTES = 1000


@brio_only
@needs("strace")
class RecordCase(Case):
    def setUp(self):
        super().setUp()
        (self.folder / "in").mkdir()
        self.make_data(OLD_BYTES, "in/old", is_brios=False)

    def record(self, command, options="--under=in", status=0, **how):
        run = self.attempt(f"record --output=t {options} -- {command}", **how)
        self.assertEqual(run.status, status)
        self.assertNotIn("could not read", run.stderr)
        return run

    def record_script(self, script, **how):
        self.write("script.py", PRELUDE + "chdir('in')\n" + textwrap.dedent(script))
        return self.record(f"{PYTHON} script.py", **how)

    def lines(self):
        header, *lines = self.read("t").decode().splitlines()
        self.assertEqual(header, "fio version 3 iolog")
        return [line.split(" ")[1:] for line in lines]

    def operations(self):
        """Such as "a write 0 5" and "a sync"."""
        return [" ".join(words if words[3] != "0" else words[:2])
                for words in self.lines() if len(words) == 4]

    def totals(self, name=None):
        """The count of each action, and under "read bytes" and "write bytes" their lengths."""
        totals = Counter()
        for words in self.lines():
            if len(words) == 4 and name in (None, words[0]):
                totals.update({words[1]: 1, f"{words[1]} bytes": int(words[3])})
        return totals

    def assert_replays(self):
        """All of the trace's I/O is done, and nothing changes outside the directory."""
        before, totals = self.sizes(), self.totals()
        (self.folder / "out").mkdir()
        job = self.job("read_iolog=t directory=out replay_no_stall=1")
        for way in "read", "write":
            self.assertEqual((job[way]["total_ios"], job[way]["io_bytes"]),
                             (totals[way], totals[f"{way} bytes"]))
        after = self.sizes()
        self.assertEqual({name: after[name] for name in after if not name.startswith("out/")},
                         before)
        self.assertEqual(len(after) - len(before), len({words[0] for words in self.lines()}))


class Calls(RecordCase):
    @cases({
        "positions": ("""
            a = new('a'); put(a, 10); put(a, 5); lseek(a, 2, SEEK_SET); read(a, 4)
            pwrite(a, b'xy', 100); read(a, 1); lseek(a, -3, SEEK_END); read(a, 50); read(a, 50)
            fsync(a); fdatasync(a)""",
                      "a write 0 10, a write 10 5, a read 2 4, a write 100 2, a read 6 1,"
                      " a read 99 3, a sync, a datasync"),
        "vectors": ("""
            a = new('a'); writev(a, [b'abc', b'de']); lseek(a, 0, 0); readv(a, [bytearray(1)] * 2)
            preadv(a, [bytearray(2)], -1, RWF_HIPRI); preadv(a, [bytearray(1)], 1)
            pwritev(a, [b'x'], 0, RWF_APPEND | RWF_DSYNC); read(a, 9)""",
                    "a write 0 5, a read 0 2, a read 2 2, a read 1 1, a write 5 1, a datasync,"
                    " a read 4 2"),
        "duplicates": ("""
            a = new('a'); b = dup(a); dup2(a, 50); c = fcntl.fcntl(a, fcntl.F_DUPFD, 60)
            put(a, 1); close(a); put(b, 2); put(50, 3); put(c, 4); put(new('a'), 5)
            dup2(new('b'), 50); put(50, 6)""",
                       "a write 0 1, a write 1 2, a write 3 3, a write 6 4, a write 0 5,"
                       " b write 0 6"),
        "append to an old file": ("""
            a = new('old', O_APPEND); put(a, 7); put(new('old', O_APPEND), 3); pwrite(a, b'x', 0)
            rename('old', 'older')""", "old write 1000 7, old write 1007 3, old write 1010 1"),
        "append to a file that is then removed": ("""
            a = new('old', O_APPEND); put(a, 7); lseek(a, 0, SEEK_END); put(a, 1); unlink('old')
            close(a); put(new('old', O_APPEND), 2)""",
                                                  "old write 1000 7, old write 1007 1,"
                                                  " old write 0 2"),
        "truncation": ("""
            a = new('old', O_TRUNC); fcntl.fcntl(a, fcntl.F_SETFL, O_APPEND); put(a, 9)
            ftruncate(a, 4); put(a, 1); truncate('old', 70); put(a, 2); new('old', O_TRUNC)
            put(a, 3); posix_fallocate(a, 0, 500); put(a, 4)""",
                       "old write 0 9, old write 4 1, old write 70 2, old write 0 3,"
                       " old write 500 4"),
        "synchronous files": ("put(new('a', O_SYNC), 1); put(new('b', O_DSYNC), 2)",
                              "a write 0 1, a sync, b write 0 2, b datasync"),
        "copies in the kernel": ("""
            old = new('old'); a = new('a'); sendfile(a, old, None, 10); sendfile(a, old, 500, 20)
            copy_file_range(old, a, 5); copy_file_range(old, a, 6, 700, 800)
            r, w = pipe(); splice(old, w, 7); splice(r, a, 7)""",
                                 "old read 0 10, a write 0 10, old read 500 20, a write 10 20,"
                                 " old read 10 5, a write 30 5, old read 700 6, a write 800 6,"
                                 " old read 15 7, a write 35 7"),
        "a child shares positions, and not its table": ("""
            a = new('a'); put(a, 1)
            if not fork(): put(a, 2); dup2(new('b'), a); put(a, 3); _exit(0)
            wait(); put(a, 4)""", "a write 0 1, a write 1 2, b write 0 3, a write 3 4"),
        "a thread shares its table": ("""
            a = new('a'); put(a, 1)
            t = threading.Thread(target=lambda: (dup2(new('b'), a), put(a, 2)))
            t.start(); t.join(); put(a, 3)""", "a write 0 1, b write 0 2, b write 2 3"),
        "exec from a thread": ("""
            dup2(new('a'), 1); put(1, 3)
            threading.Thread(target=execv, args=('/bin/echo', ['echo', 'x'])).start()
            threading.Event().wait()""", "a write 0 3, a write 3 2"),
        "a renamed file stays itself": ("""
            a = new('a'); put(a, 1); rename('a', 'b'); put(new('a'), 2); put(a, 3)
            read(new('b'), 9); link('b', 'c'); put(new('c', O_APPEND), 1)""",
                                        "a write 0 1, a%-2 write 0 2, a write 1 3, a read 0 4,"
                                        " a write 4 1"),
        "a file renamed into the directory": ("put(new('../x'), 1); rename('../x', 'a')",
                                              "a write 0 1"),
        "a renamed folder": ("""
            mkdir('d'); a = new('d/a', O_EXCL); put(a, 5); close(a); rename('d', 'e'); mkdir('d')
            put(new('d/a', O_APPEND), 1)""", "d/a write 0 5, d/a write 0 1"),
        "a file, and then a folder": ("""
            a = new('d'); put(a, 1); unlink('d'); put(a, 1); mkdir('d'); put(new('d/a'), 2)""",
                                      "d%-2 write 0 1, d%-2 write 1 1, d/a write 0 2"),
        "only regular files": ("""
            mkfifo('f'); f = new('f'); unlink('f'); put(f, 1); read(f, 1); put(new('a'), 2)
            fsync(open('.', O_RDONLY)); fsync(new('empty')); put(new('/dev/null'), 1)""",
                               "a write 0 2"),
    })
    def test_operations(self, _, script, expected):
        run = self.record_script(script)
        self.assertEqual(self.operations(), expected.split(", "))
        self.assertNotIn("Guessed", run.stderr)
        self.assert_replays()

    def test_exec_closes_some_files(self):
        self.record_script("""
            put(new('a'), 1); dup2(new('b'), 1); put(1, 1); execv('/bin/echo', ['echo'])""")
        self.assertEqual([" ".join(words[:2]) for words in self.lines()[-3:]],
                         ["a close", "b write", "b close"])

    def test_many_at_once(self):
        """strace splits the calls of threads that overlap, and a child may precede its fork."""
        self.record_script("""
            def work(name):
                a = new(name)
                for _ in range(10):
                    put(a, 3)
                    if not (pid := fork()): put(a, 3); _exit(0)
                    waitpid(pid, 0)
            for name in 'abcd': threading.Thread(target=work, args=name).start()""")
        for name in "abcd":
            self.assertEqual([text for text in self.operations() if text[0] == name],
                             [f"{name} write {offset} 3" for offset in range(0, 60, 3)])

    def test_redirections_of_the_shell(self):
        script = 'exec <in/old >in/a 3>&1 4>>in/old; echo; head -c 10 >/dev/null; exec "$@"'
        self.record("sh -c 'echo a; echo bb >&3; echo c >&4; head -c 5'",
                    wrapper=["sh", "-c", script, "sh"])
        self.assertEqual(self.operations(), ["a write 1 2", "a write 3 3", "old write 1000 2",
                                             "old read 10 5", "a write 6 5"])

    def test_odd_names(self):
        names = [b"a b", b" ", b"x\n0 y add", b'"q\\', b"<a>, 1) = 2", b"\xff\xfe", b"%FF%FE",
                 b"-", b"a (deleted)", b"\t\r\x1b", "é".encode(), b"a:b", b"\xff" * 255,
                 b"\xff" * 254, b"z" * 255, b"<unfinished ...>", b"..."]
        self.record_script(f"""
            for size, name in enumerate({names}, 1): put(new(name), size); unlink(name)
            put(open('.', O_RDWR | O_TMPFILE), 100)""")
        self.assertEqual(self.operations()[:3],
                         ["a%20b write 0 1", "%20 write 0 2", "x%0A0%20y%20add write 0 3"])
        self.assert_replays()
        self.assertEqual(sorted(size for name, size in self.sizes().items() if "out/" in name),
                         [*range(1, len(names) + 1), 100])

    @cases({"mmap.mmap(new('old'), 0)": r"Not seen: .*mmap.*/in/old",
            "ctypes.CDLL(None).syscall(425, 1, bytes(120))": "Not seen: .*io_uring",
            "put(new('old', O_APPEND), 1); unlink('old')": "Guessed: 1 offset ",
            "fsync(open('.', O_RDONLY))": "Left out: 1 sync "})
    def test_says_what_it_lacks(self, script, pattern):
        self.require_implied("ioengine=io_uring" if "io_uring" in pattern else "")
        run = self.record_script(f"put(new('a'), 1); {script}")
        self.assertRegex(run.stderr, pattern)
        self.assertEqual(len(re.findall("Not seen|Guessed|Left out: 1 sync", run.stderr)), 1)

    @needs("no sanitizer")
    def test_memory_is_level(self):
        def peak_kib(rounds):
            run = self.record_script(f"""
                for _ in range({rounds}): a = new('a', O_APPEND); put(a, 1); close(a); unlink('a')
                import pathlib
                brio = pathlib.Path(f'/proc/{{getppid()}}/stat').read_text().split()[3]
                print(pathlib.Path(f'/proc/{{brio}}/status').read_text())""")
            self.assertRegex(run.stdout, r"Name:\sbrio")
            self.assertEqual(self.totals()["write"], rounds)
            return int(re.search(r"RssAnon:\s*(\d+)", run.stdout)[1])

        self.assertLess(peak_kib(4000) - peak_kib(100), 256)


class Programs(RecordCase):
    def test_dd(self):
        self.make_data(40960, "in/a")
        run = self.record("dd if=in/a of=in/b bs=4k skip=2 seek=5 conv=fsync", options="",
                          wrapper=["bash", "-o", "pipefail", "-c", '"$@" 2>&1 | cat >&2', "bash"])
        self.assertIn("8+0 records out", run.stderr)
        here = str(self.folder.resolve())[1:]
        self.assertEqual(self.operations(), [
            *(text for i in range(8) for text in (f"{here}/in/a read {(2 + i) * 4096} 4096",
                                                  f"{here}/in/b write {(5 + i) * 4096} 4096")),
            f"{here}/in/b sync"])
        self.assertRegex(run.stderr, r"write +8 I/Os \(50%\), 32.0KiB, 88% sequential\s+"
                                     r"sizes: 4096B 100%\s+syncs +1 fsync, 0 fdatasync")
        self.assert_replays()

    def test_tar(self):
        for number in range(1, 30):
            self.make_data(number * 997, f"in/{number}")
        sizes = {name[3:]: size for name, size in self.sizes().items()}
        self.record(f"tar cf in/a.tar -C in {' '.join(sizes)}")
        self.assertEqual({name: self.totals(name)["read bytes"] for name in sizes}, sizes)
        size = self.sizes()["in/a.tar"]
        self.assertEqual([text for text in self.operations() if "write" in text],
                         [f"a.tar write {offset} 10240" for offset in range(0, size, 10240)])
        self.assert_replays()

    @unittest.skipUnless(shutil.which("sqlite3"), "needs sqlite3")
    @unittest.skipUnless(Path("/proc/self/io").exists(), "needs /proc/PID/io")
    def test_sqlite(self):
        """The kernel's own counts, before and after. sqlite3 waits while its child reads them."""
        count = "'.system cat /proc/$PPID/io'"
        inserts = "insert into t values (randomblob(9000));" * 10
        run = self.record(f"sqlite3 in/new 'create table t (a);{inserts}' {count}")
        kernel = dict(re.findall(r"(\w+): (\d+)", run.stdout))
        totals = self.totals()
        self.assertEqual((totals["write"], totals["write bytes"]),
                         (int(kernel["syscw"]), int(kernel["wchar"])))
        self.assertEqual({words[0] for words in self.lines()}, {"new", "new-journal"})
        self.assertEqual(self.totals("new")["sync"] + self.totals("new")["datasync"], 11)
        self.assert_replays()
        self.assertEqual(self.sizes()["out/new"], self.sizes()["in/new"])

    def test_system_files_on_request(self):
        self.assertIn("--under", self.record("cat /etc/passwd", options="", status=1).stderr)
        self.record("cat /etc/passwd", options="--under=/etc")
        self.assertEqual(self.totals("passwd")["read bytes"], os.path.getsize("/etc/passwd"))


class JobFile(RecordCase):
    def test_has_the_recorded_shape(self):
        self.record_script("""
            a = new('a'); ftruncate(a, 1 << 22)
            for i in range(250):
                put(a, 512 if i % 2 else 8192)
                for j in range(3): pread(a, 4096, (3 * i + j + 1) * 37 % 1024 * 4096)
                if i % 5 == 4: fdatasync(a)""", options="--under=in --job-file=j.fio")
        self.succeed("j.fio --write_iolog=again")
        (self.folder / "again").rename(self.folder / "t")
        reads, writes = ([(int(words[2]), int(words[3])) for words in self.lines()
                          if words[1] == way] for way in ("read", "write"))

        def sequential(ios):
            return sum(sum(a) == b[0] for a, b in zip(ios, ios[1:])) / len(ios)

        self.assertEqual(len(reads) + len(writes), 1000)
        self.assertBetween(len(writes), 200, 300)
        self.assertEqual({size for _, size in reads}, {4096})
        self.assertLess(sum(size not in (512, 8192) for _, size in writes), 2, "at a pass's end")
        self.assertBetween(sum(size == 512 for _, size in writes) / len(writes), 0.4, 0.6)
        self.assertLess(sequential(reads), 0.05)
        self.assertGreater(sequential(writes), 0.95)
        self.assertBetween(self.totals()["datasync"], len(writes) // 5 - 1, len(writes) // 5)
        self.assertEqual(self.sizes()["recorded.0.0"], 1 << 22)

    def test_keeps_the_mix_of_small_files(self):
        self.record_script("""
            for i in range(500):
                a = new(str(i)); put(a, 4096); put(a, 8192)
                if i % 4 == 0: pread(a, 100, 0)
                close(a)""", options="--under=in --job-file=j.fio")
        job, = self.report("j.fio")["jobs"]
        self.assertBetween(job["read"]["total_ios"], 95, 155)
        self.assertBetween(job["write"]["io_bytes"] / (500 * 12288), 0.9, 1.1)

    @cases({"cat in/old": (1, 0), "sh -c 'echo >in/a; echo abc >in/b'": (0, 2)})
    def test_one_direction(self, command, *expected):
        self.record(command, "--under=in --job-file=j.fio")
        job, = self.report("j.fio")["jobs"]
        self.assertEqual((job["read"]["total_ios"], job["write"]["total_ios"]), expected)


class Ending(RecordCase):
    def test_an_empty_trace_leaves_the_job_file_alone(self):
        self.write("j.fio", "an earlier job")
        run = self.attempt("record --output=t --under=in --job-file=j.fio true")
        self.assertIn("the trace is empty", run.stderr)
        self.assertEqual(self.read("j.fio"), b"an earlier job")

    @cases({"exit 7": 7, "kill -TERM $$": 128 + signal.SIGTERM})
    def test_passes_failure_on(self, ending, status):
        self.record(f"sh -c 'echo >in/a; {ending}'", status=status)
        self.assertEqual(self.operations(), ["a write 0 1"])

    def test_signal_reaches_the_command(self):
        run = self.start("record --output=t sh -c 'echo >in/a; echo ready; exec sleep 100'")
        run.read_until("ready")
        run.send(signal.SIGTERM)
        self.assertEqual(run.finish().status, 128 + signal.SIGTERM)
        self.assertEqual(self.totals()["write"], 1)

    def test_interrupt_keeps_the_commands_last_writes(self):
        self.write("a.sh", "trap 'trap \"\" INT; echo >in/a; exit 0' INT; echo ready\n"
                           "while :; do sleep 0.1; done")
        run = self.start("record --output=t --under=in sh a.sh")
        run.read_until("ready")
        os.killpg(run.pid, signal.SIGINT)
        self.assertEqual(run.finish().status, 0)
        self.assertEqual(self.operations(), ["a write 0 1"])

    def test_terminal_interrupts_the_command_once(self):
        self.write("script.py", PRELUDE + textwrap.dedent("""
            import signal
            signal.pthread_sigmask(signal.SIG_BLOCK, [2]); print('ready', flush=True)
            signal.sigwait([2]); put(new('in/a'), 1)
            _exit(9 if signal.sigtimedwait([2], 0.3) else 0)
            """))
        run = self.start(f"record --output=t --under=in {PYTHON} script.py", terminal=True,
                         wrapper=["sh", "-c", 'exec <"$(readlink /proc/$$/fd/1)"; exec "$@"', "sh"])
        run.read_until("ready")
        run.type(b"\3")
        self.assertEqual(run.finish().status, 0)
        self.assertEqual(self.operations(), ["a write 0 1"])

    def test_interrupt_leaves_a_daemon_running(self):
        os.mkfifo(self.folder / "go")
        run = self.start("record --output=t --under=in"
                         " sh -c 'echo >in/a; (timeout 60 cat go; echo alive) & exit 5'")
        self.wait_until(lambda: "Ctrl-C" in run.stderr, "the notice")
        run.send(signal.SIGINT)
        self.assertEqual(run.wait(), 5)
        self.assertEqual(self.operations(), ["a write 0 1"])
        self.write("go", "")
        run.read_until("alive")

    def test_the_command_starts_as_it_would_alone(self):
        show = "ulimit -n; ls /proc/self/fd; grep -E 'Sig(Blk|Ign)' /proc/self/status; cat in/old"
        self.write("a.sh", f"{show} >/dev/null")
        run = self.record("sh a.sh",
                          wrapper=["sh", "-c", 'ulimit -Sn 99; sh a.sh >alone; exec "$@"', "sh"])
        self.assertEqual(run.stdout, self.read("alone").decode())

    @cases({"record true": "--output=TRACE", "record --output=t": "needs a command",
            "record --output=t no-such-program": "no-such-program",
            "record --output=t in/old": "Permission denied",
            "record --output=t --under=nowhere true": "nowhere",
            "record --output=t --under=in/old true": "not a directory",
            "record --output=in true": "directory",
            "record --output=t --job-file=./t true": "two outputs",
            "record --output=t --job-file=no/j true": "--job-file",
            "record --output=in/old cat in/old": "would be overwritten",
            "record --output=t --job-file=in/old dd if=in/old": "would be overwritten",
            "record --output=t --html=h true": "--html",
            "record --output=t --bs=4k true": "options",
            flags("size=4k under=in"): "--under"})
    def test_refuses(self, line, mention):
        self.write("t", "an earlier trace")
        self.refuse(line, mention)

    def test_names_the_missing_package(self):
        self.refuse("record --output=t /bin/true", "package strace", env={"PATH": "in"})

    def test_refuses_a_device(self):
        self.refuse(f"record --output={self.loop_device(1 << 20).path} true", "block device")
