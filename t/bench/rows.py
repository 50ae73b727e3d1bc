"""The jobs that the benchmark runs, and what each should reach."""

from dataclasses import dataclass

from measure import (IOPS, JOB_MEMORY, LATENCY, MEMORY, OUTSIDE, TOTAL_CPU, USER_CPU, WALL_TIME,
                     DataFile, Metric, Tree)
from servers import CEPH, NBDKIT, NGINX, Server
from targets import Below, NoTarget, NoWorse, Ratio, Target


@dataclass(frozen=True)
class Feature:
    """Options that a row adds to its job. brio also runs without them, to show what they do."""

    name: str
    options: str
    target: Target  # for the ratio with them to without


@dataclass(frozen=True)
class Row:
    name: str
    options: str  # the same for every tool
    targets: dict[Metric, Target]  # against the better fio
    file: DataFile | None = None
    floor: Target | None = None  # for the IOPS against floor.c's
    timed: bool = True  # runs for --milliseconds, not to the end of the job
    on_tmpfs: bool = False
    feature: Feature | None = None
    rounds: int | None = None  # in place of --rounds, for a long job with a steady figure
    tree: Tree | None = None
    server: Server | None = None  # only a fio that has its engine runs
    with_fio: bool = True
    verifies_reads: bool = False  # so each tool writes the file before it runs


CACHED = DataFile(mib=64, cached=True)
ON_DISK = DataFile(mib=1024, cached=False)
NEAR_FLOOR = Ratio(0.9)

NULL = "--ioengine=null --size=100g"
DIRECT = "--direct=1 --rw=randread"
DEEP_READS = f"{DIRECT} --iodepth=32"
DEEP_WRITES = "--rw=write --bs=64k --iodepth=1024 --iodepth_low=512 --thread"
BATCHES = ("--rw=randread --iodepth=128 --iodepth_batch_submit=32"
           " --iodepth_batch_complete_min=32 --iodepth_batch_complete_max=32")
ZONED = "--zonemode=zbd --zonesize=256m"
PATTERN = "--do_verify=0 --verify=meta --verify_pattern=0x55aaa55a --verify_interval=4k"


def null(name: str, options: str, ratio: float) -> Row:
    return Row(f"null-{name}", f"{NULL} {options}", {IOPS: Ratio(ratio)}, floor=NoTarget())


def cached_reads(engine: str, options: str, target: Target) -> Row:
    return Row(f"cached-{engine}", f"--ioengine={engine} {options}", {IOPS: target}, CACHED,
               NEAR_FLOOR)


def cached_batches(bs: str) -> Row:
    return Row(f"cached-batches-{bs}",
               f"--ioengine=io_uring {BATCHES} --bs={bs} --fixedbufs=1 --registerfiles=1",
               {IOPS: NoTarget()}, CACHED, Ratio(0.96))


def verified_reads(bs: str, against_unchecked: Target) -> Row:
    """On tmpfs: elsewhere brio drops the file from the cache before each pass that it checks."""
    return Row(f"verified-{bs}", f"--ioengine=psync --rw=read --bs={bs}", {IOPS: Ratio(1.3)},
               CACHED, NoTarget(), on_tmpfs=True, verifies_reads=True,
               feature=Feature("verify", "--verify=crc32c --verify_state_save=0",
                               against_unchecked))


def direct_reads(engine: str, depth: int) -> Row:
    return Row(f"direct-{engine}-{depth}", f"--ioengine={engine} --iodepth={depth} {DIRECT}",
               {IOPS: NoWorse(), LATENCY: NoWorse()}, ON_DISK, NEAR_FLOOR)


def tree(name: str, op: str, size: str) -> Row:
    return Row(f"tree-{name}", f"--file_ops={op} --filesize={size} --directory=tree"
               " --nrfiles=100000 --dir_depth=1 --dir_width=100",
               {IOPS: NoTarget(), OUTSIDE: Below(50)}, floor=Ratio(0.93), timed=False,
               on_tmpfs=True, tree=Tree(filled=op != "create"), with_fio=False)


