"""The jobs that the benchmark runs, and what each should reach."""

from dataclasses import dataclass

from measure import IOPS, LATENCY, MEMORY, WALL_TIME, DataFile, Metric
from targets import Below, NoWorse, Ratio, Target


@dataclass(frozen=True)
class Row:
    name: str
    options: str  # the same for every tool
    targets: dict[Metric, Target]
    file: DataFile | None = None
    timed: bool = True  # runs for --seconds, not to the end of the job


CACHED = DataFile(mib=64, cached=True)
ON_DISK = DataFile(mib=1024, cached=False)


def direct_reads(engine: str, depth: int) -> Row:
    return Row(f"direct-{engine}-{depth}",
               f"--ioengine={engine} --iodepth={depth} --direct=1 --rw=randread --bs=4k",
               {IOPS: NoWorse(), LATENCY: NoWorse()}, ON_DISK)


ROWS = [
    Row("null-write",
        "--ioengine=null --size=100g --rw=write --gtod_reduce=1 --scramble_buffers=1"
        " --iodepth=64 --direct=1",
        {IOPS: Ratio(6)}),
    Row("null-randread", "--ioengine=null --size=100g --rw=randread", {IOPS: Ratio(4)}),
    Row("cached-io_uring", "--ioengine=io_uring --iodepth=4 --thread --rw=read --bs=4k",
        {IOPS: Ratio(1.3)}, CACHED),
    direct_reads("psync", 1),
    direct_reads("io_uring", 1),
    direct_reads("io_uring", 32),
    direct_reads("libaio", 32),
    Row("one-io", "--ioengine=psync --rw=read --bs=4k --number_ios=1",
        {WALL_TIME: Below(30)}, CACHED, timed=False),
    Row("memory-16t", "--ioengine=null --size=16t --rw=randread", {MEMORY: Below(12)}),
]
