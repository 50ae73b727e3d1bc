"""file_ops: what its operations do to a tree, seen in the files and in the system calls."""

import collections
import errno
import os
import signal

from .harness import KIB, Case, brio_only, cases, flags, needs
from .harness.hosts import JSON, TWO, SshCase
from .harness.prerequisites import require
from .harness.trees import ENTRY, WAYS, entries, totals

TREE = "nrfiles=12 dir_depth=2 dir_width=2 filesize=10000"
EVERY_OP = "create:read:overwrite:append:stat:setattr:rename:list:delete:mkdir:rmdir"
RING_OPS = "create:read:overwrite:append:stat:rename:delete:mkdir:rmdir"


class TreeCase(Case):
    def setUp(self):
        require("brio")
        super().setUp()

    def work(self, options, **how):
        return self.report(flags(options), **how)

    def files(self, kinds="fr"):
        return entries(self.folder, kinds)

    def file_sizes(self):
        return [path.stat().st_size for path in self.files()]

    def numbers(self, options):
        """Of the files that the job works on, in order."""
        self.work(f"{options} write_lat_log=x log_offset=1")
        return [int(line.split(b",")[4]) for line in self.read("x_lat.1.log").splitlines()]


class Operations(TreeCase):
    def once(self, op, way, moved=0, count=12):
        (row,) = self.work(f"{TREE} file_ops={op} {way} invalidate=0")["brio"]["file_ops"]
        self.assertEqual([row[key] for key in ("job", "op", "count", "errors", "bytes")],
                         ["a", op, count, 0, moved])
        self.assertEqual(row["lat_ns"]["N"], count)
        self.assertGreater(row["lat_ns"]["percentile"]["50.000000"], 0)

    @cases(WAYS)
    def test_each_in_turn(self, way):
        self.once("create", way, 120000)
        self.assertEqual(self.file_sizes(), [10000] * 12)
        created = [path.read_bytes() for path in self.files()]
        self.assertEqual(len(set(created)), 12)
        self.once("read", way, 120000)
        self.once("stat", way)
        self.once("list", way, count=4)
        self.once("append", way, 120000)
        self.assertEqual(self.file_sizes(), [20000] * 12)
        self.assertEqual([path.read_bytes()[:10000] for path in self.files()], created)
        self.once("read", way, 240000)
        self.once("overwrite", f"{way} buffer_pattern=0x55", 120000)
        self.assertEqual({path.read_bytes()[:10000] for path in self.files()}, {b"U" * 10000})
        self.assertEqual(self.file_sizes(), [20000] * 12)
        for path in self.files():
            os.utime(path, (1, 1))
        self.once("setattr", way)
        self.assertGreater(min(path.stat().st_mtime for path in self.files()), 1)
        for name in "rf":
            self.once("rename", way)
            self.assertEqual(len(self.files(name)), 12)
        self.once("mkdir", way)
        self.assertEqual([path.is_dir() for path in self.files("m")], [True] * 12)
        self.once("rmdir", way)
        self.once("delete", way)
        self.assertEqual(self.files("frm"), [])

    @cases({"create": "pwrite64", "overwrite": "pwrite64", "append": "pwrite64", "read": "pread64"})
    def test_pieces_and_tail(self, op, call):
        self.work("file_ops=create filesize=10000")
        trace = self.trace(f"file_ops={op} filesize=10000 fsync_on_close=1 invalidate=0",
                           "openat fsync close")
        calls = [each for each in trace.file_calls(call, "openat", "fsync", "close")
                 if each.file.endswith("-f0")]
        self.assertEqual([each.name for each in calls],
                         ["openat", *[call] * 3, *["fsync"] * (op != "read"), "close"])
        self.assertEqual([each.result for each in calls[1:4]], [4096, 4096, 1808])

    @cases({"stat": "newfstatat", "setattr": "utimensat", "rename": "rename", "delete": "unlink",
            "mkdir": "mkdir", "rmdir": "rmdir"})
    def test_one_call_for_each_entry(self, op, call):
        at = {"rename": "renameat", "unlink": "unlinkat", "mkdir": "mkdirat", "rmdir": "unlinkat"}
        names = [call, at.get(call, call)]
        trace = self.trace(f"file_ops={op} nrfiles=9", " ".join(f"?{name}" for name in names))
        self.assertEqual(sum('"./brio-' in " ".join(each.arguments) and each.result == 0
                             for each in trace.calls(*names)), 9)

    def test_io_uring_makes_no_plain_calls(self):
        self.work(f"{TREE} file_ops=create")
        self.work(f"{TREE} file_ops=mkdir")
        trace = self.trace(f"{TREE} file_ops=stat:overwrite:rename ioengine=io_uring iodepth=4"
                           " fsync_on_close=1 number_ios=60", "fsync openat ?rename ?renameat")
        self.assertEqual(sum(totals(trace.report).values()), 60)
        self.assertEqual(trace.file_calls("pwrite64", "fsync") + trace.calls("rename", "renameat"),
                         [])

    @cases(WAYS)
    def test_what_reaches_the_storage(self, way):
        (self.folder / "t").mkdir()
        storage = self.faultfs()
        self.work(f"directory=mnt/t file_ops=create nrfiles=3 filesize=10000 fsync_on_close=1"
                  f" {way}")
        for path in entries(self.folder / "t"):
            self.assertEqual([(each.op, each.size) for each
                              in storage.requests("write", "fsync", "close")
                              if each.file.endswith(path.name)],
                             [("write", 4096), ("write", 4096), ("write", 1808), ("fsync", 0),
                              ("close", 0)])
        self.assertEqual(len(storage.requests("close")), 3)

    @cases(WAYS)
    def test_direct_with_a_tail(self, way):
        for op, moved in ("create", 120000), ("append", 120000), ("read", 240000):
            self.once(op, f"{way} direct=1", moved)
        self.assertEqual(self.file_sizes(), [20000] * 12)

    @cases({"direct=1": "O_DIRECT", "sync=1": "O_SYNC"})
    def test_open_flags(self, option, flag):
        trace = self.trace(f"file_ops=create nrfiles=3 filesize=8k {option}", "openat")
        self.assertEqual([flag in call.arguments[2] for call in trace.file_calls("openat")
                          if "O_EXCL" in call.arguments[2] and "-f" in call.file], [True] * 3)

    def test_end_fsync(self):
        trace = self.trace("file_ops=create end_fsync=1", "syncfs")
        self.assertEqual(len(trace.calls("syncfs")), 1)

    @needs("O_DIRECT")
    @cases({"": 12, "invalidate=0": 0, "tree_rank=1": 12, "loops=3": 36,
            "loops=3 norandommap rw=randread": 12, "loops=2 file_ops=delete/99999:read/1": 24})
    def test_cached_pages_are_dropped(self, option, drops):
        trace = self.trace(f"{TREE} file_ops=read {option}", "fadvise64")
        self.assertEqual(len(trace.file_calls("fadvise64")), drops)


