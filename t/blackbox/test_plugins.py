"""Engines that are shared objects: the installed header, external engines, and brio's own."""

import json
import os
import re
import shlex
import shutil
import subprocess
from pathlib import Path

from .harness import MS, VerifyCase, cases, needs, settings
from .harness.hosts import SshCase, by_host
from .harness.prerequisites import require
from .harness.process import install_program

ROOT = Path(__file__).parents[2]
EXAMPLE = (ROOT / "examples/engine/slow.c").read_text()
SPARSE = (ROOT / "t/engine/sparse.c").read_text().replace('"ioengine.h"', "<brio/ioengine.h>")
FOR_FIO = """
    struct { const char *name; } ioengine = { "theirs" };
    void register_ioengine(void *);
    __attribute__((constructor)) static void start(void) { register_ioengine(&ioengine); }
"""
JOB = "[a]\nsize=16k\nrw=write\n"


def output_of(*command, **how):
    return subprocess.check_output(command, text=True, **how)


class Building(VerifyCase):
    """Installs the header under a prefix of its own, and compiles with pkg-config's flags."""

    def setUp(self):
        require("plugins")
        super().setUp()
        self.prefix = self._root / "o'brien's #1 prefix"
        output_of("packaging/install.sh", "install-header", cwd=ROOT,
                  env={"PATH": os.environ["PATH"], "PREFIX": self.prefix})

    def pkg_config(self, *words):
        return output_of("pkg-config", *words, "brio", env={
            "PATH": os.environ["PATH"], "PKG_CONFIG_LIBDIR": self.prefix / "share/pkgconfig"})

    def build(self, source, options="", name="e.so"):
        output_of("cc", "-shared", "-fPIC", "-g", *shlex.split(self.pkg_config("--cflags")),
                  *shlex.split(options), "-xc", "-", "-o", self.folder / name, input=source)

    def least_ns(self, job):
        return job["write"]["clat_ns"]["min"]


class Header(Building):
    @cases(["c11", "gnu17"])
    def test_compiles_alone(self, standard):
        self.build("#include <brio/ioengine.h>\n" * 2, f"-std={standard} -Wall -Wextra -Werror")

    def test_brio_exports_all_that_it_declares(self):
        text = re.sub(r"(?s)/\*.*?\*/", "", (self.prefix / "include/brio/ioengine.h").read_text())
        text = re.sub(r"__attribute__\(\(.*?\)\)+", "", text)
        functions = re.findall(r"(?m)^(?!static|typedef|enum|_Static)[ \w*]*[ *](\w+)\(", text)
        declared = {*functions, *re.findall(r"(?m)^extern .*\b(\w+);", text)}
        self.assertLess({"pool_array", "fatal", "print_text_line", "posix_target"}, declared)
        exported = output_of("nm", "--dynamic", "--defined-only", settings.binary).split()
        self.assertEqual(declared - set(exported), set())

    def test_versions(self):
        self.assertIn(self.pkg_config("--modversion").strip(), self.succeed("--version").stdout)
        self.build("#include <brio/ioengine.h>\n_Static_assert(BRIO_ENGINE_VERSION == "
                   + self.pkg_config("--variable=engine_version") + ', "");')


class Example(Building):
    def setUp(self):
        super().setUp()
        self.build(EXAMPLE, "-Wall -Wextra -Werror")

    def test_verify(self):
        self.assertLess(len(EXAMPLE.splitlines()), 100)
        job = "ioengine=external:./e.so slow_delay=3ms size=16k rw=randwrite verify=crc32c"
        outcome = self.passes(job)
        self.assertEqual(outcome.verified, 16384)
        self.assertGreater(self.least_ns(outcome.jobs[0]), 3 * MS)
        self.flip(5000)
        self.assertEqual([verdict for verdict, _ in self.fails(f"{job} verify_only").verdicts],
                         ["corrupt"])

    def test_job_files_and_flags(self):
        for engine in "external:e.so", "./e.so", "e.so", self.folder / "e.so":
            self.write("a.fio", f"[global]\nioengine={engine}\nslow_delay=2ms\n{JOB}"
                                "[b]\nioengine=null\nsize=4k\n")
            self.assertGreater(self.least_ns(self.report("a.fio")["jobs"][0]), 2 * MS)
        self.write("a.fio", f"{JOB}ioengine=e.so\n")
        for line in ("--slow_delay=4ms a.fio",
                     "--name=a --size=8k --rw=write --slow_delay=4ms --ioengine e.so"):
            self.assertGreater(self.least_ns(self.report(line)["jobs"][0]), 4 * MS)

    def test_sweep_and_compare(self):
        self.write("a.fio", f"{JOB}ioengine=e.so\n")
        self.succeed("a.fio --sweep=slow_delay=2ms,5ms --output-format=json --output=s.json")
        low, high = map(self.least_ns, json.loads(self.read("s.json"))["jobs"])
        self.assertTrue(low > 2 * MS and high > 5 * MS, (low, high))
        self.assertIn("new: a.fio slow_delay=2ms", " ".join(self.attempt(
            "compare a.fio --a slow_delay=1ms --b slow_delay=2ms --pairs=2").stdout.split()))

    def test_help(self):
        self.assertRegex(self.succeed("--enghelp=external:./e.so").stdout,
                         r"\Aslow: pread.*\nslow_delay +: How long")
        self.assertIn("1ms", self.succeed("--enghelp=./e.so,slow_delay").stdout)
        self.refuse("--enghelp=./none.so", "./none.so", "No such file")

    def test_bad_job_files(self):
        for lines, *mentions in (
                ("slow_delay=1\nioengine = e.so ; ours", "a.fio:4", "below that ioengine="),
                ("slow_dlay=1\nioengine=e.so", "a.fio:4", "did you mean 'slow_delay'"),
                ("ioengine=e.so\nslow_delay=1s", "a.fio:5", "under a second"),
                ("ioengine=e.so\n[b]\nsize=4k\nslow_delay=1", "a.fio:7", "these do: slow")):
            self.write("a.fio", f"{JOB}{lines}\n")
            self.refuse("a.fio", *mentions)


