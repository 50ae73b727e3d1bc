"""Verify across hosts: what one host writes, another checks exactly, or the run is refused."""

import json
import shlex
import signal
import sys
import uuid
from pathlib import Path

from .harness import KIB, cases, flags, needs
from .harness.hosts import JSON, TWO, SshCase, column

MOCK_AGENT = Path(__file__).parent / "harness/mock_agent.py"
OWN, NEXT = "offset=$rank*64k", "offset=$nextrank*64k"
WRITE = f"[write] rw=write do_verify=0 {OWN}"
CHECK = f"[check] stonewall rw=read {NEXT}"
SPARSE = "rw=randwrite norandommap io_size=32k"


def verified(report, job):
    return [each["verified_bytes"] for each in report["brio"]["verify"]
            if each["job"].startswith(f"{job} ")]


class Hosts(SshCase):
    """A job file is given as words. The jobs use the file "shared" in the test's folder."""

    def command(self, jobs, line="", target="../shared"):
        words = f"[global] filename={target} size=64k verify=crc32c {jobs}".split()
        (self.folder / "job.fio").write_text("\n".join(words) + "\n")
        return f"{line} {TWO} job.fio"

    def passes(self, jobs, line="", **where):
        return self.report(self.command(jobs, line, **where))

    def fails(self, jobs, line="", **where):
        """Gives the job, verdict and offset of each failure."""
        run = self.attempt(f"{JSON} " + self.command(jobs, line, **where))
        self.assertBetween(run.status, 1, 123)
        return [(each["job"], failure["verdict"], failure["offset"])
                for each in run.json["brio"]["verify"] for failure in each["failures"]]

    def refuses(self, jobs, *mentions, line="", **where):
        command = self.command(jobs, line, **where)
        self.refuse(command, *mentions)

    def put(self, data, offset):
        with open(self.folder / "shared", "r+b") as file:
            file.seek(offset)
            file.write(data)

    def on_another_kernel(self, host, *mounts):
        """The host gets a boot id of its own, after these arguments of mount."""
        boot_id = self._root / f"{host}.boot_id"
        boot_id.write_text(f"{uuid.uuid4()}\n")
        script = self._root / f"{host}.sh"
        script.write_text("".join(
            f"mount {words} || exit\n" for words in
            [*mounts, f"--bind {shlex.quote(str(boot_id))} /proc/sys/kernel/random/boot_id"]
        ) + 'exec "$@"\n')
        self.ssh.wrap(host, "unshare", "--mount", "sh", script)


