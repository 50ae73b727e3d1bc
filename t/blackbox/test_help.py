"""What scripts and people ask before they run a job."""

import re
import shlex
from pathlib import Path

from .harness import ENGINES, Case, brio_only, cases, flags

CORE_OPTIONS = Path(__file__).with_name("core_options.txt").read_text().split()
SUBCOMMANDS = "quick check peak qualify compare trend report record".split()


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


@brio_only
class Pages(Case):
    def text(self, line):
        return self.succeed(line).stdout

    def listed_flags(self, line):
        """Those under the page's headings, without the ones that a sentence mentions."""
        body = self.text(line).split("For example:")[1].split("\n\n", 1)[1].split("'brio help")[0]
        body = re.sub(r"(?m)^(  --\S+)  .*|^ {26}.*", r"\1", body)
        return set(re.findall(r"(?<!\S)--[a-z-]+", body))

    def test_main_page(self):
        text = self.text("help")
        self.assertEqual(text, self.text("--help"))
        self.assertEqual(text.splitlines()[0], self.text("--version").strip())
        self.assertLess(len(text.splitlines()), 70)
        self.assertLessEqual(max(map(len, text.splitlines())), 80)
        self.assertEqual(re.findall(r"(?m)^  ([a-z]+)  ", text), SUBCOMMANDS + ["help"])
        for flag in "--output=FILE", "--aux-path=DIR", "--eta-interval=TIME":
            self.assertIn(flag, text)
        self.assertNotIn("=VALUE", text)

    @cases(SUBCOMMANDS)
    def test_subcommand_page(self, word):
        text = self.text(f"{word} --help")
        self.assertEqual(text, self.text(f"help {word}"))
        self.assertIn(f"Usage: brio {word} ", text)
        self.assertLessEqual(max(map(len, text.splitlines())), 80)
        examples = re.findall(rf"(?m)^  brio {word} (.*)", text)
        self.assertTrue(examples)
        for example in examples:
            used = {a.split("=")[0] for a in shlex.split(example) if re.match(r"--\w", a)}
            self.assertEqual(used - self.listed_flags(f"help {word}"), set())

    def test_every_flag_is_on_a_page(self):
        known = re.findall(r"(?m)^(--\S+) +: (?!Not supported)", self.text("--cmdhelp=all"))
        pages = [self.listed_flags(f"{word} --help") for word in ["", *SUBCOMMANDS]]
        self.assertEqual(set(known), set().union(*pages))

    def test_a_page_has_only_the_flags_of_its_subcommand(self):
        self.assertEqual(self.listed_flags("help record"), {"--output", "--under", "--job-file"})
        self.assertEqual({"--files", "--sweep"} & self.listed_flags("help check"), set())
        self.refuse("check etcd --purge=none", "does not apply to brio check", "brio help purge")

    @cases({"help rate_cycle": "rate_iops_min", "help --bs=4k": "block size",
            "help --purge": "applies to: qualify\n", "--cmdhelp=html": "--html=FILE",
            "help io_uring": "fixedbufs", "help verify": "with pattern_hdr", "help help": "--help"})
    def test_topic(self, line, expected):
        self.assertIn(expected, self.text(line))

    def test_job_file_named_help(self):
        self.write("help", "[a]\nioengine=null\nsize=4k\n")
        self.assertIn("Usage:", self.text("help"))
        self.assertEqual(len(self.report("./help")["jobs"]), 1)

    def test_texts_stand_alone(self):
        vague = r"(?i)\b(those|folder|figure|flush(ed)?|that (set|group|window|thread|priority))\b"
        lines = self.text("--cmdhelp=all").splitlines()
        self.assertEqual([line for line in lines if re.search(vague, line)], [])
