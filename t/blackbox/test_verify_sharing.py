"""Jobs that use one range: a reader knows what the run wrote, and a misfit is refused."""

from .harness import KIB, VerifyCase, cases, flags

UNALIGNED = "bs_unaligned bsrange=1k-16k"
READ = "stonewall rw=read"


def jobs(*own, common=""):
    """The options of jobs a, b and so on, which all use one range."""
    each = [f"filename=x size=64k rw=write verify=crc32c {common} {options}" for options in own]
    return each[0] + "".join(f" name={name} {job}" for name, job in zip("bcd", each[1:]))


class Readers(VerifyCase):
    CHECKERS = [READ, f"{READ} bs=16k", "stonewall rw=randread verify_async=2",
                "wait_for=a rw=read", "stonewall verify_only"]

    @cases(CHECKERS)
    def test_a_run_that_was_dropped_whole(self, reader):
        options = jobs("do_verify=0", reader, common="directory=mnt")
        rig = self.faultfs()
        outcome = self.passes(options)
        self.assertEqual((outcome.verified, outcome.verifies[1]["cannot_see"]), (64 * KIB, []))
        rig.close()
        self.faultfs("write,file=x,drop")
        self.assertEqual(self.fails(options).verdicts, [("stale", 0)])

    @cases(CHECKERS)
    def test_a_dropped_overwrite(self, reader):
        self.faultfs("write,at=8192,nth=2,drop")
        options = jobs("do_verify=0 loops=2", reader, common="directory=mnt")
        self.assertEqual(self.fails(options).verdicts, [("stale", 8192)])

    def test_a_dropped_write_of_a_later_stage(self):
        self.faultfs("write,at=8192,nth=2,drop")
        options = jobs("", "stonewall do_verify=0", READ, common="directory=mnt")
        self.assertEqual(self.fails(options).verdicts, [("stale", 8192)])

    @cases({"rw=randwrite io_size=16k": 16, "size=32k": 32})
    def test_blocks_that_nobody_wrote_raise_no_alarm(self, writer, kib):
        outcome = self.passes(jobs(f"do_verify=0 {writer}", f"{READ} bs=8k"))
        self.assertEqual(outcome.verified, kib * KIB)
        self.assertEqual(outcome.findings["unverifiable-blocks"]["evidence"],
                         {"unchecked_bytes": (64 - kib) * KIB})

    def test_blocks_of_an_earlier_command_are_checked_too(self):
        self.passes(jobs(""))
        self.flip(60 * KIB + 100, "x")
        self.assertEqual(self.fails(jobs("io_size=16k", READ)).verdicts, [("corrupt", 60 * KIB)])

    @cases({"covered by a later stage": ("bs=16k", "stonewall", READ),
            "after a job without verify": ("verify=0", "stonewall io_size=16k", READ),
            "a pattern from a job without verify":
                ("verify=0 buffer_pattern=0xaa", f"{READ} verify=pattern verify_pattern=0xaa"),
            "a part block": ("size=10000", "stonewall size=10000 verify_only"),
            "a reader that stops short of a writer":
                ("size=8k", "stonewall offset=8k", "rw=read io_size=8k"),
            "the same holes": ("rw=write:1k", "stonewall rw=read:1k")})
    def test_runs(self, _, *own):
        self.assertGreater(self.passes(jobs(*own)).verifies[-1]["verified_bytes"], 0)

    @cases({"at once": (("", "rw=read"), "stonewall"),
            "smaller reads": (("bs=16k", READ), "verify_interval=4096"),
            "cut blocks": (("bs=16k", "stonewall io_size=8k", f"{READ} bs=16k"),
                           "verify_interval=4096"),
            "no verify": (("", "stonewall verify=0 io_size=8k", READ), "no blocks to check"),
            "trims": (("trim_percentage=50", READ), "trim_percentage"),
            "another pattern": (("verify_pattern=0x11", f"{READ} verify_pattern=0x22"), "differ")})
    def test_refused(self, _, own, way_out):
        self.refuse(flags(jobs(*own)), "cannot verify x", way_out)


class Writers(VerifyCase):
    @cases({"sizes": ("", "bs=16k"), "holes": ("bs=16k", "bs=16k rw=write:4k"),
            "offsets": ("", "offset=1k"), "copies": ("numjobs=3 dedupe_percentage=30",),
            "one byte": ("verify=pattern verify_pattern=0xaa",
                         f"verify=pattern verify_pattern=0xaaaa {UNALIGNED}")})
    def test_writers_that_fit(self, _, *own):
        self.passes(jobs(*own))
        self.passes(jobs(*own, common="verify_only"))
        self.flip(10000, "x")
        self.assertTrue(self.fails(jobs(*own, common="verify_only")).blames("x", 10000))

    @cases({"unaligned sizes": (("", UNALIGNED), "bs_unaligned"),
            "no room": (("", "offset=20"), "align"),
            "no room, and no check yet": (("do_verify=0", "do_verify=0 offset=20"), "align"),
            "checksums": (("", "verify=crc16"), "differ"),
            "no verify": (("", "verify=0"), "no blocks"),
            "trims": (("rw=trimwrite numjobs=2",), "trim"),
            "mmap": (("ioengine=mmap numjobs=2",), "mmap"),
            "one file twice": (("filename=./x",), "twice"),
            "phases": (("verify=pattern verify_pattern=0xaabbcc bsrange=4k-8k numjobs=2",),
                       "starts afresh")})
    def test_refused(self, _, own, cause):
        self.refuse(flags(jobs(*own)), "cannot verify", cause)

    def test_a_copy_finds_its_own_earlier_write(self):
        options = jobs("numjobs=2 do_verify=0", common="loops={}")
        self.passes(options.format(1))
        self.assertIn("stale", dict(
            self.fails(options.format("2 verify_only verify_state_load=0")).verdicts))


class Stages(VerifyCase):
    OVERWRITE = "stonewall rw=randwrite io_size=16k"

    def test_verify_only_of_stages_with_one_cell(self):
        options = jobs("bs=16k", self.OVERWRITE, common="verify_interval=4k {}")
        self.passes(options.format("", ""))
        self.passes(options.format("verify_only", "verify_only"))

    def test_verify_only_of_stages_that_cut_each_other(self):
        self.passes(jobs("bs=16k", self.OVERWRITE))
        self.refuse(flags(jobs("bs=16k", self.OVERWRITE, common="verify_only")),
                    "job a", "job b", "verify_interval=4096")

    @cases(["--verify_only job.fio", "job.fio --verify_only"])
    def test_verify_only_of_a_file_with_a_checking_stage(self, line):
        self.write("job.fio", """
            [global]
            filename=f
            size=256k
            rw=write
            verify=crc32c
            [fill]
            do_verify=0
            [check]
            stonewall
            verify_only
            """)
        self.succeed("job.fio")
        checks = self.report(line)["brio"]["verify"]
        self.assertEqual([check["verified_bytes"] for check in checks], [256 * KIB] * 2)
        self.flip(5000, "f")
        self.assertIn("verify failed", self.attempt(line).stderr)

    def test_a_stage_that_never_began(self):
        self.passes(jobs("", self.OVERWRITE))
        self.passes(jobs(""))
        run = self.refuse(flags(jobs("", self.OVERWRITE, common="verify_only")), "did not begin")
        self.assertNotIn("verify failed", run.stderr)