class Shape(TreeCase):
    @cases({"nrfiles=90 dir_depth=2 dir_width=3": [10] * 9, "nrfiles=10 dir_width=4": [2, 2, 3, 3],
            "nrfiles=5 dir_depth=24 dir_width=1": [5], "nrfiles=7": [7],
            "nrfiles=10 dir_width=4 shared_tree=1 numjobs=3": [2, 2, 3, 3]})
    def test_even_spread(self, options, expected):
        self.work(f"file_ops=create {options}")
        self.assertEqual(sorted(collections.Counter(path.parent for path in self.files()).values()),
                         expected)

    @cases({"filesize_split=1k/70:5k/30": [KIB] * 14 + [5 * KIB] * 6, "size=20k": [KIB] * 20,
            "filesize_split=0/50:100/50": [0] * 10 + [100] * 10, "": [0] * 20,
            "filesize=1-20": list(range(1, 21))})
    def test_sizes(self, option, expected):
        report = self.work(f"file_ops=create nrfiles=20 {option}")
        self.assertEqual(sorted(self.file_sizes()), expected)
        self.assertEqual(totals(report, "bytes"), {"create": sum(expected)})

    def test_a_later_command_finds_the_same_files(self):
        tree = "nrfiles=20 dir_width=3 filesize=1k-9k"
        self.work(f"{tree} file_ops=create")
        before = self.sizes()
        report = self.report(f"--readonly {flags(f'{tree} file_ops=read')}".replace("=a", "=b"))
        self.assertEqual(totals(report, "bytes"), {"read": sum(before.values())})
        self.work(f"{tree} file_ops=delete randseed=5")
        self.assertEqual(self.sizes(), before)

    @needs("no sanitizer")
    def test_a_hundred_million_files_are_planned_in_little_memory(self):
        run = self.succeed("--dry-run " + flags(
            "file_ops=stat:create nrfiles=100000000 dir_depth=3 dir_width=50 filesize=0-1"),
            wrapper=["prlimit", f"--data={16 << 20}"])
        self.assertRegex(run.stdout, "100,?000,?000")
        self.assertEqual(os.listdir(self.folder), [])

    @cases({"": 36, "shared_tree=1": 12})
    def test_copies(self, option, files):
        for op, left in ("create", files), ("stat", files), ("delete", 0):
            self.assertEqual(totals(self.work(f"{TREE} file_ops={op} numjobs=3 {option}")),
                             {op: files})
            self.assertEqual(len(self.files()), left)


