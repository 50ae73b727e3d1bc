"""What a job asks of the page cache: open flags, advice and syncs."""

from .harness import KIB, Case, brio_only, cases

LETTERS = {"pread64": "r", "pwrite64": "w", "fsync": "S", "fdatasync": "D"}


class Opening(Case):
    def open_flags(self, options):
        """The flags of the descriptor that the job's first I/O used."""
        self.make_data(16 * KIB)
        trace = self.trace(options, "openat")
        opens = [call for call in trace.file_calls("openat") if call.time < trace.ios[0].time]
        return set(opens[-1].arguments[2].split("|"))

    @cases({
        "": set(), "direct=1": {"O_DIRECT"}, "buffered=0": {"O_DIRECT"}, "buffered=1": set(),
        "direct=1 buffered=1": set(), "sync=1": {"O_SYNC"}, "sync=sync": {"O_SYNC"},
        "sync=dsync": {"O_DSYNC"}, "sync=none": set(), "direct=1 sync=1": {"O_DIRECT", "O_SYNC"},
    })
    def test_flags(self, options, expected):
        used = self.open_flags(f"rw=write {options}")
        self.assertEqual(used & {"O_DIRECT", "O_SYNC", "O_DSYNC", "O_TRUNC"}, expected)

    def test_read_job_opens_for_reading_only(self):
        self.assertIn("O_RDONLY", self.open_flags("rw=read"))

    @cases({
        "rw=read": {"SEQUENTIAL"}, "rw=randread": {"RANDOM"}, "fadvise_hint=0": set(),
        "fadvise_hint=random": {"RANDOM"}, "rw=randread fadvise_hint=sequential": {"SEQUENTIAL"},
        "fadvise_hint=noreuse": {"NOREUSE"},
    })
    def test_fadvise_hint(self, options, expected):
        self.make_data(16 * KIB)
        calls = self.trace(f"invalidate=0 {options}", "fadvise64").file_calls("fadvise64")
        self.assertEqual({call.arguments[3].removeprefix("POSIX_FADV_") for call in calls},
                         expected)

    @cases({"": True, "invalidate=1": True, "invalidate=0": False})
    def test_invalidate(self, option, dropped):
        self.make_data(16 * KIB)
        trace = self.trace(option, "fadvise64")
        self.assertEqual(any("POSIX_FADV_DONTNEED" in call.arguments
                             for call in trace.file_calls("fadvise64")
                             if call.time < trace.ios[0].time), dropped)

    @brio_only
    @cases({"": True, "invalidate=0": False})
    def test_timed_job_drops_the_cache_as_it_wraps(self, option, dropped):
        self.make_data(8 * KIB)
        trace = self.trace(f"time_based runtime=500ms thinktime=10ms {option}", "fadvise64")
        self.assertEqual(any(trace.ios[1].time < call.time < trace.ios[2].time
                             for call in trace.file_calls("fadvise64")), dropped)


class Syncs(Case):
    def sequence(self, options):
        for name in "a.0.0", "a.0.1":
            self.make_data(24 * KIB, name)
        trace = self.trace(options, "fsync fdatasync")
        return "".join(LETTERS[call.name] for call in trace.file_calls(*LETTERS)), trace.job

    @cases({
        "": "wwwwww",
        "fsync=1": "wSwSwSwSwSw",
        "fsync=2": "wwSwwSww",
        "fsync=4": "wwwwSww",
        "fdatasync=2": "wwDwwDww",
        "end_fsync=1": "wwwwwwS",
        "fsync=4 end_fsync=1": "wwwwSwwS",
        "fsync_on_close=1": "wwwwwwS",
        "end_fsync=1 nrfiles=2 filesize=8k file_service_type=sequential": "wwwwSS",
        "rw=read fsync=1 end_fsync=1": "rrrrrr",
    })
    def test_sequence(self, options, expected):
        self.assertEqual(self.sequence(f"rw=write {options}")[0], expected)

    def test_fsync_on_close_syncs_each_file_in_turn(self):
        options = "rw=write fsync_on_close=1 nrfiles=2 filesize=8k file_service_type=sequential"
        self.assertRegex(self.sequence(options)[0], r"\AwwSwwS+\Z")

    @cases({"fsync=2": "fsync", "fdatasync=4": "fdatasync"})
    def test_every_written_file_comes_to_be_synced(self, option, name):
        trace = self.trace(f"rw=write nrfiles=2 filesize=64k {option}", name)
        self.assertEqual({call.file for call in trace.file_calls(name)}, {"a.0.0", "a.0.1"})

    @cases(["fsync=2", "fdatasync=2"])
    def test_syncs_are_timed(self, option):
        self.assertEqual(self.sequence(f"rw=write {option}")[1]["sync"]["lat_ns"]["N"], 2)

    @brio_only
    @cases(["fsync=2", "fdatasync=2"])
    def test_syncs_are_counted(self, option):
        self.assertEqual(self.sequence(f"rw=write {option}")[1]["sync"]["total_ios"], 2)

    @cases(["libaio", "io_uring"])
    def test_queued_engine_syncs(self, engine):
        self.make_data(24 * KIB)
        storage = self.faultfs()
        self.job(f"directory=mnt rw=write ioengine={engine} fsync=2 end_fsync=1")
        self.assertEqual("".join(request.op[0] for request in storage.requests("write", "fsync")),
                         "wwfwwfwwf")
