"""The state file, and the triggers that stop a job so that it can be checked later."""

from .harness import DATA, KIB, VerifyCase, cases, flags

JOB = "rw=randwrite bs=4k size=32k verify=crc32c"
ENDLESS = f"{JOB} time_based runtime=50 thinktime=1ms"
STATE = "local-a-0-verify.state"
CHECK = "verify_only verify_state_load=1"


class StateFile(VerifyCase):
    @cases({"": [STATE], "verify_state_save=0": [], "aux-path=aux": [f"aux/{STATE}"]})
    def test_place(self, options, names):
        (self.folder / "aux").mkdir()
        self.passes(f"{JOB} {options}")
        self.assertEqual(set(self.sizes()), {DATA, *names})

    @cases({"verify_only": True, CHECK: True, "rw=randread verify_state_load=1": True,
            "verify_only verify_state_load=0": False})
    def test_only_a_state_shows_that_a_whole_run_was_lost(self, options, shows):
        self.passes(JOB)
        earlier = self.read()
        self.passes(JOB)
        self.patch(0, earlier)
        if shows:
            self.assertEqual(self.fails(f"{JOB} {options}").verdicts, [("stale", 0)])
        else:
            self.assertIn("whole run", self.passes(f"{JOB} {options}").cannot_see)

    def test_an_old_state_raises_no_alarm(self):
        self.passes(JOB)
        self.passes(f"{JOB} verify_state_save=0")
        self.assertIn("stale", self.passes(f"{JOB} {CHECK}").cannot_see)

    @cases([0, 20 * KIB])
    def test_an_old_state_hides_no_stale_block(self, offset):
        self.passes(JOB)
        old = self.read()[offset:offset + 4 * KIB]
        self.passes(f"{JOB} verify_state_save=0")
        self.patch(offset, old)
        self.assertEqual(self.fails(f"{JOB} verify_only").verdicts, [("stale", offset)])

    @cases(["", "verify_pattern=0xab"])
    def test_an_old_state_of_writes_that_were_cut_elsewhere(self, options):
        job = f"rw=randrw size=64k bsrange=1k-8k bs_unaligned randrepeat=0 verify=crc32c {options}"
        self.passes(f"{job} io_size=256k randseed=1")
        self.passes(f"{job} io_size=256k randseed=2 verify_state_save=0")
        run = self.refuse(flags(f"{job} io_size=256k verify_only"), "a later run has written")
        self.assertNotIn("verify failed", run.stderr)

    def test_an_old_state_of_a_timed_job_is_no_pass(self):
        job = f"{JOB} time_based runtime=50ms"
        self.passes(job)
        self.passes(f"{job} verify_state_save=0")
        self.refuse(flags(f"{job} verify_only"), "a later run has written")

    @cases({"runtime=5": "runtime", "ramp_time=10ms": "ramp", "randrepeat=0 io_size=8k": "seed"})
    def test_a_job_that_needs_one(self, options, word):
        self.passes(f"{JOB} {options} verify_state_save=0")
        self.refuse(flags(f"{JOB} {options} verify_only"), word, STATE)

    def test_each_target_keeps_its_own(self):
        job = f"{JOB} time_based runtime=20ms"
        self.passes(f"{job} filename=d1")
        earlier = self.read("d1")
        for name in "d1", "d2", "d3":
            self.passes(f"{job} filename={name}")
        for name in "d1", "d2", "d3":
            self.assertEqual(self.passes(f"{job} filename={name} {CHECK}").cannot_see, "")
        self.patch(0, earlier, "d1")
        self.assertEqual(self.fails(f"{job} filename=d1 verify_only").verdicts[0][0], "stale")

    def test_it_follows_a_target_that_has_moved(self):
        self.passes(f"{JOB} filename=d1")
        (self.folder / "d1").rename(self.folder / "moved")
        self.assertEqual(self.passes(f"{JOB} filename=moved {CHECK}").cannot_see, "")

    def test_it_follows_an_earlier_target_that_has_moved(self):
        job = f"{JOB} time_based runtime=20ms"
        self.passes(f"{job} filename=d1")
        earlier = self.read("d1")
        for name in "d1", "d2", "d3":
            self.passes(f"{job} filename={name}")
        (self.folder / "copy").write_bytes(self.read("d1"))
        self.assertEqual(self.passes(f"{job} filename=copy {CHECK}").cannot_see, "")
        self.patch(4 * KIB, earlier[4 * KIB:8 * KIB], "copy")
        self.assertEqual(self.fails(f"{job} filename=copy {CHECK}").verdicts, [("stale", 4 * KIB)])

    def test_a_bare_pattern_does_not_say_which_target_has_moved(self):
        job = f"{JOB} verify=pattern verify_pattern=0xa1"
        self.passes(f"{job} filename=d1 number_ios=2")
        self.passes(f"{job} filename=d2")
        (self.folder / "copy").write_bytes(self.read("d1"))
        self.refuse(flags(f"{job} filename=copy number_ios=2 {CHECK}"), "other targets")
        self.passes(f"{job} filename=copy number_ios=2 verify_only")

    @cases(["verify=crc32c", "verify=pattern verify_pattern=0xa1"])
    def test_a_target_that_has_lost_its_end_is_no_pass(self, options):
        job = f"filename={DATA} rw=write {options}"
        self.make_data(32 * KIB)
        self.passes(job)
        self.assertEqual(self.passes(f"{job} verify_only").verified, 32 * KIB)
        (self.folder / DATA).write_bytes(self.read()[:24 * KIB])
        self.refuse(flags(f"{job} verify_only"), "changed its size")
        self.assertEqual(self.passes(f"{job} verify_only verify_state_load=0").verified, 24 * KIB)
        self.assertEqual(self.fails(f"{job} verify_only size=32k").verdicts, [("lost", 24 * KIB)])

    def test_it_is_refused_for_other_targets(self):
        self.passes(f"{JOB} filename=d1 verify_state_save=0")
        self.passes(f"{JOB} filename=d2")
        self.refuse(flags(f"{JOB} filename=d1 {CHECK}"), "other targets")
        self.assertIn("whole run", self.passes(f"{JOB} filename=d1 verify_only").cannot_see)

    def test_it_keeps_a_seed_that_was_drawn(self):
        job = f"{JOB} size=1m number_ios=10 randrepeat=0"
        self.passes(job)
        self.assertEqual(self.passes(f"{job} {CHECK}").verified, 40 * KIB)

    @cases({"flushed_writes 8": ("flushed_writes 9", "damaged"), "state 3": ("state 4", "later"),
            "brio": ("fio", "not one of")})
    def test_edited(self, old, new, cause):
        self.passes(JOB)
        self.write(STATE, self.read(STATE).decode().replace(old, new))
        self.refuse(flags(f"{JOB} {CHECK}"), STATE, cause)

    def test_missing(self):
        self.passes(f"{JOB} verify_state_save=0")
        self.refuse(flags(f"{JOB} {CHECK}"), STATE, "No such file")

    @cases(["bs=8k", "rw=write", "verify=meta", "verify_interval=1k"])
    def test_of_another_job(self, options):
        self.passes(JOB)
        self.refuse(flags(f"{JOB} {CHECK} {options}"), STATE, "other")

    def test_one_that_cannot_be_saved_is_a_finding(self):
        (self.folder / STATE).mkdir()
        self.assertIn("state-not-saved", self.passes(JOB).findings)

    @cases(["verify_state_save=1", "aux-path=absent"])
    def test_one_that_was_asked_for_must_be_saved_first(self, options):
        (self.folder / STATE).mkdir()
        data = self.make_data(32 * KIB)
        self.refuse(flags(f"{JOB} {options}"), "absent" if "absent" in options else STATE)
        self.assertEqual(self.read(), data)

    def test_a_missing_aux_path_is_refused_before_layout(self):
        self.refuse(flags(f"{JOB} aux-path=absent"), "--aux-path", "absent")
        self.assertEqual(list(self.folder.iterdir()), [])