class Layout(TreeCase):
    @cases({"read": 12, "delete": 0, "create": 12, "rmdir": 0})
    def test_is_not_counted(self, op, left):
        for _ in range(2):
            report = self.work(f"{TREE} file_ops={op} invalidate=0")
            self.assertEqual(totals(report), {op: 12})
            (job,) = report["jobs"]
            self.assertEqual(job["read"]["total_ios"] + job["write"]["total_ios"], 12)
            self.assertEqual(len(self.files("frm")), left)

    def test_create_only(self):
        self.work(f"{TREE} file_ops=delete create_only=1")
        self.assertEqual(self.file_sizes(), [10000] * 12)

    @cases(["", "dir_width=2"])
    def test_only_its_own_files_are_removed(self, shape):
        self.work(f"nrfiles=4 {shape} file_ops=create")
        first = self.files()[0]
        others = {self.folder / "f0", first.with_name("notes"),
                  first.with_name(f"{first.name}.bak"), first.with_name(f"{first.name}0")}
        for path in others:
            path.write_text("kept")
        for op in "create", "delete", "rename":
            self.work(f"nrfiles=4 {shape} file_ops={op} unlink={int(op == 'rename')}")
        self.assertEqual(set(self.folder.rglob("*")), others | {first.parent} - {self.folder})

    @cases(["", "numjobs=3", "numjobs=3 shared_tree=1"])
    def test_unlink_leaves_nothing(self, option):
        self.work(f"{TREE} file_ops=create/50:rename/20:mkdir/30 {option} loops=3 unlink=1")
        self.assertEqual(os.listdir(self.folder), [])

    def test_unlink_of_a_shared_tree_that_more_copies_grew(self):
        self.work(f"{TREE} file_ops=create/90:stat/10 shared_tree=1 numjobs=3 loops=3")
        self.work(f"{TREE} file_ops=stat shared_tree=1 numjobs=2 unlink=1")
        self.assertEqual(os.listdir(self.folder), [])

    @cases({"file_ops=read": "does not exist", "file_ops=setattr": "writes",
            "file_ops=stat unlink=1": "removing"})
    def test_readonly(self, options, cause):
        self.refuse(f"--readonly {flags(f'{TREE} {options}')}", "--readonly", cause)
        self.assertEqual(os.listdir(self.folder), [])


class RealTree(TreeCase):
    @cases(WAYS)
    def test_opendir(self, way):
        for name, size in {"a": 0, "b c": 4096, "d/e": 10000, "d/f/g": 1}.items():
            self.write(f"real/{name}", "x" * size)
        self.write("outside/h", "x")
        (self.folder / "real/link").symlink_to("../outside")
        os.mkfifo(self.folder / "real/pipe")
        before = self.sizes()
        for op, count, moved in ("read", 4, 14097), ("stat", 4, 0):
            for sharing in "", "numjobs=2 shared_tree=1":
                report = self.work(f"opendir=real file_ops={op} invalidate=0 {way} {sharing}")
                self.assertEqual((totals(report), totals(report, "bytes")),
                                 ({op: count}, {op: moved}))
        self.assertEqual(self.sizes(), before)

    def test_each_directory_is_listed_once(self):
        for name in "a", "b", "d/e", "d/f/g":
            self.write(f"real/{name}", "x")
        self.assertEqual(totals(self.work("opendir=real file_ops=list")), {"list": 3})