class OnHosts(Building, SshCase):
    def test_options_reach_the_hosts(self):
        self.build(EXAMPLE)
        self.write("a.fio", f"{JOB}ioengine=./e.so\nverify=crc32c\n")
        line = "--client=node1 --client=node2 --slow_delay=4ms a.fio"
        self.refuse(line, "node", "./e.so", "No such file")
        shutil.copy(self.folder / "e.so", self.home)
        self.assertEqual([self.least_ns(job) > 4 * MS
                          for job in by_host(self.report(line)).values()], [True, True])


class Refusals(Building):
    @cases({
        "fio's": (FOR_FIO, "", "a plugin for fio"),
        "fio's, with no constructor": ("int ioengine;", "", "a plugin for fio"),
        "version": (SPARSE.replace("BRIO_ENGINE(", "#undef BRIO_ENGINE_VERSION\n"
                                   "#define BRIO_ENGINE_VERSION 99\nBRIO_ENGINE("), "",
                    "version 99"),
        "no entry": (SPARSE.replace("BRIO_ENGINE(sparse_engine);", ""), "", "BRIO_ENGINE()"),
        "function": (SPARSE, "-Dtext_hash=lacking", "undefined symbol: lacking"),
        "no name": (SPARSE, "-DNAME=0", "needs a name"),
        "taken name": (SPARSE, "'-DNAME=\"psync\"'", "called psync"),
        "general option": (SPARSE, "'-DOPTION=\"bs\"'", "option bs"),
        "another engine's option": (SPARSE, "'-DOPTION=\"uri\"'", "option uri"),
        "no config": (SPARSE, "-DCONFIG_BYTES=0", "config_bytes"),
        "no execute": (SPARSE, "-DEXECUTE=0", "needs execute()"),
        "no close": (SPARSE, "-DCLOSE=0", "close()"),
    })
    def test_object(self, _, source, options, cause):
        self.build(source, options)
        self.refuse("--name=a --size=4k --rw=write --ioengine=./e.so", "ioengine=./e.so", cause)

    def test_paths(self):
        self.write("source.c", FOR_FIO)
        os.mkfifo(self.folder / "pipe")
        for path, cause in (("none.so", "No such file"), ("", "a path is missing"),
                            (".", "not a shared object"), ("pipe", "not a shared object"),
                            ("source.c", "ELF header")):
            self.refuse(f"--name=a --size=4k --ioengine=external:{path}", cause)

    def test_target_with_only_the_required_operations(self):
        self.build(SPARSE)
        job = "--name=a --ioengine=./e.so --size=16k"
        for options in "--rw=read --pre_read=1", "--rw=randwrite --fsync=1", "--rw=trim":
            self.succeed(f"{job} --sparse_size=16k {options}")
        for options, cause in (("--rw=read", "no create()"),
                               ("--rw=read --sparse_size=4k", "no create()"),
                               ("--rw=write --sparse_size=16k --unlink=1", "not supported"),
                               ("--rw=write --sparse_size=16k --end_syncfs=1", "not supported"),
                               ("--file_ops=create --nrfiles=2", "file_ops")):
            self.refuse(f"{job} {options}", cause)


class Own(VerifyCase):
    def binary(self):
        return self._root / "bin/brio"

    def setUp(self):
        require("plugins")
        super().setUp()
        self.binary().parent.mkdir()
        install_program(settings.binary, self.binary())

    def test_brio_links_none_of_their_libraries(self):
        libraries = output_of("ldd", settings.binary)
        self.assertIn("liburing", libraries)
        self.assertNotRegex(libraries, "libnbd|librbd|librados|libceph|libcurl|libexpat")

    @cases(sorted(path.parent.name for path in ROOT.glob("engines/*/options.c")))
    def test_a_missing_one_names_its_package(self, name):
        self.assertNotIn(name, self.succeed("--enghelp").stdout.split())
        for line in f"--name=a --size=4k --ioengine={name}", f"--enghelp={name}":
            self.refuse(line, f"the package brio-{name}")

    @needs("the nbd engine")
    @cases(["bin", "lib/brio"])
    def test_places(self, folder):
        (self._root / folder).mkdir(parents=True, exist_ok=True)
        shutil.copy(Path(settings.binary).with_name("brio-nbd.so"), self._root / folder)
        self.assertIn("nbd", self.succeed("--enghelp").stdout.split())
        self.refuse("--name=a --ioengine=nbd", "needs uri=")
