"""The jobs that the benchmark runs, and what each should reach."""

from dataclasses import dataclass

from measure import IOPS, LATENCY, MEMORY, WALL_TIME, DataFile, Metric
from targets import Below, NoWorse, Ratio, Target


@dataclass(frozen=True)
class Feature:
    """Options that a row adds to its job. brio also runs without them, to show what they cost."""

    name: str
    options: str
    target: Target  # for the ratio with them to without


@dataclass(frozen=True)
class Row:
    name: str
    options: str  # the same for every tool
    targets: dict[Metric, Target]
    file: DataFile | None = None
    timed: bool = True  # runs for --seconds, not to the end of the job
    on_tmpfs: bool = False
    feature: Feature | None = None
    rounds: int | None = None  # in place of --rounds, for a long job with a steady figure


CACHED = DataFile(mib=64, cached=True)
ON_DISK = DataFile(mib=1024, cached=False)

DEEP_WRITES = "--rw=write --bs=64k --iodepth=1024 --iodepth_low=512 --thread"
PATTERN = "--do_verify=0 --verify=meta --verify_pattern=0x55aaa55a --verify_interval=4k"


def direct_reads(engine: str, depth: int) -> Row:
    return Row(f"direct-{engine}-{depth}",
               f"--ioengine={engine} --iodepth={depth} --direct=1 --rw=randread --bs=4k",
               {IOPS: NoWorse(), LATENCY: NoWorse()}, ON_DISK)


def checksummed_writes(checksum: str, ratio: float) -> Row:
    return Row(f"verify-{checksum}",
               f"--ioengine=null --size=100g --rw=write --bs=64k --do_verify=0 --verify={checksum}",
               {IOPS: Ratio(ratio)})


ROWS = [
    Row("null-write",
        "--ioengine=null --size=100g --rw=write --gtod_reduce=1 --scramble_buffers=1"
        " --iodepth=64 --direct=1",
        {IOPS: Ratio(6)}),
    Row("null-randread", "--ioengine=null --size=100g --rw=randread", {IOPS: Ratio(4)}),
    Row("null-zipf-mix", "--ioengine=null --size=10g --rw=randrw --bssplit=4k/50:8k/30:16k/20"
        " --random_distribution=zipf:1.2", {IOPS: Ratio(4)}),
    Row("cached-io_uring", "--ioengine=io_uring --iodepth=4 --thread --rw=read --bs=4k",
        {IOPS: Ratio(1.3)}, CACHED),
    direct_reads("psync", 1),
    direct_reads("io_uring", 1),
    direct_reads("io_uring", 32),
    direct_reads("libaio", 32),
    Row("one-io", "--ioengine=psync --rw=read --bs=4k --number_ios=1",
        {WALL_TIME: Below(30)}, CACHED, timed=False),
    Row("memory-16t", "--ioengine=null --size=16t --rw=randread", {MEMORY: Below(12)}),
    Row("verify-pattern-tmpfs", f"--ioengine=libaio {DEEP_WRITES}", {IOPS: Ratio(1.15)},
        DataFile(mib=256, cached=False), on_tmpfs=True,
        feature=Feature("verify", PATTERN, Ratio(0.95))),
    Row("verify-pattern-null", f"--ioengine=null --size=100g {DEEP_WRITES} {PATTERN}",
        {IOPS: Ratio(2.5)}),
    checksummed_writes("crc32c", 1.3),
    checksummed_writes("sha256", 5),
    checksummed_writes("crc64", 10),
    # On a real file: the null engine only pretends to read back.
    Row("verify-memory-8g",
        "--ioengine=libaio --iodepth=32 --direct=1 --size=8g --unlink=1 --rw=randwrite --bs=4k"
        " --verify=crc32c",
        {MEMORY: Below(16)}, timed=False, rounds=1),
]
