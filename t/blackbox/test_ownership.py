"""Jobs that only read, and replays, leave alone the files that hold someone else's data."""

import os

from .harness import KIB, Case, brio_only, cases, flags

TRACE = "fio version 2 iolog\n{0} add\n{0} open\n{0} {1}\n{0} close\n"


class OwnershipCase(Case):
    def setUp(self):
        super().setUp()
        (self.folder / "docs").mkdir()
        self.thesis = self.make_data(10 * KIB, "docs/thesis", is_brios=False)

    def refuse_untouched(self, line, *mentions):
        self.refuse(line, *mentions)
        self.assertEqual(self.read("docs/thesis"), self.thesis)

    def require_marks(self):
        try:
            os.setxattr(self.folder, "user.test", b"")
        except OSError:
            self.skipTest("needs extended attributes in the scratch folder")

    def write_trace(self, name, action="write 0 4096"):
        self.write("t.log", TRACE.format(name, action))


@brio_only
class Readers(OwnershipCase):
    @cases(["filename=docs/thesis size=64k", "filename=docs/thesis filesize=64k rw=randread",
            "filename=docs/thesis offset=8k size=8k", "filename=docs/thesis size=64k create_only=1",
            "filename=docs/thesis size=64k create_serialize=0", "opendir=docs size=64k",
            "filename_format=docs/thesis size=64k", "filename=docs/thesis unlink=1",
            "opendir=docs unlink=1", "filename=docs/thesis unlink_each_loop=1 loops=2"])
    def test_is_refused(self, options):
        self.refuse_untouched(flags(options), "docs/thesis", "allow_file_modify=1")

    @cases(["symlink", "link"])
    def test_a_link_under_a_generated_name(self, kind):
        getattr(os, kind)(self.folder / "docs/thesis", self.folder / "a.0.0")
        self.refuse_untouched(flags("size=64k"), "allow_file_modify=1")

    def test_a_sweep_is_refused(self):
        self.refuse_untouched("--sweep=size=8k,64k " + flags("filename=docs/thesis"), "extend")

    def test_a_trace_that_reads_past_the_end(self):
        self.write_trace("docs/thesis", "read 65536 4096")
        self.refuse_untouched(flags("read_iolog=t.log"), "extend", "allow_file_modify=1")

    def test_the_option_allows_it(self):
        self.job("filename=docs/thesis size=64k allow_file_modify=1")
        self.assertEqual(self.read("docs/thesis")[:10 * KIB], self.thesis)
        self.assertEqual(self.sizes(), {"docs/thesis": 64 * KIB})
        self.refuse(flags("filename=docs/thesis unlink=1"), "remove")
        self.job("filename=docs/thesis unlink=1 allow_file_modify=1")
        self.assertEqual(self.sizes(), {})

    @cases({"missing": ("f", None), "empty": ("f", 0), "named by brio": ("a.0.0", KIB)})
    def test_other_files_are_laid_out_and_removed(self, _, name, size):
        if size is not None:
            self.make_data(size, name, is_brios=False)
        option = "filename=f" if name == "f" else ""
        self.assertEqual(self.job(f"{option} size=64k unlink=1")["read"]["io_kbytes"], 64)
        self.assertEqual(list(self.sizes()), ["docs/thesis"])

    def test_the_mark_that_release_0_2_0_left(self):
        self.require_marks()
        self.make_data(4 * KIB, "f", is_brios=False)
        os.utime(self.folder / "f", ns=(0, 1798702456830157080))
        self.refuse(flags("filename=f unlink=1"), "allow_file_modify=1")
        os.setxattr(self.folder / "f", "user.brio", bytes.fromhex("44b057b9"))
        self.job("filename=f unlink=1")
        self.assertNotIn("f", self.sizes())

    @cases(["rw=read", "rw=write", "rw=write create_on_open=1", "rw=randrw thread"])
    def test_a_file_of_an_earlier_command(self, options):
        self.require_marks()
        self.job(f"filename=f size=16k {options}")
        self.job("filename=f size=8k rw=write")
        self.job("filename=f size=64k")
        self.assertEqual(self.sizes()["f"], 64 * KIB)
        self.job("filename=f unlink=1")
        self.assertNotIn("f", self.sizes())

    def test_a_file_that_another_program_has_since_written(self):
        self.job("filename=f size=16k")
        self.write("f", "notes")
        self.refuse(flags("filename=f size=64k"), "allow_file_modify=1")

    @cases({"as it was left": False, "replaced": True})
    def test_the_file_of_a_killed_layout(self, _, is_replaced):
        self.require_marks()
        killer = self.injecting("fsync:signal=KILL")
        self.attempt(flags("filename=f size=16m thread"), wrapper=killer)
        self.assertEqual(self.sizes()["f"], 16 * KIB * KIB)
        if is_replaced:
            self.write("f", "notes")
            self.refuse(flags("filename=f size=64k unlink=1"), "allow_file_modify=1")
        else:
            self.job("filename=f size=17m unlink=1")
            self.assertNotIn("f", self.sizes())

    def test_a_write_job_was_asked_to_change_its_file(self):
        self.job("filename=docs/thesis size=64k rw=rw unlink=1")
        self.assertEqual(self.sizes(), {})


