"""What scripts and people ask before they run a job."""

import re
from pathlib import Path

from .harness import ENGINES, Case, brio_only, cases, flags

CORE_OPTIONS = Path(__file__).with_name("core_options.txt").read_text().split()


class Help(Case):
    def test_version(self):
        self.assertRegex(self.succeed("--version").stdout, r"\Afio-3\.\d+\S*\n\Z")

    @brio_only
    def test_version_names_both_programs(self):
        self.assertRegex(self.succeed("--version").stdout, r"\Afio-3\.41-brio-\d+\.\d+\.\d+\n\Z")

    def test_every_format_gives_the_same_version(self):
        version = self.succeed("--version").stdout.strip()
        job = flags("ioengine=null size=4k")
        self.assertEqual(self.report(job)["fio version"], version)
        self.assertEqual(self.succeed(f"--minimal {job}").stdout.split(";")[1], version)
        self.assertIn(version, self.succeed(job).stdout.splitlines())

    def test_help(self):
        text = self.succeed("--help").stdout
        for word in ("--output --output-format= --minimal --terse-version= --section= --parse-only "
                     "--showcmd --readonly --warnings-fatal --eta= --eta-newline= --version "
                     "--status-interval= --cmdhelp= --enghelp= --max-jobs= --alloc-size= json+"
                     ).split():
            self.assertIn(word, text)

    def test_cmdhelp_lists_every_core_option(self):
        listed = re.findall(r"^\s*([\w-]+)", self.succeed("--cmdhelp=all").stdout, re.M)
        self.assertEqual(set(CORE_OPTIONS) - set(listed), set())

    @cases({"rw": "randwrite", "readwrite": "randwrite", "fallocate": "posix", "bs": "4"})
    def test_cmdhelp_describes(self, option, word):
        self.assertIn(word, self.succeed(f"--cmdhelp={option}").stdout)

    @brio_only
    def test_cmdhelp_of_an_unknown_option(self):
        self.refuse("--cmdhelp=iodpeth", "iodpeth", "iodepth")

    def test_enghelp_lists_engines(self):
        words = self.succeed("--enghelp").stdout.split()
        self.assertEqual({*ENGINES, "null"} - set(words), set())

    def test_enghelp_lists_an_engines_options(self):
        text = self.succeed("--enghelp=io_uring").stdout
        for option in "fixedbufs registerfiles sqthread_poll hipri nonvectored force_async".split():
            self.assertIn(option, text)

    @cases([3, 4, 5])
    def test_terse_version_probe(self, version):
        self.succeed(f"--parse-only --terse-version={version}")
