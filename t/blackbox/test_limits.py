"""Each limit admits its own value and refuses the next, and so do products that cannot fit."""

import os

from .harness import KIB, MIB, Case, brio_only, cases, flags, needs

CAPPED = {"wrapper": ["prlimit", f"--as={4 << 30}"]}
CAP = "4096 MiB that ulimit -v allows"
NULL = "[global]\nioengine=null\nsize=4k\n"
LONG_WAY = "./" * 2000


@brio_only
@needs("no sanitizer")
class Limits(Case):
    def parses(self, text, **how):
        self.write("job.fio", text)
        self.succeed("--parse-only job.fio", **CAPPED, **how)

    def refuses(self, text, *mentions, **how):
        self.write("job.fio", text)
        self.refuse("job.fio", *mentions, **CAPPED, **how)

    @cases({"iodepth": 65536, "numjobs": 65536, "nrfiles": 1 << 24, "bs": 1 << 36})
    def test_option(self, option, limit):
        self.succeed("--parse-only " + flags(f"ioengine=null {option}={limit}"), **CAPPED)
        self.refuse(flags(f"size=1m {option}={limit + 1}"), f"{option}={limit + 1}", str(limit),
                    **CAPPED)

    def test_jobs_add_up(self):
        self.refuses(f"{NULL}numjobs=32768\n[a]\n[b]\n[c]\nnumjobs=1", "numjobs", "65536")

    def test_sections(self):
        self.refuses("[a]\n" * 65537, "job.fio:65537", "65536 jobs")

    def test_options_in_sections(self):
        self.parses("[global]\nbs=4k\n[a]\n" * 4096)
        text = "[global]\n" + "filename=f\n" * 2048 + "[a]\n" * 2048
        self.refuses(text, "job.fio:4097", "4194304 options")

    def test_options_in_copies(self):
        text = "[a]\nnumjobs=2048\n" + "bs=4k\n" * 2047
        self.parses(text)
        self.refuses(text + "bs=4k\n", "numjobs", "4194304 options")

    def test_priority_shares(self):
        text = "[a]\nioengine=io_uring\ncmdprio_bssplit=" + ":".join(
            f"{512 * size}/1" for size in range(1, 1025))
        self.parses(text)
        self.refuses(text + ":1g/1", "job.fio:3", "1024")

    def test_value(self):
        text = "[a]\ndescription=" + "x" * (16 * MIB)
        self.parses(text)
        self.refuses(text + "x", "job.fio:2: description", "16 MiB")

    def test_values_in_sections(self):
        self.refuses("[global]\ndescription=" + "x" * MIB + "\n[a]" * 256, "job.fio:257", "256 MiB")

    def test_variables(self):
        env = {"V": "x" * (64 * KIB)}
        self.parses("[a]\ndescription=" + "${V}" * 256, env=env)
        self.refuses("[a]\ndescription=" + "${V}" * 200000, "description", "16 MiB", env=env)
        self.refuses("[a]\n" + "description=${V}\n" * 200000, "description", "256 MiB", env=env)

    def test_size_of_job_files(self):
        text = "[a]\n" + "include part\n" * 63
        self.write("part", ";" * MIB)
        self.parses(text.ljust(MIB, ";"))
        self.refuses(text.ljust(MIB + 1, ";"), "part", "64 MiB")

    def test_nesting_of_includes(self):
        for depth in range(1, 33):
            self.write(str(depth), f"include {depth + 1}")
        self.write("33", "bs=4k")
        self.parses("[a]\ninclude 2")
        self.refuses("[a]\ninclude 1", "includes", "32 deep")

    def test_count_of_includes(self):
        self.write("part", "")
        self.parses("[a]\n" + "include part\n" * 10000)
        self.refuses("[a]\n" + "include part\n" * 10001, "job.fio:10002", "10000 includes")

    def test_paths_of_options(self):
        self.write("part", "bs=4k\n" * 300000)
        self.refuses(f"[a]\ninclude {LONG_WAY}part", "job.fio:2", "paths of job files", "1024 MiB")

    @cases(["[global]", "[b]", "[b]\nbs=4k", "${UNSET}"])
    def test_lines_that_set_nothing_keep_no_path(self, line):
        self.write("part", f"{line}\n" * 1200000)
        self.write("job.fio", f"[a]\ninclude {LONG_WAY}part")
        self.succeed("--parse-only --section=a job.fio", **CAPPED)

    def test_includes_that_fan_out(self):
        for depth in range(8):
            self.write(str(depth), f"include {depth + 1}\n" * 100)
        self.write("8", "")
        self.refuses("[a]\ninclude 0", "10000 includes")

    @cases(["buffer_pattern", "verify_pattern"])
    def test_a_pattern_is_kept_once(self, option):
        self.write("pat", "x" * (16 * MIB))
        self.parses(f"[global]\n{option}='pat'\n" + "[a]\n" * 1000)
        self.parses(f"[a]\n{option}='pat'\n" * 1000)
        self.write("job.fio", f"[a]\n{option}='pat'")
        self.succeed("--parse-only job.fio --sweep=iodepth=" + ",".join(map(str, range(1, 1000))),
                     **CAPPED)

    @cases({"[global]": "verify_pattern='pat'", "[a]": "buffer_pattern='pat'",
            "[b]": "[c]\nbuffer_pattern='pat'", "[d]": "buffer_pattern='/dev/zero'"})
    def test_patterns_that_differ(self, title, line):
        self.write("pat", "x" * (16 * MIB))
        text = title + "".join(f"\n{line}{n}" for n in range(300))
        self.refuses(text, "buffer_pattern", "300 differ", CAP)

    def test_findings_quote_long_texts_in_part(self):
        euro, path = "\N{EURO SIGN}", "./" * 2045 + "part"
        self.write("part", f"description={euro * MIB}\n" + "\n" * 8 + "size=1MiB")
        self.write("job.fio", f"{NULL}[a]\ninclude {path}")
        report = self.report(f"--description={'x' * 4097} " * 200 + "job.fio", **CAPPED)
        *overrides, unit = report["brio"]["findings"]
        self.assertEqual([finding["evidence"] for finding in overrides], 200 * [
            {"option": "description", "flag_value": "x" * 4096 + "...",
             "used_value": euro * 1365 + "...", "origin": f"{path}:1"}])
        self.assertEqual(unit["evidence"], {"option": "size", "value": "1MiB",
                                            "origin": f"...{path[1:]}:10"})
        for finding in overrides[0], unit:
            self.assertLess(len(finding["message"].encode()), 13 * KIB)

    def test_line_of_a_trace(self):
        self.write("job.fio", "[a]\nioengine=null\nread_iolog=trace")
        trace = "fio version 2 iolog\nf add\nf open\n{}\n"
        self.write("trace", trace.format("f read 0 4096".ljust(8191)))
        self.succeed("job.fio", **CAPPED)
        self.write("trace", trace.format("f read 0 4096".ljust(8192)))
        self.refuse("job.fio", "trace:4", "8191", **CAPPED)

    def test_settings_of_a_side(self):
        self.write("job.fio", f"{NULL}[a]")
        self.succeed("compare --parse-only job.fio" + f" --a=description={'x' * 100}" * 10000,
                     **CAPPED)

    def test_points_and_runs(self):
        def sweep(option, count):
            return f" --sweep={option}=" + ",".join(str(n + 1) for n in range(count))

        job = "--parse-only --name=a"
        self.succeed(job + sweep("bs", 64) + sweep("iodepth", 64), **CAPPED)
        self.refuse(job + sweep("bs", 241) + sweep("iodepth", 17), "4096 points", **CAPPED)
        self.succeed(job + sweep("bs", 20) + " --repeat=1000", **CAPPED)
        self.refuse(job + sweep("bs", 177) + " --repeat=113", "20001 runs", "20000", **CAPPED)
        self.refuse(job + " --repeat=1001", "--repeat", "1000", **CAPPED)

    @cases({
        "numjobs=1000 nrfiles=100000": ["numjobs", "100000000 files (nrfiles)"],
        "nrfiles=16m": ["16777216 files (nrfiles)"],
        "nrfiles=4m name=b nrfiles=4m name=c nrfiles=4m": ["3 jobs", "nrfiles"],
        "nrfiles=100000 sweep=iodepth=1..256 repeat=10": ["90 runs (--sweep)", "nrfiles"],
        "sweep=numjobs=1..1024 sweep=nrfiles=1..65536": ["--sweep", "numjobs", "nrfiles"],
        "numjobs=1000 repeat=1000": ["--repeat", "numjobs"],
        "numjobs=10000": ["10000 jobs (numjobs)"],
        "bs=64g": ["bs=68719476736"],
        "bs=1m iodepth=4096 ioengine=libaio": ["bs=1048576 and iodepth=4096"],
        "bs=1g numjobs=4 thread": ["bs=1073741824", "4 jobs at once (numjobs)"],
        "bs=1g rw=rw numjobs=2 thread": ["bs=1073741824", "2 jobs"],
        "lockmem=4g": ["lockmem"],
        "write_lat_log=a log_entries=64m numjobs=2": ["log_entries"],
    })
    def test_product(self, options, mentions):
        self.refuse("--size=1t --rw=write " + flags(options), *mentions, CAP, **CAPPED)

    def test_files_that_are_found(self):
        for number in range(2000):
            self.make_data(1, f"f{number}")
        self.refuse(flags("opendir=. bs=1 numjobs=30000"), "numjobs=30000", CAP, **CAPPED)

    def test_plans_that_outgrow_their_estimate(self):
        self.refuse(flags(f"size=1t nrfiles=100000 filename_format={LONG_WAY}$filenum"),
                    "more than half of the 256 MiB that ulimit -v allows",
                    wrapper=["prlimit", f"--as={256 * MIB}"])

    def test_processes_add_up_against_the_machine(self):
        run = self.refuse("--dry-run " + flags("ioengine=null size=1t bs=1g iodepth=1024 "
                                               "numjobs=1000"), "bs=", "iodepth=1024", "numjobs")
        self.assertRegex(run.stderr, "this machine has|the cgroup allows")

    @cases(["stonewall", "wait_for=a"])
    def test_jobs_that_take_turns_do_not_add_up(self, order):
        if os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGESIZE") < 4 << 30:
            self.skipTest("4 GiB of memory")
        line = "--dry-run --ioengine=null --size=3g --bs=3g --thread --name=a --name=b"
        self.refuse(line, "2 jobs at once", CAP, **CAPPED)
        self.succeed(f"{line} --{order}", **CAPPED)

    def test_a_thousand_threads_run_under_the_cap(self):
        job = self.job("ioengine=null size=4k numjobs=1000 thread group_reporting", **CAPPED)
        self.assertEqual(job["read"]["total_ios"], 1000)
