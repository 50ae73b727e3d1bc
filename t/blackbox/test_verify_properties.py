"""Over random jobs: no alarm on healthy storage, and always one after a single fault.

A job takes one entry from each row of CHOICES, by a seed that the test's name gives.
VERIFY_SEEDS=FIRST:END runs other seeds.
"""

import os
import random

from .harness import ENGINES, VerifyCase, cases

SEEDS = range(*map(int, os.environ.get("VERIFY_SEEDS", "0:40").split(":")))
SHARED = "numjobs=2 filename=shared"

CHOICES = [
    ["rw=write", "rw=randwrite", "rw=randwrite", "rw=rw", "rw=randrw", "rw=write:4k",
     "rw=randwrite:4", "rw=write:1k"],
    ["bs=4k", "bs=512", "bs=16k", "bs=1536", "bsrange=1k-16k", "bssplit=512/20:4k/50:12k/30",
     "bs=2k,8k", "bs=8k blockalign=1k"],
    ["", "", "norandommap", "random_generator=lfsr", "randrepeat=0 randseed=7"],
    ["", "", "percentage_random=50"],
    ["", "", "loops=3", "io_size=500k", "io_size=100k", "number_ios=20"],
    [f"ioengine={engine}" for engine in ENGINES] + ["ioengine=libaio", "ioengine=io_uring"],
    ["", "iodepth=4", "iodepth=16 iodepth_batch=4 iodepth_low=8"],
    ["", "", "nrfiles=3", "nrfiles=4 openfiles=2 file_service_type=random", "offset=12k"],
    ["", "", "numjobs=2", "numjobs=2 thread", SHARED],
    ["verify=crc32c", "verify=meta", "verify=crc16", "verify=crc32c verify_interval=512",
     "verify=crc32c verify_offset=100", "verify=crc32c buffer_compress_percentage=50"],
    ["", "", "verify_backlog=7", "verify_backlog=8 verify_backlog_batch=3", "verify_async=2"],
    ["", "", "", "random_distribution=zipf:1.2", "random_distribution=pareto:0.3",
     "random_distribution=normal:10", "random_distribution=zoned:70/20:30/80",
     "random_distribution=sequence:2,0,1 random_sequence_stride=1",
     "zonemode=strided zonerange=32k zonesize=48k zoneskip=16k", "zonesize=16k zonerange=48k",
     "rw_sequencer=identical", "bs_is_seq_rand=1", "file_service_type=zipf:1.1",
     "io_submit_mode=offload", "rate_iops=20000 rate_process=poisson"],
    ["", "", "lockfile=exclusive", "lockfile=readwrite", "sync_file_range=write:5", "pre_read=1",
     "create_serialize=0"],
]

FAULTS = ["flip", "zero=512", "drop", "tear", "misdirect=1048576"]


def draw_job(chance):
    job = " ".join(chance.choice(row) for row in CHOICES)
    if SHARED in job:
        job += " nrfiles=1 openfiles=1"
    if not any(engine in job for engine in ("libaio", "io_uring", "vsync", "posixaio")):
        job += " iodepth=1 iodepth_batch=1 iodepth_low=1"
    return f"size=192k {job}"


class RandomJobs(VerifyCase):
    @cases(SEEDS)
    def test_healthy(self, seed):
        job = draw_job(random.Random(f"healthy {seed}"))
        # It is not among the choices, since the uncached fault rig cannot be mapped.
        if seed % 8 == 7 and SHARED not in job:
            job += " ioengine=mmap io_submit_mode=inline"
        for _ in "on new files", "over that run":
            outcome = self.passes(job)
            self.assertGreater(outcome.written, 0)
            self.assertBetween(outcome.verified, 1, outcome.written)
        for state in 1, 0:
            later = self.passes(f"{job} verify_only verify_state_load={state}")
            self.assertBetween(later.verified, 1, outcome.verified)

    @cases(["rw=randwrite size=4k bs=1k numjobs=16 ramp_time=20ms",
            "rw=write:1k bsrange=4k-16k size=256k io_size=2m",
            # Now and then, a writer is preempted in the middle of a sector.
            "rw=randwrite size=32k bs=16k numjobs=12 loops=600 filename=shared"])
    def test_a_hard_shape(self, options):
        outcome = self.passes(f"verify=crc32c {options}")
        self.assertBetween(outcome.verified, 1, outcome.written)

    @cases(SEEDS)
    def test_one_fault(self, seed):
        chance = random.Random(f"fault {seed}")
        job = f"directory=mnt {draw_job(chance)}"
        rig = self.faultfs()
        self.passes(job)
        before = len(rig.requests("write"))
        self.passes(job)
        writes = rig.requests("write")[before:]
        rig.close()

        victim = chance.choice(writes)
        sector = victim.offset + chance.randrange(0, victim.size, 512)
        count = sum(write.file == victim.file and 0 <= sector - write.offset < write.size
                    for write in writes)
        # Jobs that share a file write in no fixed order, so there each write meets the fault.
        last = "" if SHARED in job else f"nth={count},"
        self.faultfs(f"write,file={victim.file},at={sector},{last}{chance.choice(FAULTS)}")
        self.assertTrue(self.fails(job).blames(victim.file, sector))
        self.assertTrue(self.fails(f"{job} verify_only").failures)
