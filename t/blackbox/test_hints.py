"""A message says what to type, and never proposes something with another meaning."""

from .harness import Case, brio_only, cases, flags, needs

JOB = flags("ioengine=null size=4k rw=write fsync=1")


@brio_only
class Hints(Case):
    @cases({"rwmixwirte": "rwmixwrite", "rwmix_read": "rwmixread", "io-depth": "iodepth",
            "rate_mn": "rate_min", "szie": "size", "blocksise": "blocksize", "qd": "iodepth",
            "rate_max": "rate", "rate_iops_max": "rate_iops", "dry_run": "dry-run",
            "failif": "fail-if", "ouptut": "output"})
    def test_slip(self, typed, meant):
        self.refuse(f"--{typed}=1", f"did you mean '{meant}'?")

    @cases({"check . etcd": "brio check PROFILE DIR",
            "compare a.fio --a ./one --b ./two": "directory=./one"})
    def test_a_directory_in_the_wrong_place(self, line, hint):
        self.refuse(line, hint)

    def test_file_is_no_slip_for_the_flag_files(self):
        self.refuse("help file", "did you mean 'filename'?")

    # Each is near an option that means something else. The last row is from fio's engines.
    @cases("""rwmixtrim ratemax unbuffered nodirect no_verify randommap bs_aligned validate async
           dsync bsize iops bw cgroup_delete replay_stall log_avg_usec log_avg_sec write_clat_log
           read_bw_log read_lat_log min_latency disable_xlat status http_path
           cont port proto hostname verb""".split())
    def test_no_hint(self, typed):
        self.write("a.fio", f"[a]\n{typed}=1\n")
        self.assertNotIn("did you mean", self.refuse("a.fio", "unknown option").stderr)

    @cases({"iouring": "did you mean io_uring?", "libiao": "did you mean libaio?",
            "async": "--enghelp lists"})
    def test_engine(self, typed, mention):
        self.refuse(flags(f"size=4k ioengine={typed}"), mention)

    @cases({"quik": "'brio quick'", "hlep": "'brio help'", "help comapre": "'compare'",
            "help iodpeth": "'iodepth'"})
    def test_subcommand(self, line, meant):
        self.refuse(line, f"did you mean {meant}?")

    @cases({"fsync.p99>10ms": "sync.p99", "a:fdatasync.p99.9 > 1ms": "a:sync.p99.9",
            "wirte.iops<1": "write.iops"})
    def test_direction(self, rule, meant):
        self.refuse(f"'--fail-if={rule}' {JOB}", f"did you mean {meant}?")

    @needs("Jansson")
    @cases(["report r.json", "compare r.json r.json", "trend ."])
    def test_direction_in_saved_results(self, line):
        self.succeed(f"--output-format=json --output=r.json {JOB}")
        self.refuse(f"{line} '--fail-if=fsync.p99>1s'", "did you mean sync.p99?")

    def test_a_job_may_be_named_fsync(self):
        self.succeed("'--fail-if=fsync.iops<1' --name=fsync --ioengine=null --size=1m")

    @cases({"iodepth=1-32": "1..32", "bs=512,4k-1m": "4k..1m", "runtime=1s-8s": "1s..8s"})
    def test_sweep_range(self, axis, meant):
        self.refuse(f"--sweep={axis} {JOB}", f"did you mean {meant}?")

    @cases(["bsrange=1k-2k,2k-4k", "nice=-1,1", "'iodepth=(3-1),4'"])
    def test_a_dash_that_is_no_slip(self, axis):
        self.succeed(f"--parse-only --sweep={axis} {JOB}")
