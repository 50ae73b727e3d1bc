"""Low limits, missing privilege, and io_uring denied."""

import errno
from pathlib import Path

from .faults import FaultCase, on_each_engine, shell
from .harness import DATA, KIB, cases, flags, needs, settings
from .harness.prerequisites import cgroup_mount, require

MANY_FILES = "rw=write nrfiles=64 size=512k"


class Limits(FaultCase):
    @cases({**on_each_engine({MANY_FILES: r"cannot open a\.0\.\d+"}),
            f"{MANY_FILES} ioengine=io_uring registerfiles": "registerfiles"})
    def test_open_files(self, options, step):
        run = self.launch(options, wrapper=shell('ulimit -n 32; exec "$@"'))
        job = self.assert_accounted(run, 1, f"{step}.*ulimit -n")
        self.assertEqual(job["error"], errno.EMFILE)

    @cases({"numjobs=40 write_bw_log=x": 32, "": 4})
    def test_open_files_of_the_supervisor(self, options, limit):
        run = self.attempt(flags(f"ioengine=null size=4k {options}"),
                           wrapper=shell(f'ulimit -n {limit}; exec "$@"'))
        self.assertEqual(run.status, 1)
        self.assertIn("ulimit -n", run.stderr)

    @cases({**on_each_engine({"rw=write": (rf"{DATA}: write .* offset \d+", 64 * KIB)}),
            "rw=read": (f"laying out.*{DATA}: write .* offset 65536", 0),
            "rw=write fallocate=truncate": (f"laying out.*{DATA}", 0),
            "rw=write ioengine=mmap fallocate=none": (DATA, 0)})
    def test_file_size(self, options, step, written):
        run = self.launch(f"size=1m {options}", wrapper=shell('ulimit -f 64; exec "$@"'))
        job = self.assert_accounted(run, 1, f"{step}.*ulimit -f")
        self.assertEqual((job["error"], job["write"]["io_bytes"]), (errno.EFBIG, written))

    def test_file_size_of_a_log(self):
        run = self.attempt(flags("ioengine=null size=1g write_bw_log=x"),
                           wrapper=shell('ulimit -f 8; exec "$@"'))
        self.assertEqual(run.status, 1)
        self.assertRegex(run.stderr, "x_bw.1.log.*ulimit -f")
        self.assertNotEqual(self.rows("x_bw.1.log", 5), [])

    @needs("io_uring")
    def test_io_uring_is_denied(self):
        require("rigs")
        run = self.launch("rw=write size=8k ioengine=io_uring",
                          wrapper=[settings.rigs / "no_io_uring"])
        job = self.assert_accounted(run, 1, "seccomp.*io_uring_disabled.*ioengine=libaio")
        self.assertEqual((job["error"], job["write"]["io_bytes"]), (errno.EPERM, 0))


class WithoutPrivilege(FaultCase):
    def setUp(self):
        super().setUp()
        self.nobody = self.as_nobody()
        self.folder.chmod(0o777)
        self.make_data(1024 * KIB)
        (self.folder / DATA).chmod(0o644)

    def assert_fails(self, options, cause, limit=""):
        run = self.launch(options, wrapper=[*shell(f'{limit}\nexec "$@"'), *self.nobody])
        job = self.assert_accounted(run, 1, cause)
        self.assertEqual(job["read"]["io_bytes"] + job["write"]["io_bytes"], 0)

    @needs("no sanitizer")  # it makes mlock do nothing
    def test_lockmem(self):
        self.assert_fails("lockmem=1m", "lockmem.*ulimit -l", "ulimit -l 64")

    def test_fixedbufs(self):
        self.assert_fails("ioengine=io_uring bs=1m iodepth=8 fixedbufs", "fixedbufs.*ulimit -l",
                          "ulimit -l 4096")

    def test_ring(self):
        """Only some kernels count a ring as locked memory."""
        run = self.launch("ioengine=io_uring iodepth=256",
                          wrapper=[*shell('ulimit -l 4; exec "$@"'), *self.nobody])
        if not run.finish().status:
            self.skipTest("needs a kernel that counts rings as locked memory")
        self.assert_accounted(run, 1, "io_uring.*ulimit -l")

    @cases(on_each_engine({"rw=read": 0o600, "rw=write": 0o644}))
    def test_file(self, options, mode):
        (self.folder / DATA).chmod(mode)
        self.assert_fails(options, f"{DATA}: Permission denied")

    def test_folder(self):
        (self.folder / "locked").mkdir(0o755)
        self.assert_fails("directory=locked size=8k", f"locked/{DATA}: Permission denied")

    @cases({"prioclass=1": "prioclass.*not permitted", "nice=-5": "nice=-5.*not permitted"})
    def test_priority(self, option, cause):
        self.assert_fails(option, cause, "ulimit -e 0")

    def test_cgroup(self):
        require("cgroup v1" if cgroup_mount(1) else "cgroup v2")
        name = self.folder.parent.name
        self.refuse(flags(f"cgroup={name}"), "cgroup", name, "Permission denied",
                    wrapper=self.nobody)

    def test_device(self):
        device = self.loop_device(1024 * KIB)
        if Path(device.path).stat().st_mode & 0o006:
            self.skipTest("needs loop devices that are closed to others")
        self.refuse(flags(f"rw=write filename={device.path}"), device.path, "Permission denied",
                    wrapper=self.nobody)
        self.assertEqual(device.counters("write").ios, 0)
