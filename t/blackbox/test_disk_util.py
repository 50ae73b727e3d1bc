"""The figures of the disks: the time that they cover, counters that wrap, and stacked devices."""

import os
from pathlib import Path

from .disks import DiskCase
from .harness import MIB, brio_only, cases, flags

WRAP = 1 << 32


@brio_only
class DiskUtil(DiskCase):
    def bound_over(self, source, target):
        """A wrapper under which the run alone sees the source in place of the target."""
        return ["unshare", "--mount", "sh", "-c", 'mount --bind "$0" "$1" && shift && exec "$@"',
                source, Path(target).resolve()]

    @cases(["", "thread", "numjobs=2 group_reporting ramp_time=0",
            "name=b stonewall ramp_time=300ms"])
    def test_the_ramp_is_left_out(self, options):
        device = self.loop_device(MIB)
        report = self.report(f"--filename={device.path} --direct=1 --rw=write --ramp_time=300ms "
                             + flags(options))
        self.assertEqual([disk["write_ios"] for disk in report["disk_util"]],
                         [sum(job["write"]["total_ios"] for job in report["jobs"])])

    def test_counters_that_wrap(self):
        """They grow by more than 2^32. Each step lasts for two reports, and so for a sample."""
        device = self.loop_device(MIB)
        step = WRAP // 2 - 1

        def set_ticks(ticks):
            with open(os.open(self.folder / "stat", os.O_WRONLY | os.O_CREAT), "w") as file:
                file.write("0 0 0 {0} 0 0 0 {0} 0 {0} {0}\n".format(f"{ticks % WRAP:010}"))

        set_ticks(-5)
        run = self.start("--status-interval=1200ms --trigger-file=stop "
                         + flags(f"filename={device.path} time_based runtime=1h rate_iops=10"),
                         wrapper=self.bound_over("stat", f"/sys/block/{device.name}/stat"))
        run.read_until("in_queue=0,")
        for steps in 1, 2, 3:
            set_ticks(steps * step - 5)
            run.read_until(f"(?s)(in_queue={steps * step},.*){{2}}")
        self.write("stop", "")
        self.assertIn(f"ticks={3 * step}/{3 * step}, in_queue={3 * step}, util=100.00%",
                      run.finish().stdout.rpartition("Disk stats")[2])

    @cases(["{member}:{a}:{b}", "{a}:{b}:{member}"])
    def test_a_member_is_listed_once(self, order):
        """Two devices seem to be stacked on the two partitions of a third."""
        member, *partitions = self.partitioned_disk()
        a, b = self.blank_disk(), self.blank_disk()
        (self.folder / "slaves").mkdir()
        for name in (Path(path).name for path in partitions):
            (self.folder / "slaves" / name).symlink_to(f"/sys/class/block/{name}")
        wrapper = [word for path in (a, b) for word in
                   self.bound_over("slaves", f"/sys/block/{Path(path).name}/slaves")]
        files = order.format(member=member, a=a, b=b)
        job = flags(f"filename={files} direct=1 bs=1m")
        listed = self.report(job, wrapper=wrapper)["disk_util"]
        disks = {f"/dev/{disk['name']}": disk for disk in listed}
        self.assertEqual((len(listed), set(disks)), (3, {member, a, b}))
        self.assertGreaterEqual(disks[member]["read_sectors"], 5 * MIB // 512)
        for stacked in a, b:
            self.assertEqual(disks[stacked]["aggr_read_sectors"], disks[member]["read_sectors"])