class LaterStages(Hosts):
    def test_a_block_of_an_earlier_run(self):
        self.assertEqual(verified(self.passes(f"{WRITE} {CHECK}"), "check"), [64 * KIB] * 2)
        self.faultfs(f"write,at={72 * KIB},drop")
        self.assertEqual(self.fails(f"{WRITE} {CHECK}", target="../mnt/shared"),
                         [("check on node1", "stale", 72 * KIB)])

    @cases({"loops=2": 2, "loops=3 rw=randwrite randrepeat=0": 3,
            f"[again] stonewall rw=write do_verify=0 {OWN}": 2,
            f"[again] stonewall rw=write do_verify=0 {NEXT} io_size=16k": 2})
    def test_a_dropped_last_overwrite(self, more, nth):
        self.faultfs(f"write,at={72 * KIB},nth={nth},drop")
        self.assertEqual(self.fails(f"{WRITE} {more} {CHECK}", target="../mnt/shared"),
                         [("check on node1", "stale", 72 * KIB)])

    def test_zones(self):
        jobs = f"zonemode=zbd zonesize=16k {WRITE} rw=randwrite loops=2 max_open_zones=2 {CHECK}"
        self.faultfs(f"write,at={72 * KIB},nth=2,drop")
        self.assertEqual(self.fails(jobs, target="../mnt/shared"),
                         [("check on node1", "stale", 72 * KIB)])

    @cases([SPARSE, "rw=write:4k io_size=24k", "rw=randwrite runtime=50ms rate_iops=100",
            "rw=randwrite random_distribution=zoned:90/10:10/90 bssplit=4k/50:8k/50",
            f"{SPARSE} buffer_compress_percentage=50 buffer_pattern=0x1234"])
    def test_blocks_that_nobody_wrote(self, shape):
        self.faultfs()
        report = self.passes(f"{WRITE} {shape} {CHECK}", target="../mnt/shared")
        data = self.read("shared")
        written = sum(any(data[at:at + 4 * KIB]) for at in range(0, len(data), 4 * KIB))
        self.assertBetween(written, 2, 31)
        self.assertEqual(sum(verified(report, "check")), written * 4 * KIB)

    def test_a_reader_of_a_part_of_the_range(self):
        self.faultfs(f"write,at={120 * KIB},nth=2,drop")
        jobs = (f"{WRITE} [again] stonewall rw=write do_verify=0 {OWN} "
                "[check] stonewall rw=read size=8k offset=$nextrank*64k+56k")
        self.assertEqual(self.fails(jobs, target="../mnt/shared"),
                         [("check on node1", "stale", 120 * KIB)])

    def test_an_overwrite_under_wait_for(self):
        self.faultfs(f"write,at={72 * KIB},nth=2,drop")
        jobs = (f"{WRITE} [again] wait_for=write rw=write do_verify=0 {OWN} "
                "[check] stonewall rw=read size=128k")
        self.assertEqual(self.fails(jobs, target="../mnt/shared"),
                         [(f"check on node{host}", "stale", 72 * KIB) for host in (1, 2)])

    def test_a_file_for_each_host(self):
        self.faultfs("write,file=f.1,at=8192,nth=2,drop")
        self.assertEqual(self.fails("[write] rw=write loops=2 do_verify=0 filename=../mnt/f.$rank "
                                    "[check] stonewall rw=read filename=../mnt/f.$nextrank"),
                         [("check on node1", "stale", 8 * KIB)])

    def test_each_run_of_a_study(self):
        self.faultfs(f"write,at={72 * KIB},nth=2,drop")
        run = self.attempt(self.command(f"{WRITE} {CHECK}", "--repeat=2", "../mnt/shared"))
        self.assertBetween(run.status, 1, 123)
        self.assertRegex(run.stderr, f"node1.*offset {72 * KIB}.*stale")

    def test_jobs_that_have_one_number_on_two_hosts(self):
        """Job 1 of node1 writes first. Then job 1 of node2 overwrites it, beside job 2."""
        self.faultfs("write,at=8192,nth=2,drop")
        head = "[global] filename=../mnt/shared size=64k verify=crc32c do_verify=0 rw=write"
        idle = "[idle] ioengine=null verify=0"
        for name, jobs in (("1.fio", f"{idle} [first] {idle} stonewall [check] stonewall rw=read "
                                     "do_verify=1"),
                           ("2.fio", f"{idle} [second] stonewall [third] offset=32k size=32k")):
            (self.folder / name).write_text("\n".join(f"{head} {jobs}".split()))
        run = self.attempt("--client=node1 1.fio --client=node2 2.fio")
        self.assertBetween(run.status, 1, 123)
        self.assertRegex(run.stderr, "node1.*offset 8192.*stale")

    def test_a_trace_needs_verify_this_run(self):
        for rank in 0, 1:
            (self.home / f"trace.{rank}").write_text(
                f"fio version 2 iolog\n../f.{rank} add\n../f.{rank} open\n" + "".join(
                    f"../f.{rank} write {at} 4096\n" for at in range(0, 64 * KIB, 4 * KIB)))
        jobs = ("[write] rw=write do_verify=0 filename=../f.$rank read_iolog=trace.$rank "
                "[check] stonewall rw=read filename=../f.$nextrank")
        self.refuses(jobs, "trace", "verify_this_run=1")
        self.assertEqual(verified(self.passes(f"{jobs} verify_this_run=1"), "check"),
                         [64 * KIB] * 2)


