"""Each silent fault gets its own verdict, however the check is made."""

from .harness import DATA, KIB, VerifyCase, cases, flags

JOB = "directory=mnt rw=write bs=4k size=64k verify=crc32c"
BLOCK = 32 * KIB
MIDDLE = BLOCK + 2 * KIB

# What the block held before, the fault, and the verdicts with their offsets.
FAULTS = {
    "flipped bit": ("zeros", f"at={MIDDLE + 100},flip", [("corrupt", BLOCK)]),
    "zeroed sector": ("zeros", f"at={MIDDLE},zero=512", [("corrupt", BLOCK)]),
    "misdirected": ("zeros", f"at={BLOCK},misdirect={BLOCK - 4 * KIB}",
                    [("misdirected", BLOCK - 4 * KIB), ("lost", BLOCK)]),
    "lost over zeros": ("zeros", f"at={BLOCK},drop", [("lost", BLOCK)]),
    "lost over a pass": ("pass", f"at={BLOCK},drop", [("stale", BLOCK)]),
    "lost over a run": ("run", f"at={BLOCK},drop", [("stale", BLOCK)]),
    "torn over zeros": ("zeros", f"at={MIDDLE},tear", [("torn", BLOCK)]),
    "torn over a pass": ("pass", f"at={MIDDLE},tear", [("torn", BLOCK)]),
    "torn over a run": ("run", f"at={MIDDLE},tear", [("torn", BLOCK)]),
}

# It drains after each four writes, so a misdirected write cannot overtake the one that it damages.
QUEUE = "iodepth=4 iodepth_batch_complete_min=4"

# The options of the writer, and of the later run that checks if the writer does not.
MODES = {
    "psync": ("", None),
    "libaio": (f"ioengine=libaio {QUEUE} iodepth_batch=4 serialize_overlap=1", None),
    "io_uring": (f"ioengine=io_uring {QUEUE}", None),
    "interval": ("verify_interval=512", None),
    "backlog": ("verify_backlog=5", None),
    "async": ("verify_async=2", None),
    "meta": ("verify=meta", None),
    "later": ("do_verify=0", "verify_only verify_state_load=1"),
}


class Verdicts(VerifyCase):
    def meet(self, fault, writer="", checker=None):
        before, rule, _ = FAULTS[fault]
        (self.folder / DATA).write_bytes(bytes(64 * KIB))
        self.faultfs(f"write,nth={1 if before == 'zeros' else 2},{rule}")
        job = f"{JOB} loops={2 if before == 'pass' else 1} {writer}"
        if before == "run":
            self.passes(job)
        if checker:
            self.passes(job)
        return self.fails(f"{job} {checker or ''}")

    @cases({f"{fault}, {mode}": (fault, mode) for fault in FAULTS for mode in MODES})
    def test_fault(self, _, fault, mode):
        self.assertEqual(self.meet(fault, *MODES[mode]).verdicts, FAULTS[fault][2])

    @cases({
        "flipped bit": ({"first_bad_offset": MIDDLE + 100, "bad_bytes": 1}, "1 byte differs"),
        "zeroed sector": ({"first_bad_offset": MIDDLE, "bad_bytes": 512}, "zeros"),
        "misdirected": ({"belongs_at": BLOCK, "found_write": 8, "expected_write": 7}, f"{BLOCK}"),
        "lost over zeros": ({"bad_bytes": 4 * KIB, "expected_write": 8}, "zeros"),
        "lost over a pass": ({"found_write": 8, "expected_write": 24}, "write 8"),
        "lost over a run": ({"found_write": 8, "expected_write": 8}, "an earlier run"),
        "torn over a pass": ({"first_bad_offset": MIDDLE, "bad_bytes": 2 * KIB}, f"{MIDDLE}"),
    })
    def test_evidence(self, fault, evidence, words):
        failure = self.meet(fault).failures[0]
        self.assertEqual((failure["file"], failure["length"]), (f"mnt/{DATA}", 4 * KIB))
        self.assertEqual({key: failure["evidence"][key] for key in evidence}, evidence)
        self.assertIn(words, failure["message"])

    def test_normal_output_names_file_offset_and_verdict(self):
        self.faultfs(f"write,at={MIDDLE},tear")
        run = self.attempt(flags(JOB))
        self.assertIn(f"torn: mnt/{DATA}, offset {BLOCK}, 4096 bytes", run.stdout)
        self.assertIn("(65536 bytes), bad blocks: 1", run.stdout)

    def test_the_page_cache_does_not_answer(self):
        self.faultfs(f"write,at={MIDDLE},flip", cached=True)
        self.assertEqual(self.fails(f"{JOB} invalidate=0").verdicts, [("corrupt", BLOCK)])

    def test_a_misdirected_read(self):
        self.faultfs(f"read,at={BLOCK},misdirect=0")
        self.assertEqual(self.fails(JOB).verdicts, [("misdirected", BLOCK)])