class Triggers(VerifyCase):
    def assert_stopped_and_checkable(self, run):
        self.assertEqual((run.status, run.stderr), (0, ""))
        self.assertLess(run.seconds, 40)
        self.assertEqual(self.state("seen")["complete"], 1)
        written = run.json["jobs"][0]["write"]["io_bytes"]
        self.assertGreater(written, 0)
        self.assertEqual(self.state("seen")["flushed_writes"] * 4 * KIB, written)
        self.assertEqual(self.passes(f"{ENDLESS} thinktime=0 {CHECK}").verified,
                         min(written, 32 * KIB))

    def start_with(self, flag):
        return self.start(f"--output-format=json {flag} --trigger='cp {STATE} seen' "
                          f"{flags(ENDLESS)}")

    def test_timeout(self):
        run = self.start_with("--trigger-timeout=1").finish()
        self.assertGreaterEqual(run.seconds, 1)
        self.assert_stopped_and_checkable(run)

    def test_file(self):
        (self.folder / DATA).write_bytes(bytes(32 * KIB))
        run = self.start_with("--trigger-file=stop")
        self.wait_until(lambda: any(self.read()), "a write")
        self.write("stop", "")
        self.assert_stopped_and_checkable(run.finish())
        self.assertNotIn("stop", self.sizes())

    def test_the_command_waits_for_a_trigger(self):
        self.passes(f"{JOB} trigger-file=stop trigger='touch seen'")
        self.assertNotIn("seen", self.sizes())


class FileThatGrew(VerifyCase):
    """In a file that is longer than the region, a walk's holes count towards its size."""

    JOB = "rw=write:4k bs=4k size=64k verify=crc32c"

    def test_a_lost_write_of_the_second_lap_is_found(self):
        self.faultfs("write,at=8192,nth=2,drop")
        self.passes(f"{self.JOB} directory=mnt do_verify=0 end_fsync=1")
        self.patch(128 * KIB, b"more")
        self.assertEqual(self.fails(f"{self.JOB} directory=mnt verify_only").verdicts,
                         [("stale", 8192)])
