"""What a report holds: stats, unified_rw_reporting, unit_base and --idle-prof."""

import os
import re

from .harness import DATA, KIB, MIB, Case, brio_only, cases, flags, needs

MIX = "ioengine=null size=1m rw=rw"
DIRECTIONS = ["read", "write", "trim", "sync", "mixed"]


class Stats(Case):
    @brio_only
    def test_job_runs_but_is_left_out(self):
        jobs = self.jobs("rw=write size=8k stats=0 name=b ioengine=null size=4k stonewall")
        self.assertEqual([(job["jobname"], job["groupid"]) for job in jobs], [("b", 1)])
        self.assertEqual(self.sizes()[DATA], 8 * KIB)

    def test_group_totals_leave_it_out(self):
        line = "--ioengine=null --group_reporting " + flags(
            "size=1m name=b size=8m stats=0 name=c size=2m")
        self.assertEqual([job["read"]["io_bytes"] for job in self.report(line)["jobs"]], [3 * MIB])
        self.assertRegex(self.succeed(line).stdout, r"READ: .* io=3072KiB")

    @brio_only
    def test_no_job_is_left(self):
        self.assertEqual(self.jobs("ioengine=null size=4k stats=0"), [])

    @brio_only
    def test_failure_is_still_told(self):
        self.make_data(8 * KIB)
        run = self.attempt("--output-format=json " + flags("size=8k stats=0 verify=crc32c"))
        (job,) = run.json["jobs"]
        self.assertEqual((run.status, job["read"]["total_ios"]), (1, 0))
        self.assertNotEqual(job["error"], 0)
        self.assertIn("job a", run.stderr)


class Unified(Case):
    @cases({"none": DIRECTIONS[:4], "0": DIRECTIONS[:4], "mixed": ["mixed"], "1": ["mixed"],
            "both": DIRECTIONS, "2": DIRECTIONS})
    def test_json_keys(self, value, keys):
        job = self.job(f"{MIX} unified_rw_reporting={value}")
        self.assertEqual([key for key in job if key in DIRECTIONS], keys)

    @cases({"": 256, "numjobs=3 group_reporting": 768})
    def test_mixed_is_the_sum(self, options, ios):
        job = self.job(f"{MIX} unified_rw_reporting=both {options}")
        read, write, mixed = job["read"], job["write"], job["mixed"]
        self.assertEqual((mixed["total_ios"], mixed["clat_ns"]["N"], mixed["io_bytes"]),
                         (ios, ios, ios * 4 * KIB))
        self.assertAlmostEqual(mixed["iops"] / (read["iops"] + write["iops"]), 1, 3)
        self.assertEqual(mixed["clat_ns"]["max"],
                         max(read["clat_ns"]["max"], write["clat_ns"]["max"]))

    @cases({"mixed": ["mixed", "MIXED"],
            "both": ["read", "write", "mixed", "READ", "WRITE", "MIXED"]})
    def test_normal_output(self, value, names):
        run = self.succeed(flags(f"{MIX} unified_rw_reporting={value}"))
        self.assertEqual(re.findall(r"(\w+): (?:IOPS|bw)=", run.stdout), names)
        self.assertRegex(run.stdout, r"MIXED: .* io=1024KiB")

    @cases({"mixed": (3, 80, 5), "both": (3, 162, 87), "1": (5, 86, 5), "2": (4, 203, 128)})
    def test_terse(self, value, version, count, position):
        run = self.succeed(f"--minimal --terse-version={version} " +
                           flags(f"{MIX} unified_rw_reporting={value}"))
        fields = run.stdout.strip().split(";")
        self.assertEqual((len(fields), fields[position]), (count, "1024"))

    @brio_only
    def test_flushes_are_not_lost(self):
        job = self.job("rw=write size=16k fsync=1 unified_rw_reporting=mixed")
        self.assertGreaterEqual(job["sync"]["lat_ns"]["N"], 3)


class UnitBase(Case):
    @cases({"0": ("B", 1), "8": ("B", 1), "1": ("bit", 8)})
    def test_bandwidth(self, value, unit, factor):
        out = self.succeed("--output-format=json,normal " + flags(
            f"ioengine=null size=64k rate=400k unit_base={value}")).stdout
        rate = int(re.search(r'"bw_bytes" : (\d+)', out)[1])
        for label in ("BW", "READ: bw"):
            shown = float(re.search(rf"{label}=([\d.]+)Ki{unit}/s \([\d.]+k{unit}/s\)", out)[1])
            self.assertAlmostEqual(shown * KIB / rate, factor, delta=factor / 20)
        self.assertIn("io=64.0KiB", out)

    def test_other_value(self):
        self.refuse(flags("size=4k unit_base=4"), "unit_base")


class Idleness(Case):
    def test_calibrate_runs_no_job(self):
        run = self.succeed("--idle-prof=calibrate " + flags("rw=write size=4k"))
        self.assertRegex(run.stdout, r"^CPU idleness:\n  unit work: mean=[\d.]+us, stddev=")
        self.assertEqual(self.sizes(), {})

    @brio_only
    @cases(["system", "percpu"])
    def test_json(self, mode):
        report = self.report(f"--idle-prof={mode} " + flags("ioengine=null size=4k rate_iops=10"))
        idleness = report["cpu_idleness"]
        cpus = [f"cpu-{cpu}" for cpu in sorted(os.sched_getaffinity(0)) if mode == "percpu"]
        self.assertEqual(list(idleness), ["system", *cpus, "unit_mean", "unit_stddev"])
        self.assertGreater(idleness["unit_mean"], 0)
        if cpus:
            self.assertAlmostEqual(idleness["system"],
                                   sum(idleness[cpu] for cpu in cpus) / len(cpus), 4)

    @brio_only
    @needs("two CPUs")
    def test_busy_cpu_is_not_idle(self):
        cpu = max(os.sched_getaffinity(0))
        report = self.report("--idle-prof=percpu " + flags(
            f"ioengine=null size=1g time_based runtime=500ms cpus_allowed={cpu}"))
        self.assertLess(report["cpu_idleness"][f"cpu-{cpu}"], 50)

    @brio_only
    def test_one_idle_thread_on_each_cpu(self):
        run = self.start("--idle-prof=system " + flags("ioengine=null size=1m rate_iops=1"))

        def pinned():
            threads = [int(task.name) for task in run.tasks()]
            return sorted(cpu for thread in threads for cpu in os.sched_getaffinity(thread)
                          if os.sched_getscheduler(thread) == os.SCHED_IDLE)
        self.wait_until(lambda: pinned() == sorted(os.sched_getaffinity(0)), "the idle threads")

    def test_normal_output(self):
        run = self.succeed("--idle-prof=percpu " + flags("ioengine=null size=4k"))
        self.assertRegex(run.stdout, r"\n\nCPU idleness:\n  system: [\d.]+%\n"
                                     r"  percpu: [\d.]+%(, [\d.]+%)*\n  unit work: mean=")
