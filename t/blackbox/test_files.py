"""Which files a job uses, how it makes them, and in what order it serves them."""

import itertools

from .harness import DATA, KIB, MIB, Case, brio_only, cases, flags


class Names(Case):
    @cases({
        "size=8k": {DATA: 8},
        "size=8k numjobs=2": {"a.0.0": 8, "a.1.0": 8},
        "size=24k nrfiles=3": {"a.0.0": 8, "a.0.1": 8, "a.0.2": 8},
        "filesize=8k nrfiles=2": {"a.0.0": 8, "a.0.1": 8},
        "size=8k filename=x": {"x": 8},
        "size=8k filename=x numjobs=2": {"x": 8},
        "size=8k filename=x:y": {"x": 4, "y": 4},
        "size=24k filename=x:y:z nrfiles=1": {"x": 24},
        "size=24k filename=x:y:z nrfiles=2": {"x": 12, "y": 12},
        "size=24k filename=x:y nrfiles=3": {"x": 12, "y": 12},
        "size=24k nrfiles=1 filename=x:y:z": {"x": 8, "y": 8, "z": 8},
        r"size=8k 'filename=x\:y'": {"x:y": 8},
        "size=8k directory=d": {"d/a.0.0": 8},
        "size=8k directory=d filename=x": {"d/x": 8},
        "size=8k directory=d:e numjobs=3": {"d/a.0.0": 8, "e/a.1.0": 8, "d/a.2.0": 8},
        "size=8k nrfiles=2 filename_format=$filenum-$jobnum-$jobname": {"0-0-a": 4, "1-0-a": 4},
        "size=8k numjobs=2 filename_format=shared.$filenum": {"shared.0": 8},
        "size=8k directory=d filename_format=new/deep/$jobnum": {"d/new/deep/0": 8},
        "size=8k unlink=1": {},
        "size=8k nrfiles=2 numjobs=2 unlink=1": {},
    })
    def test_files_left(self, options, expected_kib):
        for name in "d", "e":
            (self.folder / name).mkdir()
        self.jobs(f"rw=write {options}")
        self.assertEqual(self.sizes(), {name: kib * KIB for name, kib in expected_kib.items()})

    @cases({"[a] filename=x:y:z nrfiles=1": "xyz", "filename=x:y:z nrfiles=1 [a]": "xyz",
            "[a] filename=x:y:z nrfiles=2 numjobs=2": "xyz", "filename=x:y:z [a] nrfiles=1": "x",
            "filename=x:y:z [global] nrfiles=2 [a]": "xy"})
    def test_nrfiles_shortens_only_the_list_of_an_earlier_section(self, lines, names):
        self.write("a.fio", "\n".join(f"[global] rw=write size=24k {lines}".split()) + "\n")
        self.succeed("a.fio")
        self.assertEqual({name: size for name, size in self.sizes().items() if name != "a.fio"},
                         {name: 24 * KIB // len(names) for name in names})

    @cases({"filesize=8k-64k": (8 * KIB, 64 * KIB), "filesize=10:1m bs=1B,1M": (10, MIB)})
    def test_filesize_range(self, options, low, high):
        self.job(f"nrfiles=8 create_only=1 {options}")
        sizes = self.sizes().values()
        self.assertEqual(len(sizes), 8)
        self.assertGreater(len(set(sizes)), 2)
        for size in sizes:
            self.assertBetween(size, low, high)

    @brio_only
    @cases({"opendir=d nrfiles=2": 2, "nrfiles=2 opendir=d": 3})
    def test_nrfiles_shortens_a_folder(self, options, count):
        (self.folder / "d").mkdir()
        for name in "xyz":
            self.make_data(8 * KIB, f"d/{name}")
        self.assertEqual(len({io.file for io in self.trace(options).ios}), count)

    @brio_only
    def test_a_file_takes_no_size_over_100_percent(self):
        self.make_data(8 * KIB)
        self.refuse(flags("rw=write size=200%"), "size=200%", "block device")

    def test_missing_directory(self):
        self.refuse(flags("rw=write size=8k directory=nowhere"), "nowhere")

    @brio_only
    def test_missing_file_among_several_needs_a_size(self):
        self.make_data(8 * KIB, "x")
        self.refuse(flags("filename=x:absent"), "absent", "size=")


class Removal(Case):
    @brio_only
    @cases(["", "thread"])
    def test_file_stays_until_its_stage_has_ended(self, option):
        self.make_data(16 * KIB, "x")
        jobs = self.jobs(f"filename=x unlink=1 {option} name=b filename=x startdelay=300ms")
        self.assertEqual([job["read"]["io_bytes"] for job in jobs], [16 * KIB] * 2)
        self.assertEqual(self.sizes(), {})

    @brio_only
    def test_job_that_never_starts_removes_only_what_the_run_made(self):
        data = self.make_data(16 * KIB, "old")
        self.make_data(16 * KIB)
        self.faultfs("read,errno=5")
        run = self.attempt(flags("directory=mnt exitall_on_error exit_what=all "
                                 "name=b stonewall filename=old:new size=32k unlink=1"))
        self.assertNotEqual(run.status, 0)
        self.assertEqual(self.read("old"), data)
        self.assertFalse((self.folder / "new").exists())

    @brio_only
    def test_null_engine_removes_nothing(self):
        data = self.make_data(16 * KIB)
        self.job("ioengine=null size=16k unlink=1")
        self.assertEqual(self.read(), data)


class Layout(Case):
    def test_read_job_writes_a_missing_file_first(self):
        job = self.job("size=64k")
        self.assertEqual((job["read"]["io_bytes"], job["write"]["io_bytes"]), (64 * KIB, 0))
        self.assertEqual(len(self.read()), 64 * KIB)
        self.assertNotIn(bytes(512), self.read())

    @cases(["rw=read", "rw=randread", "rw=read size=16k", "rw=read offset=16k", "numjobs=2",
            "direct=1", "overwrite=1", "fallocate=truncate size=16k"])
    def test_read_job_changes_nothing(self, options):
        data = self.make_data(64 * KIB, "x")
        self.jobs(f"filename=x {options}")
        self.assertEqual(self.read("x"), data)

    @brio_only
    @cases(["rw=read", "rw=randread", "direct=1", "fallocate=none", "fallocate=truncate",
            "numjobs=2", "create_on_open=1"])
    def test_read_job_extends_a_short_file(self, options):
        data = self.make_data(10000, "x")
        for job in self.jobs(f"filename=x size=64k {options}"):
            self.assertEqual(job["read"]["io_bytes"], 64 * KIB)
        self.assertEqual(len(self.read("x")), 64 * KIB)
        self.assertEqual(self.read("x")[:len(data)], data)

    def test_write_job_keeps_the_rest_of_a_longer_file(self):
        data = self.make_data(64 * KIB)
        self.job("rw=write size=16k zero_buffers")
        self.assertEqual(self.read(), bytes(16 * KIB) + data[16 * KIB:])

    @cases({"overwrite=0": False, "overwrite=1": True})
    def test_overwrite(self, option, filled):
        self.job(f"rw=write size=64k number_ios=1 {option}")
        self.assertEqual(any(self.read()[4 * KIB:]), filled)

    @cases({
        "none": (4 * KIB, False), "0": (4 * KIB, False), "native": (MIB, True),
        "posix": (MIB, True), "1": (MIB, True), "keep": (4 * KIB, True), "truncate": (MIB, False),
    })
    def test_fallocate(self, mode, size, allocated):
        self.job(f"rw=write size=1m number_ios=1 fallocate={mode}")
        status = (self.folder / DATA).stat()
        self.assertEqual((status.st_size, status.st_blocks * 512 >= MIB), (size, allocated))

    def test_create_only(self):
        run = self.succeed(flags("size=64k nrfiles=2 create_only=1"))
        self.assertEqual(self.sizes(), {"a.0.0": 32 * KIB, "a.0.1": 32 * KIB})
        self.assertNotIn("IOPS=", run.stdout)

    @cases({"create_on_open=0": 4, "create_on_open=1": 1})
    def test_create_on_open(self, option, files):
        self.job(f"rw=write size=64k nrfiles=4 openfiles=1 number_ios=1 io_size=4k {option}")
        self.assertEqual(len(self.sizes()), files)

    @cases(["read", "write"])
    def test_allow_file_create(self, rw):
        options = f"rw={rw} size=8k allow_file_create=0"
        self.refuse(flags(options))
        self.make_data(8 * KIB)
        self.assertEqual(self.job(options)[rw]["total_ios"], 2)


class Service(Case):
    def served(self, options, files=3, blocks=4, calls=""):
        """Reads each file once, and returns the trace."""
        for number in range(files):
            self.make_data(blocks * 4 * KIB, f"a.0.{number}")
        trace = self.trace(f"nrfiles={files} size={files * blocks * 4}k {options}", calls)
        self.assertCountEqual([(io.file, io.offset) for io in trace.ios],
                              [(f"a.0.{number}", block * 4 * KIB)
                               for number in range(files) for block in range(blocks)])
        return trace

    @cases({
        "": "012012012012",
        "file_service_type=roundrobin:2": "001122001122",
        "file_service_type=sequential": "000011112222",
    })
    def test_order(self, options, expected):
        self.assertEqual("".join(io.file[-1] for io in self.served(options).ios), expected)

    @cases({"random": 1, "random:4": 4})
    def test_random_order(self, kind, turn):
        ios = self.served(f"file_service_type={kind}", files=4, blocks=32).ios
        runs = [len(list(run)) for _, run in itertools.groupby(io.file for io in ios)]
        self.assertEqual(min(runs), turn)
        self.assertGreater(len(set(runs)), 1)
        self.assertGreater(len(runs), 8)

    @cases({"": 6, "openfiles=2": 2, "openfiles=1": 1})
    def test_openfiles(self, option, expected):
        trace = self.served(option, files=6, calls="openat close")
        held, most = set(), 0
        for call in trace.file_calls("openat", "close"):
            if call.name == "close":
                held.discard((call.thread, int(call.arguments[0].partition("<")[0])))
            elif "O_PATH" not in call.arguments[2]:  # which only names the file
                held.add((call.thread, call.result))
            most = max(most, len(held))
        self.assertEqual(most, expected)