class Order(TreeCase):
    def test_in_order_in_each_loop(self):
        self.assertEqual(self.numbers("file_ops=stat nrfiles=9 loops=2"), [*range(9)] * 2)

    @cases(["rw=randread", "file_service_type=random"])
    def test_shuffled(self, option):
        numbers = self.numbers(f"file_ops=stat nrfiles=50 {option}")
        self.assertEqual(sorted(numbers), [*range(50)])
        self.assertNotEqual(numbers, sorted(numbers))

    @cases({"rw=randread norandommap": (20, 60), "random_distribution=zipf:1.5": (300, 500)})
    def test_drawn(self, option, least, most):
        numbers = self.numbers(f"file_ops=stat nrfiles=50 number_ios=1000 {option}")
        self.assertEqual(len(numbers), 1000)
        self.assertBetween(max(collections.Counter(numbers).values()), least, most)

    @cases(["create", "delete", "mkdir", "rmdir", "rename"])
    def test_loops(self, op):
        self.assertEqual(totals(self.work(f"{TREE} file_ops={op} loops=3 iodepth=4")), {op: 36})

    def test_a_mix_that_empties_its_tree_makes_every_loop(self):
        report = self.work("file_ops=delete/99999:stat/1 nrfiles=4 loops=3")
        self.assertEqual(totals(report), {"delete": 12, "stat": 0})

    def test_a_job_that_waits_finds_the_tree_as_the_other_left_it(self):
        report = self.work(f"{TREE} file_ops=delete rate_iops=100 name=b {TREE} wait_for=a"
                           " file_ops=stat")
        self.assertEqual(totals(report), {"delete": 12, "stat": 12})

    def test_weights(self):
        counts = totals(self.work("file_ops=stat/70:setattr/20:rename nrfiles=9 number_ios=3000"))
        for op, expected in ("stat", 2100), ("setattr", 600), ("rename", 300):
            self.assertAlmostEqual(counts[op], expected, delta=90)

    def test_a_mix_draws_evenly_from_the_files_that_are_left(self):
        self.work("file_ops=stat/99:delete/1 nrfiles=100 number_ios=7000 write_lat_log=x"
                  " log_offset=1")
        left = {int(ENTRY.fullmatch(path.name)[2]) for path in self.files()}
        hits = collections.Counter(int(line.split(b",")[4])
                                   for line in self.read("x_lat.1.log").splitlines())
        self.assertLess(max(hits[each] for each in left), 2 * min(hits[each] for each in left))

    @cases([f"{EVERY_OP}", f"{EVERY_OP} iodepth=16", f"{RING_OPS} ioengine=io_uring iodepth=16",
            f"{RING_OPS} ioengine=io_uring iodepth=16 iodepth_batch=8 iodepth_batch_complete_min=4",
            f"{EVERY_OP} iodepth=8 iodepth_batch=8 random_distribution=zipf:1.2",
            f"{EVERY_OP} iodepth=4 ramp_time=50ms runtime=100ms time_based rate_iops=2000"])
    def test_a_mix_never_misses_a_file(self, options):
        report = self.work(f"nrfiles=5 filesize=100 number_ios=800 invalidate=0 file_ops={options}")
        self.assertEqual(set(totals(report, "errors").values()), {0})
        if "ramp_time" not in options:
            counts = totals(report)
            self.assertEqual(sum(counts.values()), 800)
            self.assertEqual(len(self.files()), 5 + counts["create"] - counts["delete"])
            self.assertEqual(len(self.files("m")), 5 + counts["mkdir"] - counts["rmdir"])

    @cases(["stat:setattr rate_iops=100", "read:overwrite rate=1000000"])
    def test_one_rate_for_all_operations(self, options):
        report = self.work(f"{TREE} number_ios=21 invalidate=0 file_ops={options}")
        self.assertGreaterEqual(report["jobs"][0]["job_runtime"], 199)
        self.assertBetween(sum(totals(report, "ops_per_sec").values()), 1, 106)

    @cases(["stat", "create", "delete", "stat:delete"])
    def test_runtime(self, op):
        run = self.succeed(f"{JSON} " + flags(
            f"file_ops={op} nrfiles=3 time_based runtime=500ms rate_iops=200 create_fsync=0"))
        self.assertGreaterEqual(run.seconds, 0.5)
        self.assertBetween(sum(totals(run.json).values()), 4, 102)

    def test_slowest_names_the_file(self):
        slowest = self.work("file_ops=setattr")["brio"]["slowest"]
        self.assertIn(self.files()[0].name, str(slowest))

    def test_sweep(self):
        self.succeed(f"--sweep=iodepth=1,2 {flags(f'{TREE} file_ops=delete')}")
        self.assertEqual((self.files(), len(os.listdir(self.folder))), ([], 2))