class AtRest(VerifyCase):
    JOB = "rw=write bs=4k size=1m verify=crc32c"

    def test_neighbours_make_one_range(self):
        self.passes(self.JOB)
        self.patch(8 * KIB, bytes(400 * KIB))
        (failure,) = self.fails(f"{self.JOB} verify_only").failures
        self.assertEqual([failure[key] for key in ("verdict", "offset", "length", "blocks")],
                         ["lost", 8 * KIB, 400 * KIB, 100])

    def test_many_ranges_are_joined_and_none_is_left_out(self):
        self.passes(self.JOB)
        offsets = range(0, 1024 * KIB, 8 * KIB)
        for offset in offsets:
            self.patch(offset, bytes(4 * KIB))
        outcome = self.fails(f"{self.JOB} verify_only")
        self.assertEqual(outcome.verifies[0]["bad_blocks"], len(offsets))
        self.assertLessEqual(len(outcome.failures), 64)
        self.assertTrue(all(outcome.blames(DATA, offset) for offset in offsets))

    def test_a_block_of_another_file(self):
        job = "rw=write size=32k nrfiles=2 verify=crc32c"
        self.passes(job)
        self.patch(4 * KIB, self.read("a.0.1")[4 * KIB:8 * KIB])
        self.assertEqual(self.fails(f"{job} verify_only").verdicts, [("misdirected", 4 * KIB)])

    @cases({"magic": 0, "nonce": 9, "padding": 42, "header's checksum": 45, "checksum": 49,
            "tag": 490, "last byte": 4095})
    def test_a_flipped_bit_in(self, _, place):
        self.passes(self.JOB)
        self.flip(BLOCK + place)
        for checker in "verify_only", "verify_only verify_state_load=0", "rw=read":
            self.assertEqual(self.fails(f"{self.JOB} {checker}").verdicts, [("corrupt", BLOCK)])

    @cases({f"{blocks} {options}": (blocks, options) for options in
            ("bs=32k", "bs=32k verify_interval=16k", "bs=32k verify_async=1")
            for blocks in ((1, 2), (0,), (0, 1, 5), (6, 7))})
    def test_a_reader_with_larger_blocks_blames_only_the_lost(self, _, blocks, options):
        self.passes(self.JOB)
        for block in blocks:
            self.patch(block * 4 * KIB, bytes(4 * KIB))
        outcome = self.fails(f"{self.JOB} rw=read {options}")
        self.assertEqual(outcome.verified, len(self.read()))
        self.assertEqual({verdict for verdict, _ in outcome.verdicts}, {"lost"})
        self.assertEqual([n for n in range(16) if outcome.blames(DATA, n * 4 * KIB)], list(blocks))

    def test_a_lost_block_that_has_no_room_for_a_tag(self):
        job = f"{self.JOB} bs=512 verify_offset=450"
        self.passes(job)
        self.patch(BLOCK, bytes(512))
        self.assertEqual(self.fails(f"{job} rw=read").verdicts, [("lost", BLOCK)])

    @cases([0, 8 * KIB])
    def test_an_earlier_run_shows_without_a_state(self, offset):
        self.passes(self.JOB)
        old = self.read()[offset:offset + 4 * KIB]
        self.passes(self.JOB)
        self.patch(offset, old)
        self.assertEqual(self.fails(f"{self.JOB} verify_only verify_state_load=0").verdicts,
                         [("stale", offset)])