ROWS = [
    null("write", "--rw=write --gtod_reduce=1 --scramble_buffers=1 --iodepth=64 --direct=1", 10),
    null("randread", "--rw=randread", 7),
    null("zipf-mix", "--size=10g --rw=randrw --bssplit=4k/50:8k/30:16k/20"
         " --random_distribution=zipf:1.2", 5),
    null("pattern", f"{DEEP_WRITES} {PATTERN}", 3),
    null("refill", "--rw=write --bs=64k --refill_buffers=1", 3),
    null("compressible", "--rw=write --bs=64k --refill_buffers=1 --buffer_compress_percentage=50",
         2.5),
    null("crc32c", "--rw=write --bs=64k --do_verify=0 --verify=crc32c", 1.8),
    null("sha256", "--rw=write --bs=64k --do_verify=0 --verify=sha256", 5),
    null("crc64", "--rw=write --bs=64k --do_verify=0 --verify=crc64", 10),
    # The gain must not vanish as soon as a job uses an option.
    null("averaged-logs", "--rw=randread --write_bw_log=log --write_iops_log=log"
         " --write_lat_log=log --log_avg_msec=100", 4),
    # A count of I/Os keeps the logs under 200 MB.
    Row("null-each-io-log", f"{NULL} --rw=randread --write_lat_log=log --number_ios=4000000",
        {IOPS: Ratio(5)}, floor=NoTarget(), timed=False),
    null("many-files", "--rw=randread --nrfiles=1000", 7),
    null("fsync", "--rw=randwrite --fsync=8", 4),
    null("mixed", "--rw=randrw --rwmixread=70 --iodepth=16", 4),
    null("batches", BATCHES, 7),
    null("rate", "--rw=randread --rate_iops=1000000000", 7),
    null("lat-percentiles", "--rw=randread --lat_percentiles=1 --iodepth=16", 7),
    null("trimwrite", "--rw=randtrimwrite", 7),
    null("max-latency", "--rw=randread --max_latency=1h", 6),
    null("latency-target", "--rw=randread --iodepth=16 --latency_target=1s --latency_window=1s"
         " --latency_run=1", 6),
    null("polled", "--rw=randread --iodepth=16 --iodepth_batch_complete_min=0", 6),
    null("poisson", "--rw=randread --rate=1000g --rate_process=poisson", 6),
    null("flow", "--rw=randread --flow=1", 6),
    null("trace", "--rw=randread --write_iolog=/dev/null", 6),
    null("zoned", f"{ZONED} --rw=write", 6),
    null("zoned-queue", f"{ZONED} --rw=randwrite --iodepth=16", 6),
    Row("null-two-jobs", f"{NULL} --rw=randread", {IOPS: NoTarget()},
        feature=Feature("second job", "--numjobs=2", Ratio(1.9))),
    cached_reads("io_uring", "--iodepth=4 --thread --rw=read", NoTarget()),
    cached_reads("libaio", "--iodepth=32 --rw=randread", Ratio(1.3)),
    cached_reads("psync", "--rw=randread", Ratio(1.2)),
    cached_batches("512"),
    cached_batches("4k"),
    verified_reads("4k", NoTarget()),
    verified_reads("128k", Ratio(0.7)),
    Row("tmpfs-pattern", f"--ioengine=libaio {DEEP_WRITES}", {IOPS: NoTarget()},
        DataFile(mib=256, cached=False), NEAR_FLOOR, on_tmpfs=True,
        feature=Feature("verify", PATTERN, Ratio(0.95))),
    Row("direct-cpu", f"--ioengine=io_uring --iodepth=32 {DIRECT}",
        {IOPS: NoWorse(), USER_CPU: Ratio(3)}, ON_DISK, NEAR_FLOOR),
    direct_reads("psync", 1),
    direct_reads("io_uring", 1),
    direct_reads("io_uring", 32),
    direct_reads("libaio", 32),
    tree("create", "create", "0"),
    tree("stat", "stat", "0"),
    tree("write", "create", "4k"),
    tree("read", "read", "4k"),
    tree("delete", "delete", "0"),
    Row("network-http", DEEP_READS, {IOPS: Ratio(1.5), TOTAL_CPU: Ratio(1 / 0.6)}, server=NGINX),
    Row("network-nbd", DEEP_READS, {IOPS: NoWorse()}, floor=Ratio(0.95), server=NBDKIT),
    Row("network-rbd", DEEP_READS, {IOPS: NoWorse()}, server=CEPH),
    Row("network-memory", f"{DEEP_READS} --io_size={4 * 10**5}k", {JOB_MEMORY: NoTarget()},
        feature=Feature("extra requests", f"--io_size={4 * 10**6}k", Ratio(0.95)),
        timed=False, rounds=1, server=NGINX, with_fio=False),
    Row("one-io", "--ioengine=psync --rw=read --number_ios=1", {WALL_TIME: Below(30)}, CACHED,
        timed=False),
    Row("memory-16t", "--ioengine=null --size=16t --rw=randread", {MEMORY: Below(12)}),
    # On a real file: the null engine only pretends to read back.
    Row("memory-verify-8g",
        "--ioengine=libaio --iodepth=32 --direct=1 --size=8g --unlink=1 --rw=randwrite"
        " --verify=crc32c",
        {MEMORY: Below(16)}, timed=False, rounds=1),
]
