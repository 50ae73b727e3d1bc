"""Where and as whom a job runs. What its exec_prerun inherits shows what the job itself has."""

import contextlib
import os
import re
import shlex
import signal
import unittest
from pathlib import Path

from .harness import DATA, KIB, MIB, Case, brio_only, cases, flags, needs
from .harness.prerequisites import cgroup_mount, require

SHORT = "ioengine=null size=16k"


class Inspecting(Case):
    def seen(self, file, options, other="", **how):
        """/proc/self/FILE as a job with the options sees it, and then a job without."""
        look = f"{SHORT} 'exec_prerun=cat /proc/self/{file}'"
        self.folder.chmod(0o777)
        run = self.attempt(flags(f"{look} {options} name=b {look} {other}"), **how)
        self.assertEqual(run.status, 0)
        return [self.read(f"{name}.prerun.txt").decode() for name in "ab"]


def field(status, name):
    return re.search(rf"^{name}:\s*(.*)", status, re.MULTILINE)[1].split()


class Cpus(Inspecting):
    @needs("two CPUs")
    @cases(["{}", "{:#x}"])
    def test_cpumask(self, form):
        cpu = sorted(os.sched_getaffinity(0))[1]
        if cpu >= 32:
            raise unittest.SkipTest("needs two CPUs")
        own, other = self.seen("status", "cpumask=" + form.format(1 << cpu))
        self.assertEqual(field(own, "Cpus_allowed_list"), [str(cpu)])
        self.assertNotEqual(field(other, "Cpus_allowed_list"), [str(cpu)])

    @brio_only
    def test_empty_mask(self):
        self.refuse(flags("rw=write size=4k cpumask=0"), "cpumask=0")


@needs("NUMA")
class Nodes(Inspecting):
    @needs("two CPUs")
    def test_cpu_nodes(self):
        own, other = self.seen("status", "numa_cpu_nodes=0", wrapper=["taskset", "-c", "0"])
        self.assertEqual(field(own, "Cpus_allowed_list"),
                         Path("/sys/devices/system/node/node0/cpulist").read_text().split())
        self.assertEqual(field(other, "Cpus_allowed_list"), ["0"])

    @brio_only
    def test_cpus_allowed_narrows_them(self):
        own, _ = self.seen("status", "numa_cpu_nodes=all cpus_allowed=0")
        self.assertEqual(field(own, "Cpus_allowed_list"), ["0"])

    @cases(["bind:0", "prefer:0", "interleave:0", "local", "default", "bind:0 thread"])
    def test_memory_policy(self, policy):
        maps = self.seen("numa_maps", f"numa_mem_policy={policy}", "thread")
        self.assertEqual([text.split()[1] for text in maps], [policy.split()[0], "default"])

    @brio_only
    def test_interleave_without_nodes_uses_them_all(self):
        maps = self.seen("numa_maps", "numa_mem_policy=interleave",
                         "numa_mem_policy=interleave:all")
        self.assertRegex(maps[0].split()[1], "^interleave:0")
        self.assertEqual(maps[0].split()[1], maps[1].split()[1])

    @brio_only
    @cases(["numa_cpu_nodes=999", "numa_cpu_nodes=one", "numa_mem_policy=bind",
            "numa_mem_policy=bind:999", "numa_mem_policy=prefer", "numa_mem_policy=near:0"])
    def test_bad_value(self, option):
        run = self.refuse(flags(f"rw=write size=4k {option}"), option)
        self.assertEqual(len(run.stderr.splitlines()), 1)


@brio_only
class Name(Case):
    @cases({"comm=db-writer": "db-writer", "comm=db-writer thread": "db-writer",
            "comm=0123456789abcdefgh": "0123456789abcde"})
    def test_comm(self, options, name):
        run = self.start("--status-interval=50ms "
                         + flags(f"ioengine=null size=1t rate_iops=100 {options}"))
        run.read_until("IOPS=[1-9]")
        names = [path.read_text() for pid in run.family()
                 for path in Path(f"/proc/{pid}/task").glob("*/comm")]
        self.assertEqual(names.count(f"{name}\n"), 1)
        self.assertGreater(len(names), 1)

    def test_long_name_has_a_warning(self):
        self.refuse("--warnings-fatal " + flags(f"{SHORT} comm={'x' * 16}"), "comm", "15 bytes")