class Faults(TreeCase):
    def setUp(self):
        super().setUp()
        (self.folder / "t").mkdir()

    def files(self, kinds="fr"):
        return entries(self.folder / "t", kinds)

    def failing(self, options):
        run = self.attempt(f"{JSON} " + flags(f"directory=mnt/t {options}"))
        self.assertBetween(run.status, 1, 123)
        return run

    @cases({"stat iodepth=1": 1, "stat iodepth=32": 32, "stat iodepth=32 ioengine=io_uring": 32,
            "read iodepth=32": 32, "read iodepth=32 ioengine=io_uring": 32})
    def test_calls_in_flight(self, options, depth):
        tree = "nrfiles=64 filesize=1 invalidate=0"
        self.work(f"{tree} directory=t file_ops=create")
        storage = self.faultfs("read,stall" if "read" in options else "path,file=t,from=40,stall")
        run = self.start(flags(f"{tree} directory=mnt/t file_ops={options}"))

        def deepest():
            return max((each.depth for each in storage.requests("path", "read")), default=0)
        self.wait_until(lambda: deepest() >= depth, "the queue to fill")
        storage.release_stalls()
        self.assertEqual((run.finish().status, deepest()), (0, depth))

    @cases(WAYS)
    def test_no_space(self, way):
        storage = self.faultfs(f"write,from=8,errno={errno.ENOSPC}")
        run = self.failing(f"{TREE} file_ops=create {way}")
        self.assertRegex(run.stderr, r"/f\d+: create failed in write\(\): No space")
        self.assertEqual(run.json["jobs"][0]["error"], errno.ENOSPC)
        storage.close()
        self.assertEqual(self.file_sizes(), [10000] * totals(run.json)["create"])

    def test_no_space_for_the_layout(self):
        storage = self.faultfs(f"write,from=3,errno={errno.ENOSPC}")
        self.assertIn("No space", self.failing(f"{TREE} file_ops=read").stderr)
        storage.close()
        self.assertEqual(self.file_sizes(), [10000] * 2)

    @cases(WAYS)
    def test_a_file_that_is_too_short_is_not_counted_as_read(self, way):
        self.work(f"{TREE} directory=t file_ops=create")
        os.truncate(self.files()[5], 100)
        run = self.failing(f"{TREE} directory=t file_ops=read invalidate=0 {way}")
        self.assertRegex(run.stderr, "/f5: .*too short, at 100 bytes")
        self.assertEqual(totals(run.json, "errors"), {"read": 1})

    @cases([f"{code} {way}" for code in ("EACCES", "EIO") for way in WAYS])
    def test_an_error_ends_the_job_or_is_counted(self, words):
        code, way = words.split(" ", 1)
        self.work("nrfiles=6 dir_width=1 directory=t file_ops=create")
        name = self.files()[2].relative_to(self.folder)
        self.faultfs(f"path,file={name},errno={getattr(errno, code)}")
        options = f"nrfiles=6 dir_width=1 file_ops=stat {way}"
        self.assertIn(f"{name}: stat failed: {os.strerror(getattr(errno, code))}",
                      self.failing(options).stderr)
        options += " ignore_error=EACCES" * (code == "EACCES")
        report = self.attempt(f"{JSON} " + flags(
            f"{options} directory=mnt/t continue_on_error=all")).json
        self.assertEqual((totals(report), totals(report, "errors")), ({"stat": 5}, {"stat": 1}))
        self.assertEqual(report["jobs"][0]["total_err"], 1)

    @cases([f"{call} {way}" for call in ("fsync", "close") for way in WAYS])
    def test_a_late_error_counts(self, options):
        call, way = options.split(" ", 1)
        self.faultfs(f"{call},nth=2,errno={errno.EIO}")
        run = self.failing(f"{TREE} file_ops=create fsync_on_close=1 {way}")
        self.assertIn(f"create failed in {call}()", run.stderr)
        self.assertEqual(totals(run.json, "errors"), {"create": 1})

    # FUSE turns a short asynchronous write into EIO.
    @cases(WAYS[:2])
    def test_short_transfers_go_on(self, way):
        self.faultfs("write,short=3000", "read,short=3000")
        for op in "create", "append", "read":
            report = self.work(f"{TREE} directory=mnt/t file_ops={op} {way}")
            self.assertEqual(totals(report, "bytes"), {op: 240000 if op == "read" else 120000})

    @cases(WAYS)
    def test_io_timeout(self, way):
        self.addCleanup(self.faultfs("write,nth=4,stall").release_stalls)
        run = self.start(flags(f"{TREE} directory=mnt/t file_ops=create io_timeout=1 {way}"))
        self.assertEqual(run.wait(), 1)
        self.assertRegex(run.stderr, r"/f\d+: create .*has not completed")

    @cases([f"file_ops=create rate_iops=100 {way}" for way in WAYS] + ["file_ops=stat"])
    def test_interrupt(self, options):
        run = self.start(f"{JSON} " + flags(f"nrfiles=1000000 directory=t unlink=1 {options}"))
        self.wait_until(lambda: os.listdir(self.folder / "t"), "the first file")
        run.send(signal.SIGINT)
        self.assertEqual(run.finish().status, 128)
        self.assertEqual(self.files(), [])


