"""The JSON report: fio's keys, order, types and layout."""

from .harness import Case, brio_only, cases, flags

JOB = "rw=randrw size=256k fsync=4"

# A trailing dot marks a float, $ a string and {} an object. The rest are integers.
JOB_KEYS = """jobname$ groupid job_start error eta elapsed job_options{} read{} write{} trim{}
    sync{} job_runtime usr_cpu. sys_cpu. ctx majf minf iodepth_level{} iodepth_submit{}
    iodepth_complete{} latency_ns{} latency_us{} latency_ms{} latency_depth latency_target
    latency_percentile. latency_window"""
# fio 3.42 added these.
LATER_KEYS = ["latency_target_ns", "latency_window_us"]
DIRECTION_KEYS = """io_bytes io_kbytes bw_bytes bw iops. runtime total_ios short_ios drop_ios
    slat_ns{} clat_ns{} lat_ns{} bw_min bw_max bw_agg. bw_mean. bw_dev. bw_samples iops_min
    iops_max iops_mean. iops_stddev. iops_samples"""
LATENCY_KEYS = "min max mean. stddev. N"
BANDS = "2. 4. 10. 20. 50. 100. 250. 500. 750. 1000."
MARKS = {int: "", float: ".", str: "$", dict: "{}"}


def shape(members):
    return [key.replace(" ", "_") + MARKS[type(value)] for key, value in members.items()]


class Document(Case):
    @cases({
        "": JOB_KEYS,
        "read": DIRECTION_KEYS,
        "write": DIRECTION_KEYS,
        "trim": DIRECTION_KEYS,
        "read.lat_ns": LATENCY_KEYS,
        "read.clat_ns": LATENCY_KEYS + " percentile{}",
        "sync": "total_ios lat_ns{}",
        "sync.lat_ns": LATENCY_KEYS + " percentile{}",
        "iodepth_level": "1. 2. 4. 8. 16. 32. >=64.",
        "iodepth_submit": "0. 4. 8. 16. 32. 64. >=64.",
        "latency_us": BANDS,
        "latency_ms": BANDS + " 2000. >=2000.",
    })
    def test_members_of_job(self, path, expected):
        members = self.job(JOB)
        for key in filter(None, path.split(".")):
            members = members[key]
        self.assertEqual([key for key in shape(members) if key not in LATER_KEYS], expected.split())

    @brio_only
    def test_latency_keys_with_units(self):
        job = self.job(f"{JOB} latency_target=20000000500ns latency_window=30ms latency_run=1")
        self.assertEqual(list(job.items())[-5:], [
            ("latency_target", 20000000), ("latency_target_ns", 20000000500),
            ("latency_percentile", 100), ("latency_window", 30000), ("latency_window_us", 30000)])

    def test_top_level(self):
        report = self.report("--bs=4k " + flags(JOB))
        self.assertEqual([key for key in report if key not in ("disk_util", "brio")],
                         ["fio version", "timestamp", "timestamp_ms", "time", "global options",
                          "jobs"])
        self.assertNotIn("brio", list(report)[:-1])

    def test_options_are_as_typed(self):
        self.write("job.fio", "[global]\nblocksize=0x1000\n[a]\nreadwrite=write\nsize=16K\n")
        report = self.report("job.fio")
        self.assertEqual(report["global options"], {"bs": "0x1000"})
        self.assertEqual(report["jobs"][0]["job options"], {"rw": "write", "size": "16K"})

    def test_description(self):
        self.assertEqual(self.job(f"{JOB} 'description=a \"quoted\" text'")["desc"],
                         'a "quoted" text')

    def test_layout(self):
        lines = self.succeed("--output-format=json " + flags(JOB)).stdout.splitlines()
        self.assertEqual((lines[0], lines[-1]), ("{", "}"))
        self.assertIn('  "jobs" : [', lines)
        self.assertIn('      "jobname" : "a",', lines)
        for line in lines[1:-1]:
            self.assertRegex(
                line, r'^(  )+("[^"]+" : ("[^"]*"|[\d.]+|[{[]|\[[\d,]*\])|[]{}]),?$')

    @cases({"json": False, "json+": True})
    def test_bins(self, form, expected):
        (job,) = self.succeed(f"--output-format={form} " + flags(JOB)).json["jobs"]
        self.assertEqual("bins" in job["read"]["clat_ns"], expected)

    @brio_only
    def test_any_name_stays_text(self):
        name = 'tab\t "quote" \\ \x01 é'
        run = self.succeed(f"--output-format=json '--name={name}' --ioengine=null --size=4k")
        self.assertEqual(run.json["jobs"][0]["jobname"], name)