@brio_only
class Replays(OwnershipCase):
    @cases(["", "filename=other", "directory=."])
    def test_naming_a_file_is_not_enough(self, options):
        self.write_trace("docs/thesis")
        self.refuse_untouched(flags(f"read_iolog=t.log {options}"), "only the trace names it")

    @cases(["filename=docs/thesis", "replay_redirect=docs/thesis", "allow_file_modify=1",
            "directory=docs filename=thesis"])
    def test_the_user_points_at_it(self, options):
        self.write_trace("docs/thesis")
        self.job(f"read_iolog=t.log {options}")
        self.assertNotEqual(self.read("docs/thesis"), self.thesis)

    def test_a_device(self):
        disk = self.loop_device(1024 * KIB)
        self.write_trace(disk.path)
        self.refuse(flags("read_iolog=t.log"), "it is a device", "replay_redirect")

    @cases({"docs/thesis": "docs/thesis", "../docs/thesis": "__/docs/thesis",
            "/docs/thesis": "docs/thesis", "scratch/f": "f", "scratch/../docs/x": "__/docs/x"})
    def test_directory_moves_the_files(self, name, moved):
        (self.folder / "scratch").mkdir()
        self.write_trace(name)
        self.job("read_iolog=t.log directory=scratch")
        self.assertEqual(set(self.sizes()), {"t.log", "docs/thesis", f"scratch/{moved}"})
        self.assertEqual(self.read("docs/thesis"), self.thesis)


@brio_only
class OtherPaths(OwnershipCase):
    @cases(["--mem=mmapshared:docs/thesis", "--mem=mmap:docs/thesis --allow_file_modify=1",
            "--trigger-file=docs/thesis"])
    def test_readonly(self, argument):
        self.make_data(8 * KIB)
        self.refuse_untouched(f"--readonly --name=a {argument}", "--readonly")

    def test_a_trigger_file_that_holds_data(self):
        self.refuse_untouched("--trigger-file=docs/thesis --name=a --size=8k", "holds data")

    def test_buffers_of_a_reader(self):
        self.refuse_untouched(flags("size=8k mem=mmapshared:docs/thesis"), "allow_file_modify=1")

    @cases(["--mem=mmapshared:docs/thesis", "--trigger-file=docs/thesis"])
    def test_a_target_serves_as_nothing_else(self, argument):
        self.refuse_untouched(f"--name=a --filename=docs/thesis {argument}", "a file of job a")

    def test_a_pattern_is_no_output(self):
        self.refuse_untouched("--output=docs/thesis --name=a --size=4k --rw=write "
                              "--buffer_pattern=\"'docs/thesis'\"", "would be overwritten")

    @cases(["--dry-run --name=a --opendir=docs", "--name=a --opendir=docs --verify=crc32c",
            "--name=a --opendir=docs --unlink=1", "--showcmd job.fio"])
    def test_control_bytes_in_a_name_are_not_printed(self, line):
        os.rename(self.folder / "docs/thesis", self.folder / "docs/x\x1b[31my")
        self.write("job.fio", "[a]\nfilename=x\x1b[31my\n")
        run = self.attempt(line)
        self.assertIn("[31my", run.stdout + run.stderr)
        self.assertNotIn("\x1b", run.stdout + run.stderr)