@brio_only
class Refusals(Case):
    @cases({"file_ops=stats": "stats", "file_ops=stat,read": "stat/60:read/40",
            "file_ops=stat:stat": "twice", "file_ops=stat/0": "weight", "file_ops=stat/x": "x",
            "file_ops=stat/100:read": "read", "file_ops=stat/60/read/40": "colons",
            "file_ops=stat/-1:read": "file_ops", "file_ops=stat/nan": "file_ops",
            "dir_depth=2 size=4k": "needs file_ops", "filesize_split=4k/100": "needs file_ops",
            "file_ops=read opendir=. verify=crc32c": "verify",
            "file_ops=delete opendir=.": "opendir",
            "file_ops=stat opendir=. unlink=1": "unlink",
            "file_ops=create name=b file_ops=stat": "stonewall"})
    def test_bad_input(self, options, word):
        self.refuse(flags(options), word)

    @cases(["filename=x", "fsync=1", "bssplit=4k/100", "rwmixread=10", "io_size=1m", "offset=4k",
            "size=50%", "rate=1m", "rate_iops=1,2", "rw=trim", "ioengine=mmap", "dir_width=0",
            "dir_depth=7", "nrfiles=3000000000", "directory=missing", "verify_only=1",
            "filesize_split=4k/70:8k/70", "filesize=1k filesize_split=4k/100",
            "shared_tree=1 numjobs=2", "tree_rank=1 shared_tree=1", "ioengine=filestat",
            "fallocate=posix", "fadvise_hint=random", "create_on_open=1", "overwrite=1",
            "shared_tree=1 directory=.:.", "allow_file_create=0 file_ops=create"])
    def test_option(self, options):
        self.refuse(flags(f"file_ops=stat {options}"), options.partition("=")[0])
        self.assertEqual(os.listdir(self.folder), [])


class Hosts(SshCase):
    @cases({"": 24, "numjobs=2": 48, "shared_tree=1": 12, "shared_tree=1 numjobs=2": 12})
    def test_trees(self, option, files):
        self.assertEqual(totals(self.on_two(f"{TREE} file_ops=create {option}")), {"create": files})
        self.assertEqual(len(entries(self.home)), files)

    @cases(["", "shared_tree=1"])
    def test_a_host_reads_what_the_other_wrote(self, option):
        self.write("job.fio", "\n".join(f"""
            [global] {TREE} {option} verify=crc32c
            [write] file_ops=create
            [read] stonewall file_ops=read tree_rank=$nextrank unlink=1""".split()))
        for host in "node1", "node2":
            (self.folder / host).mkdir()
            self.ssh.at_login(host, f"cd {self.folder / host}")
        run = self.attempt(f"{JSON} {TWO} job.fio")
        self.assertIn("missing", run.stderr + run.stdout)
        for host in "node1", "node2":
            self.ssh.at_login(host, f"cd {self.home}")
        files = 12 if option else 24
        self.assertEqual(totals(self.report(f"{TWO} job.fio")), {"create": files, "read": files})
        self.assertEqual(self.at_home(), [])

    @cases(["stat:setattr", "create:delete dir_width=1"])
    def test_a_host_that_ends_first_leaves_the_other_its_share(self, ops):
        report = self.on_two(f"nrfiles=2 shared_tree=1 unlink=1 rate_iops=100"
                             f" number_ios=1+$rank*50 file_ops={ops}")
        self.assertEqual(sum(totals(report).values()), 52)
        self.assertEqual(self.at_home(), [])