class VerifyOnly(Hosts):
    OVERWRITE = f"{WRITE} [again] stonewall {SPARSE} do_verify=0 {NEXT} {CHECK}"

    @cases([True, False])
    def test_overwritten_by_another_host(self, has_states):
        self.passes(self.OVERWRITE)
        for state in [] if has_states else self.home.glob("*.state"):
            state.unlink()
        report = self.passes(self.OVERWRITE, "--verify_only")
        self.assertEqual(verified(report, "check"), [64 * KIB] * 2)

    def test_a_lost_overwrite_of_another_host(self):
        jobs = f"{WRITE} [again] stonewall rw=write do_verify=0 {NEXT}"
        self.faultfs("write,at=8192,nth=2,drop")
        self.passes(jobs, target="../mnt/shared")
        self.assertEqual(self.fails(jobs, "--verify_only", target="../mnt/shared"),
                         [("again on node2", "stale", 8 * KIB)])

    def test_as_a_stage_of_the_run(self):
        jobs = f"{WRITE} loops=2 [check] stonewall rw=write verify_only runtime=1h {NEXT}"
        self.assertEqual(verified(self.passes(jobs), "check"), [64 * KIB] * 2)
        self.faultfs("write,at=8192,nth=2,drop")
        self.assertEqual(self.fails(jobs, target="../mnt/shared"),
                         [("check on node2", "stale", 8 * KIB)])


class OneRange(Hosts):
    @cases(["rw=write", "rw=randwrite loops=20 bs=16k", "rw=write offset=$rank*16k randrepeat=0",
            "rw=randwrite numjobs=2 dedupe_percentage=50", "rw=write offset=$rank*1k "
            "verify_interval=1024", "rw=randrw verify_pattern=0xff%o verify_backlog=4"])
    def test_hosts_run_as_copies_do(self, shape):
        for line in "", "--verify_only":
            self.assertTrue(all(verified(self.passes(f"[write] {shape}", line), "write")))

    @cases({"[a] rw=write offset=$rank*1k": "verify_interval=1024",
            f"[a] rw=write:1k {OWN} {CHECK}": "cut into each other",
            "[a] rw=trimwrite": "trim",
            "[a] rw=write ioengine=mmap": "mmap",
            f"[a] rw=write {OWN} [b] rw=read {NEXT}": "stonewall",
            f"[a] rw=write {OWN} [b] wait_for=a rw=read {NEXT}": "stonewall",
            f"[a] rw=write {OWN} [b] rw=randrw verify=0 {NEXT}": "writes no blocks",
            f"[a] rw=write {OWN} [b] rw=write verify=crc64 {NEXT}": "blocks differ",
            f"[a] rw=write {OWN} verify=0 {CHECK}": "leaves no blocks",
            f"[a] rw=write {OWN} loops=2 unlink_each_loop=1": "unlink_each_loop"})
    def test_refused_before_any_io(self, jobs, reason):
        self.refuses(jobs, reason, " on node2")

    @cases(["--dry-run", "--sweep=bs=1k,4k"])
    def test_refused_in_any_mode(self, line):
        self.refuses("[a] rw=write offset=$rank*1k", "verify_interval=1024", line=line)

    def test_hosts_hear_only_of_their_neighbours(self):
        for rank in range(4):
            self.ssh.wrap(f"node{rank}", "sh", "-c", f'tee ../orders.{rank} | "$@"', "sh")
        self.passes(f"{WRITE} {CHECK}", "--client=node0 --client=node3")
        orders = [json.loads(line) for line in self.read("orders.0").splitlines()]
        self.assertEqual([job["host"] for order in orders if order["type"] == "neighbours"
                          for job in order["jobs"]], ["node3"])
        self.assertEqual(sum(order["type"] == "state" for order in orders), 1)