@needs("root")
class Identity(Inspecting):
    def test_process(self):
        own, other = self.seen("status", "uid=1234 gid=5678")
        self.assertEqual(field(own, "Uid") + field(own, "Gid"), ["1234"] * 4 + ["5678"] * 4)
        self.assertEqual(field(other, "Uid"), ["0"] * 4)

    @brio_only
    def test_thread_leaves_the_others_alone(self):
        own, other = self.seen("status", "uid=1234 gid=5678 thread", "thread wait_for=a")
        self.assertEqual(field(own, "Uid") + field(own, "Gid"), ["1234"] * 4 + ["5678"] * 4)
        self.assertEqual(field(other, "Uid") + field(other, "Gid"),
                         ["0"] * 4 + [str(os.getgid())] * 4)

    def test_file_of_another_user_is_out_of_reach(self):
        before = self.make_data(16 * KIB)
        (self.folder / DATA).chmod(0o644)
        run = self.attempt(flags("rw=write uid=1234 gid=5678"))
        self.assertEqual((run.status, self.read()), (1, before))

    @brio_only
    def test_new_file_is_the_users(self):
        self.folder.chmod(0o755)
        job = self.job("rw=write size=16k uid=1234 gid=5678 nice=-1")
        status = (self.folder / DATA).stat()
        self.assertEqual((job["write"]["total_ios"], status.st_uid, status.st_gid), (4, 1234, 5678))

    @brio_only
    @needs("O_DIRECT")
    @cases({"invalidate=0": True, "invalidate=0 thread": True, "direct=1": False})
    def test_cached_reads_are_still_noticed(self, options, cached):
        self.make_data(8 * MIB)
        self.folder.chmod(0o755)
        (self.folder / DATA).chmod(0o644)
        findings = self.report(flags(f"uid=1234 {options}"))["brio"]["findings"]
        self.assertEqual("page-cache" in [finding["id"] for finding in findings], cached)

    @brio_only
    def test_job_still_dies_with_the_supervisor(self):
        self.folder.chmod(0o777)
        run = self.start(flags(f"{SHORT} time_based runtime=1h thinktime=1ms uid=1234 "
                               "exec_prerun=true"))
        self.wait_until((self.folder / "a.prerun.txt").exists, "the job to start")
        self.assertTrue(run.workers())
        run.send(signal.SIGKILL)
        run.wait()
        self.wait_until(lambda: not run.family(), "the job to die")


class Cgroups(Inspecting):
    def group(self, version):
        """The folder of a group that does not exist, and the mounts to hide so that it is used."""
        require(f"cgroup v{version}")
        folder = Path(cgroup_mount(version), self.folder.parent.name)
        self.addCleanup(self.remove, folder)
        hidden = cgroup_mount(1) if version == 2 else None
        return folder, [["umount", hidden]] if hidden else []

    @staticmethod
    def remove(folder):
        with contextlib.suppress(FileNotFoundError):
            folder.rmdir()

    @staticmethod
    def privately(commands):
        script = " && ".join([*(shlex.join(map(str, words)) for words in commands), 'exec "$@"'])
        return ["unshare", "--mount", "sh", "-c", script, "sh"]

    @cases({"v1": (1, ""), "v1 thread": (1, "thread"), "v2": (2, ""), "v2 thread": (2, "thread")})
    def test_job_alone_joins_and_the_group_goes(self, _, version, option):
        folder, mounts = self.group(version)
        own, other = self.seen("cgroup", f"cgroup={folder.name} {option}", f"wait_for=a {option}",
                               wrapper=self.privately(mounts))
        self.assertIn(f"{'blkio' if version == 1 else '0:'}:/{folder.name}\n", own)
        self.assertNotIn(folder.name, other)
        self.assertFalse(folder.exists())

    @cases({"cgroup_nodelete=1": False, "numjobs=2": True})
    def test_group_that_stays(self, option, exists):
        folder, _ = self.group(1 if cgroup_mount(1) else 2)
        if exists:
            folder.mkdir()
        self.jobs(f"{SHORT} cgroup={folder.name} {option}")
        self.assertTrue(folder.exists())

    def stand_in(self, version, *files):
        """Plain files in place of the group's: whether it has a weight is up to the kernel."""
        folder, mounts = self.group(version)
        folder.mkdir()
        for name in "tasks", "cgroup.procs", *files:
            self.write(f"group/{name}", "")
        return folder.name, self.privately([*mounts, ["mount", "--bind", "group", folder]])

    @brio_only
    @cases({"blkio.weight": 1, "blkio.bfq.weight": 1, "io.weight": 2, "io.bfq.weight": 2})
    def test_weight(self, file, version):
        name, wrapper = self.stand_in(version, file)
        self.job(f"{SHORT} cgroup={name} cgroup_weight=300", wrapper=wrapper)
        self.assertEqual(self.read(f"group/{file}"), b"300")

    @brio_only
    @cases({"blkio.weight": 1, "io.weight": 2})
    def test_no_weight_to_set(self, file, version):
        name, wrapper = self.stand_in(version)
        self.refuse(flags(f"rw=write size=4k cgroup={name} cgroup_weight=300"), "cgroup_weight",
                    file, wrapper=wrapper)

    @brio_only
    def test_name_stays_in_the_hierarchy(self):
        self.refuse("--parse-only " + flags("size=4k cgroup=../a"), "cgroup=../a")


class Scheduler(Case):
    def device(self):
        """Its scheduler would outlive the attachment, so it is put back."""
        device = self.loop_device(64 * KIB)
        setting = Path("/sys/block", device.name, "queue/scheduler")
        self.addCleanup(setting.write_text, re.search(r"\[(.*)]", setting.read_text())[1])
        return device.path, setting

    @brio_only
    def test_switch(self):
        path, setting = self.device()
        others = [name for name in setting.read_text().split() if "[" not in name]
        if not others:
            raise unittest.SkipTest("needs a second I/O scheduler")
        self.jobs(f"filename={path} numjobs=2 ioscheduler={others[0]} 'exec_prerun=cat {setting}'")
        self.assertIn(f"[{others[0]}]", self.read("a.prerun.txt").decode())
        self.assertIn(f"[{others[0]}]", setting.read_text())

    def test_scheduler_that_does_not_exist(self):
        path, _ = self.device()
        before = self.read("image")
        self.refuse(flags(f"filename={path} rw=write ioscheduler=steam"), "scheduler")
        self.assertEqual(self.read("image"), before)

    def test_character_device_has_none(self):
        self.assertEqual(self.job("filename=/dev/zero size=16k ioscheduler=steam")["error"], 0)