class WhoseStorage(Hosts):
    """One path on two hosts may be the same storage, or not."""

    ALONE = (f"[write] {SPARSE} trim_percentage=20 size=16k offset=64k [sparse] {SPARSE} "
             "[check] stonewall rw=read")

    @needs("root")
    def test_a_local_file_is_each_hosts_own(self):
        for host in "node1", "node2":
            (self.folder / host).mkdir()
        self.on_another_kernel("node2", f"--bind {self.folder}/node2 {self.folder}/node1")
        self.passes(self.ALONE, target="../node1/f")
        self.assertNotEqual(self.read("node1/f"), self.read("node2/f"))

    def disks(self, wwid=None, are_one=False):
        """Each host has a disk at the first one's path, and cannot see that it is a loop device."""
        devices = [self.loop_device(128 * KIB)]
        (self.folder / "image").rename(self.folder / "first")
        devices.append(devices[0] if are_one else self.loop_device(128 * KIB))
        for host, device in zip(("node1", "node2"), devices):
            real, shown = Path("/sys/block", device.name).resolve(), self._root / f"{host}.sysfs"
            shown.mkdir()
            for name in "dev", "size":
                (shown / name).write_text((real / name).read_text())
            if wwid:
                (shown / "wwid").write_text(f"{wwid}\n")
            self.on_another_kernel(host, f"--bind {shown} {real}",
                                   f"--bind {device.path} {devices[0].path}")
        return devices[0].path

    @cases([None, "t10.ATA QEMU HARDDISK QM00001"])
    @needs("root")
    def test_each_host_has_its_own_disk(self, wwid):
        self.assertTrue(all(verified(self.passes(self.ALONE, target=self.disks(wwid)), "check")))

    @needs("root")
    def test_one_disk_with_a_world_wide_name(self):
        self.refuses("[a] rw=trimwrite", "trim", target=self.disks("naa.6001405", are_one=True))

    @needs("root")
    def test_one_disk_without_a_name(self):
        disk = self.disks(are_one=True)
        self.passes("[a] rw=randwrite loops=5 [check] stonewall rw=read", target=disk)
        report = self.passes(f"{WRITE} rw=write:4k io_size=8k {CHECK}", target=disk)
        # node1 finds only node2's two blocks, and node2 also those of the first command.
        self.assertEqual(verified(report, "check"), [8 * KIB, 64 * KIB])

    @cases({f"{WRITE} loops=2 {CHECK}": 2,
            f"{WRITE} [check] stonewall rw=read size=128k": 1})
    @needs("root")
    def test_a_network_file_system(self, jobs, nth):
        self.faultfs(f"write,at={72 * KIB},nth={nth + 1},drop")
        self.on_another_kernel("node2")
        self.passes(WRITE, target="../mnt/shared")
        self.assertIn(("check on node1", "stale", 72 * KIB),
                      self.fails(jobs, target="../mnt/shared"))

    @cases([f"[a] rw=write {OWN} [b] rw=write {NEXT} [check] stonewall rw=read {OWN}",
            "[a] rw=write startdelay=$rank*200ms [b] wait_for=a rw=write thinktime=30ms"])
    @needs("root")
    def test_where_it_is_in_doubt_the_whole_stage_may_stand(self, jobs):
        self.on_another_kernel("node2")
        self.faultfs()
        for line in "", "--verify_only":
            self.passes(jobs, line, target="../mnt/shared")

    @needs("root")
    def test_where_it_is_in_doubt_a_block_of_another_file_still_shows(self):
        jobs = "[a] rw=write"
        self.on_another_kernel("node2")
        self.faultfs()
        self.passes(jobs, target="../mnt/shared:../mnt/other")
        self.put(self.read("other")[:4 * KIB], 0)
        self.assertIn("misdirected", [verdict for _, verdict, _ in self.fails(
            jobs, "--verify_only", target="../mnt/shared:../mnt/other")])

    @needs("root")
    def test_where_it_is_in_doubt_a_lost_stage_still_shows(self):
        jobs = "[first] rw=write [second] stonewall rw=write do_verify=0 [check] stonewall rw=read"
        self.on_another_kernel("node2")
        self.faultfs("write,at=8192,nth=7,drop", "write,at=8192,nth=8,drop")
        self.passes(jobs, target="../mnt/shared")
        self.assertEqual(self.fails(jobs, target="../mnt/shared"),
                         [(f"check on node{host}", "stale", 8 * KIB) for host in (1, 2)])


class Resume(Hosts):
    def interrupt(self, jobs, fields):
        """Waits until each state's field is above 0."""
        run = self.start(self.command(jobs))
        for state, field in fields.items():
            path = self.home / f"{state}-verify.state"
            self.wait_until(lambda: path.exists() and f"\n{field} 0\n" not in path.read_text(),
                            f"{field} in {state}")
        run.send(signal.SIGINT)
        self.assertEqual(run.finish().status, 128)

    def test_one_host_had_finished(self):
        self.interrupt(f"{WRITE} fsync=1 rate_iops=$rank {CHECK}",
                       {"node1-write-0": "finished", "node2-write-0": "flushed_writes"})
        report = self.passes(f"{WRITE} fsync=1 {CHECK}", "--resume")
        first, second = column(report, "write", "io_kbytes")[:2]
        self.assertEqual(first, 0)
        self.assertBetween(second, 4, 60)
        self.assertEqual(verified(report, "check"), [64 * KIB] * 2)

    def test_a_write_that_was_lost_before_the_stop(self):
        self.interrupt(f"{WRITE} fsync=1 rate_iops=$rank {CHECK}",
                       {"node1-write-0": "finished", "node2-write-0": "flushed_writes"})
        self.put(bytes(4 * KIB), 0)
        self.assertEqual([(job, offset) for job, _, offset
                          in self.fails(f"{WRITE} fsync=1 {CHECK}", "--resume")],
                         [("check on node2", 0)])

    def test_all_go_on_from_the_latest_stage(self):
        """node1 has no state of the last stage, which has overwritten what it had checked."""
        jobs = (f"{WRITE} {CHECK} [last] stonewall rw=write do_verify=0 fsync=1 {OWN} "
                "verify_state_save=$rank ")
        self.interrupt(jobs + "rate_iops=1", {"node2-last-2": "flushed_writes"})
        report = self.passes(jobs, "--resume")
        self.assertEqual(column(report, "read", "io_kbytes")[-1], 0)
        self.assertBetween(column(report, "write", "io_kbytes")[-1], 64, 124)

    def test_nothing_to_continue(self):
        self.refuses(WRITE, "nothing to continue", "verify.state", line="--resume")
        self.passes(WRITE)
        self.refuses(WRITE, "every job has finished", line="--resume")


class Replies(Hosts):
    def lie(self, kind, code):
        self.ssh.wrap("node2", sys.executable, MOCK_AGENT, kind, code)

    def test_an_old_release_runs_all_but_this(self):
        self.lie("checked", "del m['needs_outlines']")
        self.refuses(WRITE, "node2", "too old")
        self.report(f"{TWO} " + flags("rw=write size=4k verify=crc32c"))

    @cases({"m['writes'] = '1 2 ffffffff'": "cannot be read", "m['jobs'] = []": "lacks",
            "m['jobs'][0]['outline'] = m['jobs'][0]['outline'].replace(' 1000 ', ' 0 ')":
            "cannot be read"})
    def test_a_wrong_outline(self, code, reason):
        self.lie("outlined", code)
        self.refuses(f"{WRITE} {CHECK}", "node2", reason)

    def test_a_wrong_state_is_no_pass(self):
        self.lie("state", "m['state'] = m['state'][:-1]")
        run = self.attempt(self.command(f"{WRITE} {CHECK}"))
        self.assertBetween(run.status, 1, 123)
        self.assertRegex(run.stderr, "node1.*nothing to check")
        self.assertNotIn("verify failed", run.stderr)
